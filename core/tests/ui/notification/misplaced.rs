use graftwork::prelude::*;

#[notification]
struct Paused;

#[notification(multiple)]
trait Quit {}

fn main() {}
