//! Capsules.

fn main() {}
