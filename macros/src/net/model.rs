//! A type's fields and their options, checked. An option that is misused is reported and then left out.

use proc_macro2::Ident;
use syn::{Data, DeriveInput, Expr, ExprLit, Fields, Generics, Lit, LitFloat, Member, Type, UnOp};

use crate::support::{Errors, Options, refuse_lifetimes};

#[derive(Clone, Copy, PartialEq)]
pub enum Derive {
    Replicate,
    Input,
    /// A message with `net`.
    Message,
    /// Any other message, which travels if an effect hears it.
    Effect,
}

impl Derive {
    fn name(self) -> &'static str {
        match self {
            Self::Replicate => "Replicate",
            Self::Input => "Input",
            Self::Message | Self::Effect => "Message",
        }
    }

    fn attribute(self) -> &'static str {
        match self {
            Self::Replicate => "replicate",
            Self::Input => "input",
            Self::Message | Self::Effect => "message",
        }
    }

    fn usage(self) -> &'static [&'static str] {
        match self {
            Self::Replicate => &["step = 0.01", "interpolate", "owner_only", "skip"],
            Self::Input | Self::Message | Self::Effect => &["range = -1..=1", "step = 0.01"],
        }
    }
}

pub struct Model<'a> {
    pub name: &'a Ident,
    pub generics: &'a Generics,
    pub body: TypeBody<'a>,
}

pub enum TypeBody<'a> {
    Struct(Vec<Field<'a>>),
    Enum(Vec<(&'a Ident, Vec<Field<'a>>)>),
    /// A type that has been reported as an error. It still gets an impl, so that the code that uses it compiles.
    Unsupported,
}

/// Which clients a field is sent to.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Everyone,
    Owner,
    Nobody,
}

pub struct Field<'a> {
    pub member: Member,
    pub ty: &'a Type,
    pub audience: Audience,
    pub is_base: bool,
    pub interpolate: bool,
    pub step: Option<Expr>,
    pub range: Option<Expr>,
    /// Whether the sender brings it into its range.
    pub is_clamped: bool,
}

impl<'a> Model<'a> {
    pub fn parse(input: &'a DeriveInput, derive: Derive, errors: &mut Errors) -> Self {
        refuse_options(&input.attrs, derive, errors);
        let name = derive.name();
        let body = match &input.data {
            _ if derive == Derive::Replicate && refuse_lifetimes(&input.generics, "a replicated type", errors) => {
                TypeBody::Unsupported
            }
            _ if matches!(derive, Derive::Input | Derive::Message) && !input.generics.params.is_empty() => {
                let why = "both sides must list the same types";
                errors.at(
                    &input.generics,
                    format!("`{name}` cannot be derived for a generic type, because {why}; use concrete types"),
                );
                TypeBody::Unsupported
            }
            Data::Struct(data) => TypeBody::Struct(fields(&data.fields, derive, false, errors)),
            Data::Enum(data) if !data.variants.is_empty() => {
                let variant = |variant: &'a syn::Variant| {
                    refuse_options(&variant.attrs, derive, errors);
                    (&variant.ident, fields(&variant.fields, derive, true, errors))
                };
                TypeBody::Enum(data.variants.iter().map(variant).collect())
            }
            Data::Enum(_) | Data::Union(_) => {
                errors.at(&input.ident, format!("`{name}` needs a struct, or an enum with at least one variant"));
                TypeBody::Unsupported
            }
        };
        Self { name: &input.ident, generics: &input.generics, body }
    }
}

fn refuse_options(attributes: &[syn::Attribute], derive: Derive, errors: &mut Errors) {
    // A message's own derive reads the options of its type and its variants.
    if matches!(derive, Derive::Message | Derive::Effect) {
        return;
    }
    let name = derive.attribute();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident(name)) {
        errors.at(attribute, format!("`#[{name}]` goes on a field; move it to each field that it is meant for"));
    }
}

fn fields<'a>(fields: &'a Fields, derive: Derive, in_enum: bool, errors: &mut Errors) -> Vec<Field<'a>> {
    fields
        .iter()
        .zip(fields.members())
        .map(|(field, member)| Field::parse(field, member, derive, in_enum, errors))
        .collect()
}

impl<'a> Field<'a> {
    fn parse(field: &'a syn::Field, member: Member, derive: Derive, in_enum: bool, errors: &mut Errors) -> Self {
        let options = Options::of(derive.attribute(), &field.attrs, derive.usage(), errors);
        let is_base = field.attrs.iter().any(|attribute| attribute.path().is_ident("base"));
        let mut parsed = Self {
            member,
            ty: &field.ty,
            audience: Audience::Nobody,
            is_base,
            interpolate: false,
            step: None,
            range: None,
            is_clamped: derive == Derive::Input,
        };
        if options.flag("skip").is_some() {
            if let Some(other) = ["step", "interpolate", "owner_only"].into_iter().find_map(|key| options.flag(key)) {
                errors
                    .at(other, format!("`{other}` means nothing on a field that is never sent; remove it, or `skip`"));
            }
            return parsed;
        }
        parsed.audience = if options.flag("owner_only").is_some() { Audience::Owner } else { Audience::Everyone };
        match options.flag("interpolate") {
            Some(flag) if in_enum => {
                errors.at(flag, "a variant's field cannot be interpolated; move it to a struct beside the enum")
            }
            flag => parsed.interpolate = flag.is_some(),
        }
        parsed.step = options.value("step").and_then(|step| checked_step(step, errors));
        parsed.range = options.value("range").and_then(|range| checked_range(range, errors));
        parsed
    }
}

/// A literal is checked here, and may be whole. Any other constant is checked when the game compiles.
fn checked_step(step: &Expr, errors: &mut Errors) -> Option<Expr> {
    let literal = match step {
        Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) => number.base10_parse::<f64>().ok(),
        Expr::Lit(ExprLit { lit: Lit::Float(number), .. }) => number.base10_parse().ok(),
        Expr::Lit(_) => None,
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => None,
        _ => return Some(step.clone()),
    };
    let Some(number) = literal.filter(|number| *number > 0.0 && number.is_finite()) else {
        errors.at(step, "`step` is a number above zero, such as `step = 0.01`");
        return None;
    };
    let number = LitFloat::new(&format!("{number:?}"), proc_macro2::Span::call_site());
    Some(syn::parse_quote!(#number))
}

fn checked_range(range: &Expr, errors: &mut Errors) -> Option<Expr> {
    if matches!(range, Expr::Lit(_) | Expr::Unary(_) | Expr::Tuple(_) | Expr::Array(_)) {
        errors.at(range, "`range` takes a range, such as `range = -1..=1`");
        return None;
    }
    Some(range.clone())
}
