//! The inside of `#[on(…)]`: a pattern, options, or both.

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Meta, Pat, Path, Token};

use crate::support::{Errors, Options, spelled, text};

const USAGE: &[&str] = &["Enum::Variant(field)", "any", "effect", "manual", "side = Server"];

/// A message picked out by a pattern.
pub struct Pattern {
    pub message: Path,
    /// The enum variants that the pattern matches; empty for a struct.
    pub variants: Vec<String>,
    /// `None` for a struct's name alone.
    pub pattern: Option<Pat>,
    pub bindings: Vec<Ident>,
}

/// The pattern, if there is one, and the options.
pub fn parse(attribute: &Attribute, errors: &mut Errors) -> (Option<Pattern>, Options) {
    let Meta::List(list) = &attribute.meta else {
        return (None, Options::of("on", std::slice::from_ref(attribute), USAGE, errors));
    };
    if !starts_with_pattern(&list.tokens) {
        return (None, Options::parse("on", list.tokens.clone(), USAGE, errors));
    }
    let split = |input: ParseStream<'_>| {
        let pattern = Pat::parse_multi(input)?;
        if input.peek(Token![<]) {
            return Err(input.error("this is a pattern, so a generic message needs `::` before its `<`"));
        } else if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
        Ok((pattern, input.parse::<TokenStream>()?))
    };
    let Some((pattern, rest)) = errors.keep(split.parse2(list.tokens.clone())) else { return Default::default() };
    (analyse(pattern, errors), Options::parse("on", rest, USAGE, errors))
}

/// Options are lone words in lower case; a message's path has a capital or a `::`.
fn starts_with_pattern(tokens: &TokenStream) -> bool {
    let mut tokens = tokens.clone().into_iter();
    match (tokens.next(), tokens.next()) {
        (None, _) => false,
        (_, Some(TokenTree::Punct(punct))) if punct.as_char() == ':' => true,
        (Some(TokenTree::Ident(first)), _) => is_capitalised(&first),
        _ => true,
    }
}

fn is_capitalised(ident: &Ident) -> bool {
    text(ident).starts_with(char::is_uppercase)
}

fn analyse(mut pattern: Pat, errors: &mut Errors) -> Option<Pattern> {
    let cases: Vec<_> = if let Pat::Or(or) = &pattern { or.cases.iter().collect() } else { vec![&pattern] };
    let (mut message, mut variants) = (None::<Path>, Vec::new());
    for case in cases {
        let mut path = match case {
            Pat::Path(it) => it.path.clone(),
            Pat::TupleStruct(it) => it.path.clone(),
            Pat::Struct(it) => it.path.clone(),
            Pat::Ident(it) if it.subpat.is_none() => it.ident.clone().into(),
            other => {
                errors
                    .at(other, "this names no message; write a variant or a struct, as in `#[on(Msg::Heal(amount))]`");
                return None;
            }
        };
        if path.segments.iter().nth_back(1).is_some_and(|segment| is_capitalised(&segment.ident)) {
            variants.extend(path.segments.last().map(|variant| text(&variant.ident)));
            path.segments = path.segments.iter().take(path.segments.len() - 1).cloned().collect();
        }
        if spelled(&*message.get_or_insert_with(|| path.clone())) != spelled(&path) {
            errors.at(case, "one handler takes one type of message; give this one a method of its own");
            return None;
        }
    }
    let mut bindings = Bindings(Vec::new());
    bindings.visit_pat_mut(&mut pattern);
    let is_name_alone = variants.is_empty() && matches!(pattern, Pat::Path(_) | Pat::Ident(_));
    Some(Pattern { message: message?, variants, pattern: (!is_name_alone).then_some(pattern), bindings: bindings.0 })
}

struct Bindings(Vec<Ident>);

impl VisitMut for Bindings {
    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        if !is_capitalised(&pattern.ident) && !self.0.contains(&pattern.ident) {
            self.0.push(pattern.ident.clone());
        }
        syn::visit_mut::visit_pat_ident_mut(self, pattern);
    }
}
