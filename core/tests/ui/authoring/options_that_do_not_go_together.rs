use graftwork::prelude::*;

#[derive(Authoring)]
#[authoring(default)]
enum Mode {
    Open {
        #[authoring(skip, rename = "count")]
        uses: u32,
    },
}

fn main() {}
