use graftwork::prelude::*;

#[derive(Authoring)]
#[authoring(via = String)]
struct Tint(u32);

impl From<String> for Tint {
    fn from(text: String) -> Self {
        Self(text.len() as u32)
    }
}

fn main() {}
