//! A component's declaration, checked.

use syn::{Data, DeriveInput, Expr, LitStr, Member, Type};

use super::HYBRID_OPTIONS;
use crate::support::{Errors, Options, is_packed, one_or_tuple, params, refuse_lifetimes};

const USAGE: &[&str] = &[
    "sparse",
    "outside",
    "skip_clone",
    "skip_save",
    "name = \"…\"",
    "on_add = function",
    "on_remove = function",
    "implements = (Trait, …)",
    "listener",
    "clone",
];

pub struct Model<'a> {
    pub input: &'a DeriveInput,
    pub is_hybrid: bool,
    pub options: Options,
    pub name: Option<LitStr>,
    pub base: Option<(Member, &'a Type)>,
    /// The pool traits that a generic type implements generically.
    pub implements: Vec<syn::Path>,
}

impl<'a> Model<'a> {
    /// Returns `None` if the errors leave no impl that could compile.
    pub fn parse(input: &'a DeriveInput, is_hybrid: bool, errors: &mut Errors) -> Option<Self> {
        let is_attribute =
            |it: &&syn::Attribute| it.path().segments.last().is_some_and(|last| last.ident == "hybrid_component");
        if let Some(attribute) = input.attrs.iter().find(is_attribute) {
            errors.at(
                attribute,
                "`#[hybrid_component]` makes this a component by itself; remove `Component` from the derive",
            );
            return None;
        }
        let options = options(input, is_hybrid, errors);
        if input.generics.params.is_empty() {
            for key in ["implements", "listener", "clone"].into_iter().filter_map(|key| options.flag(key)) {
                errors.at(
                    key,
                    format!("only a generic component needs `{key}`; for this one it is found out, so remove it"),
                );
            }
        }
        let implements =
            one_or_tuple(options.value("implements")).into_iter().filter_map(|it| trait_path(it, errors)).collect();
        let (name, base) = (options.text("name", errors), base(input, is_hybrid, errors));
        let borrows = refuse_lifetimes(&input.generics, "a component", errors);
        (!borrows).then_some(Self { input, is_hybrid, options, name, base, implements })
    }
}

/// The options of `#[component(…)]` and `#[hybrid_component(…)]`, parsed as one list.
fn options(input: &DeriveInput, is_hybrid: bool, errors: &mut Errors) -> Options {
    let name = if is_hybrid { "hybrid_component" } else { "component" };
    let mut attributes = input.attrs.clone();
    attributes.retain(|it| it.path().is_ident("component") || it.path().is_ident(HYBRID_OPTIONS));
    for attribute in &mut attributes {
        let (syn::Meta::Path(path)
        | syn::Meta::List(syn::MetaList { path, .. })
        | syn::Meta::NameValue(syn::MetaNameValue { path, .. })) = &mut attribute.meta;
        *path = syn::Ident::new(name, path.segments[0].ident.span()).into();
    }
    Options::of(name, &attributes, USAGE, errors)
}

fn trait_path(value: &Expr, errors: &mut Errors) -> Option<syn::Path> {
    let path = syn::parse2(quote::quote!(#value)).ok();
    if path.is_none() {
        errors.at(value, "`implements` takes the names of pool traits: `implements = (Placed, Holder::<T>)`");
    }
    path
}

fn base<'a>(input: &'a DeriveInput, is_hybrid: bool, errors: &mut Errors) -> Option<(Member, &'a Type)> {
    let fields: Vec<_> = match &input.data {
        Data::Struct(data) => data.fields.iter().collect(),
        Data::Enum(data) => data.variants.iter().flat_map(|variant| &variant.fields).collect(),
        Data::Union(data) => data.fields.named.iter().collect(),
    };
    let mut base = None;
    for (position, field) in fields.into_iter().enumerate() {
        for attribute in field.attrs.iter().filter(|it| it.path().is_ident("component")) {
            errors.at(attribute, "`#[component(…)]` goes above the type, not on a field");
        }
        let Some(attribute) = field.attrs.iter().find(|it| it.path().is_ident("base")) else { continue };
        if !is_hybrid {
            errors.at(
                attribute,
                "a plain component has no base; write `#[hybrid_component]` in place of `#[derive(Component)]`",
            );
        } else if !matches!(input.data, Data::Struct(_)) {
            errors.at(attribute, "only a struct can have a base; put this enum in a field of one");
        } else if is_packed(input) {
            errors.at(attribute, "a base is lent by reference, so it must be aligned; remove `packed` from the `repr`");
        } else if base.is_some() {
            errors.at(attribute, "a component has one base; add this one to the entity as a component of its own");
        } else if params::referent(&field.ty).is_some()
            || ["Box", "Option", "Arc"].iter().any(|it| params::is_named(&field.ty, it))
        {
            errors.at(&field.ty, "a base is held by value: write its type alone");
        } else {
            if !matches!(attribute.meta, syn::Meta::Path(_)) {
                errors.at(attribute, "`#[base]` takes no options");
            }
            base = Some((field.ident.clone().map_or_else(|| position.into(), Member::Named), &field.ty));
        }
    }
    base
}
