//! Declares a module in a crate's root, where rustfmt would leave it, and changes no other line.

use syn::Item;
use syn::spanned::Spanned;

use crate::source;

/// `text`, whose syntax is `file`, with the `declaration` of `module` added.
pub fn declare(text: &str, file: &syn::File, module: &str, declaration: &str) -> String {
    let siblings = file.items.iter().filter_map(|item| match item {
        Item::Mod(sibling) if sibling.content.is_none() && !source::is_for_tests(sibling) => Some(sibling),
        _ => None,
    });
    let mut lines: Vec<&str> = text.lines().collect();
    let above_comments = |line: usize| {
        let is_comment = |line: &&&str| line.starts_with("//") && !line.starts_with("//!");
        line - 1 - lines[..line - 1].iter().rev().take_while(is_comment).count()
    };
    let (index, added) =
        if let Some(before) = siblings.clone().rfind(|sibling| sibling.ident.to_string().as_str() < module) {
            (before.span().end().line, vec![declaration])
        } else if let Some(first) = siblings.clone().next() {
            (above_comments(first.span().start().line), vec![declaration])
        } else if let Some(first) = file.items.first() {
            (above_comments(first.span().start().line), vec![declaration, ""])
        } else if lines.last().is_some_and(|line| !line.is_empty()) {
            (lines.len(), vec!["", declaration])
        } else {
            (lines.len(), vec![declaration])
        };
    lines.splice(index..index, added);
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    // A byte-order mark belongs at the start, whichever line is now first.
    let mark = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    lines.iter().fold(mark.to_owned(), |text, line| text + line.trim_start_matches('\u{feff}') + newline)
}

#[cfg(test)]
mod tests {
    fn declare(text: &str) -> String {
        super::declare(text, &syn::parse_file(text).unwrap(), "m", "pub mod m;")
    }

    #[test]
    fn it_goes_among_its_siblings_in_order() {
        assert_eq!(declare("mod a;\n/// Z.\nmod z;\n"), "mod a;\npub mod m;\n/// Z.\nmod z;\n");
        assert_eq!(
            declare("//! Top.\n// Why.\n#[cfg(x)]\nmod z;"),
            "//! Top.\npub mod m;\n// Why.\n#[cfg(x)]\nmod z;\n"
        );
    }

    #[test]
    fn the_first_module_goes_below_the_crates_attributes() {
        assert_eq!(declare("//! Top.\n\nfn main() {}\n"), "//! Top.\n\npub mod m;\n\nfn main() {}\n");
        assert_eq!(declare("//! Top.\n"), "//! Top.\n\npub mod m;\n");
        assert_eq!(declare(""), "pub mod m;\n");
    }

    #[test]
    fn a_windows_file_stays_one() {
        assert_eq!(declare("\u{feff}mod z;\r\n"), "\u{feff}pub mod m;\r\nmod z;\r\n");
    }
}
