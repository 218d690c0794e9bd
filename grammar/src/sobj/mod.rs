pub mod shape; pub mod tree;
