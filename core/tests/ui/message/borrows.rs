use graftwork::prelude::*;

#[derive(Message)]
struct Say<'a>(&'a str);

fn main() {}
