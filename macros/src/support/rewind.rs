//! How a derived type is copied and hashed for checkpoints.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Field, Generics, Type, parse_quote};

use super::{Errors, Options, bare, private_source, source_of, text};

/// The source of a `Rewind<Self>`: it copies if the type is `Clone`, and visits each field that is `Debug`.
pub fn rewind(input: &DeriveInput, options: &Options) -> String {
    let (private, visits, options) = (private_source(), visits(input, "__value"), rewind_options(options));
    format!(
        "{{
            use {private}::ProbeFallback as _;
            {private}::Probe::<Self>::REWIND.with_fields(|__value, __visitor| {{
                let __fields = &mut {private}::Fields(__visitor);
                {visits}
            }}){options}
        }}"
    )
}

/// The source of the calls that apply the options to a `Rewind`.
pub fn rewind_options(options: &Options) -> String {
    ["outside", "skip_save"].into_iter().filter_map(|key| options.flag(key)).map(|key| format!(".{key}()")).collect()
}

/// The source of the statements that show `__fields` each field of `value`, a `&Self`, that is `Debug`.
pub fn visits(input: &DeriveInput, value: &str) -> String {
    let private = private_source();
    let visit = |field: &Field, place: &str| {
        let label = field.ident.as_ref().map(text).unwrap_or_default();
        if is_base(field) {
            format!("{private}::Field(&{place}).__visit_base({label:?}, __fields);")
        } else if is_primitive(&field.ty) {
            format!("__fields.primitive({label:?}, {place});")
        } else {
            format!("{private}::Field(&{place}).__visit({label:?}, __fields);")
        }
    };
    match &input.data {
        Data::Struct(data) if !is_packed(input) => (data.fields.iter().enumerate())
            .map(|(position, field)| visit(field, &format!("{value}.{}", member(position, field))))
            .collect(),
        Data::Enum(data) if !data.variants.is_empty() => {
            let arms = data.variants.iter().enumerate().map(|(number, variant)| {
                let fields = || variant.fields.iter().enumerate();
                let bindings: String =
                    fields().map(|(n, field)| format!("{}: __field_{n},", member(n, field))).collect();
                let visits: String = fields().map(|(n, field)| visit(field, &format!("*__field_{n}"))).collect();
                let (ident, name) = (source_of(&variant.ident), text(&variant.ident));
                format!("Self::{ident} {{ {bindings} }} => {{ __fields.0.variant({number}, {name:?}); {visits} }}")
            });
            format!("match {value} {{ {} }}", arms.collect::<String>())
        }
        // No field of these can be borrowed.
        _ => format!(r#"{private}::Field({value}).__visit("", __fields);"#),
    }
}

/// The source of the method that shows a rollback each field of two values. Any type but a plain struct is one field.
pub fn pair_method(input: &DeriveInput) -> String {
    let private = private_source();
    let visit = |(position, field): (usize, &Field)| {
        let both = format!("&mut self.{0}, &mut __other.{0}", member(position, field));
        if is_base(field) {
            format!("{private}::Pair::of({both}).__visit_base(__pairs);")
        } else if is_primitive(&field.ty) {
            format!("__pairs.primitive({both});")
        } else {
            format!("{private}::Pair::of({both}).__visit(__pairs);")
        }
    };
    let visits: String = match &input.data {
        Data::Struct(data) if data.fields.is_empty() => return String::new(),
        Data::Struct(data) if !is_packed(input) => data.fields.iter().enumerate().map(visit).collect(),
        _ => format!("{private}::Pair::of(self, __other).__visit(__pairs);"),
    };
    format!(
        "{private}::if_net! {{ fn __pair(&mut self, __other: &mut Self, __pairs: &mut {private}::Pairs<'_>) {{ {visits} }} }}"
    )
}

fn member(position: usize, field: &Field) -> String {
    field.ident.as_ref().map_or_else(|| position.to_string(), source_of)
}

fn is_base(field: &Field) -> bool {
    field.attrs.iter().any(|it| it.path().is_ident("base"))
}

fn is_primitive(ty: &Type) -> bool {
    let Type::Path(path) = bare(ty) else { return false };
    path.qself.is_none()
        && path.path.get_ident().is_some_and(|name| {
            matches!(
                &*name.to_string(),
                "bool" | "char" | "f32" | "f64" | "i8" | "i16" | "i32" | "i64" | "u8" | "u16" | "u32" | "u64" | "usize"
            )
        })
}

/// Reports a lifetime parameter, which nothing that a world stores can have. Returns whether there was one.
pub fn refuse_lifetimes(generics: &Generics, what: &str, errors: &mut Errors) -> bool {
    let first = generics.lifetimes().next();
    if let Some(lifetime) = first {
        errors.at(lifetime, format!("{what} cannot borrow; own the data, or store an `Entity` that leads to it"));
    }
    first.is_some()
}

/// The generics, with `Self: bounds` required of each instantiation.
pub fn bounded(generics: &Generics, bounds: &TokenStream) -> Generics {
    let mut generics = generics.clone();
    if !generics.params.is_empty() {
        generics.make_where_clause().predicates.push(parse_quote!(Self: #bounds));
    }
    generics
}

/// `Send + Sync + 'static`.
pub fn shareable() -> TokenStream {
    quote!(::core::marker::Send + ::core::marker::Sync + 'static)
}

/// Whether its fields may be unaligned.
pub fn is_packed(input: &DeriveInput) -> bool {
    input.attrs.iter().any(|it| it.path().is_ident("repr") && quote!(#it).to_string().contains("packed"))
}
