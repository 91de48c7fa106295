//! The `whk` command.

fn main() {}
