use graftwork::prelude::*;

#[hybrid_component]
struct Node(u64);

#[hybrid_component]
#[repr(C, packed)]
struct Body(u8, #[base] Node);

fn main() {}
