//! Names, types and lowering to the IR.
