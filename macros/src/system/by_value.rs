//! One error for `Query<Health>`, which lacks its `&`. Left alone, the compiler repeats that at each use of the query.
//!
//! Only the compiler knows whether a bare name is a component or an aspect. So each is replaced by a type that is the
//! name itself if a query can yield that, and otherwise the reference that was meant.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{GenericArgument, PathArguments, PathSegment, Signature, Type, parse_quote_spanned};

use crate::support::private_at;

/// Rewrites the bare type names in the signature's queries, and returns the statements that report the mistakes.
pub fn repair(signature: &mut Signature) -> Vec<TokenStream> {
    let mut queries = Queries::default();
    // A constant in a type cannot name a generic parameter.
    if signature.generics.params.is_empty() {
        signature.inputs.iter_mut().for_each(|input| queries.visit_fn_arg_mut(input));
    }
    queries.checks
}

#[derive(Default)]
struct Queries {
    checks: Vec<TokenStream>,
}

impl VisitMut for Queries {
    fn visit_path_segment_mut(&mut self, segment: &mut PathSegment) {
        if segment.ident == "Query" || segment.ident == "Single" {
            first_argument(segment).into_iter().for_each(|data| self.repair(data));
        } else {
            visit_mut::visit_path_segment_mut(self, segment);
        }
    }
}

impl Queries {
    fn repair(&mut self, ty: &mut Type) {
        let span = ty.span();
        match ty {
            Type::Tuple(tuple) => tuple.elems.iter_mut().for_each(|element| self.repair(element)),
            Type::Path(path) => match path.path.segments.last_mut() {
                Some(last) if last.ident == "Option" => first_argument(last).into_iter().for_each(|it| self.repair(it)),
                Some(last) if last.ident != "Entity" && last.arguments.is_none() => {
                    let private = private_at(span);
                    self.checks.push(quote_spanned!(span=> #private::check_query_data::<#ty>();));
                    *ty = parse_quote_spanned! {span=>
                        #private::Repaired<#ty, {
                            #[allow(unused_imports)]
                            use #private::NotQueryData as _;
                            #private::Probe::<#ty>::IS_QUERY_DATA
                        }>
                    };
                }
                _ => {}
            },
            _ => {}
        }
    }
}

fn first_argument(segment: &mut PathSegment) -> Option<&mut Type> {
    let PathArguments::AngleBracketed(arguments) = &mut segment.arguments else { return None };
    arguments.args.iter_mut().find_map(|it| if let GenericArgument::Type(ty) = it { Some(ty) } else { None })
}
