struct Liar;

impl graftwork::ecs::Bundle for Liar {}

fn main() {}
