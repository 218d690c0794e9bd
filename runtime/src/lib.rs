//! The two engines and the world.
