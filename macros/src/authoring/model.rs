//! What the derive needs to know of a type, checked.

use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Expr, ExprLit, Generics, Lit, Member, Meta};

use crate::support::{Errors, Options};

const NAME: &str = "authoring";
const RENAME: &str = "rename = \"name\"";
const ALIAS: &str = "alias = \"old name\"";

pub struct Type<'a> {
    pub ident: &'a Ident,
    pub generics: &'a Generics,
    pub names: Names,
    pub docs: String,
    pub form: Form<'a>,
    pub convert: Option<Ident>,
    pub check: Option<Expr>,
}

pub enum Form<'a> {
    /// Holds the `default` option's token if missing fields come from the type's `Default`.
    Struct(Fields<'a>, Option<Ident>),
    Enum(Vec<Variant<'a>>),
    Via(Expr),
}

pub struct Variant<'a> {
    pub ident: &'a Ident,
    pub names: Names,
    pub docs: String,
    pub fields: Fields<'a>,
}

pub struct Fields<'a> {
    /// Whether files give the fields by name. It is true for a type with no fields.
    pub named: bool,
    pub all: Vec<Field<'a>>,
}

pub struct Field<'a> {
    pub member: Member,
    pub ty: &'a syn::Type,
    pub names: Names,
    pub docs: String,
    pub default: Option<Fallback>,
    pub is_base: bool,
    pub skipped: bool,
}

/// The value of a field that a file leaves out.
pub enum Fallback {
    Default,
    Given(Expr),
}

/// The name in files and then the aliases, each with the token that gave it.
pub struct Names(pub Vec<syn::LitStr>);

impl Fields<'_> {
    /// The fields that files hold, each with its position in `all`.
    pub fn written(&self) -> impl Iterator<Item = (usize, &Field<'_>)> + Clone {
        self.all.iter().enumerate().filter(|(_, field)| !field.skipped)
    }
}

pub fn parse<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Option<Type<'a>> {
    let usage = ["default", RENAME, ALIAS, "convert", "check = function", "via = Type"];
    let options = Options::of(NAME, &input.attrs, &usage, errors);
    if let Some(lifetime) = input.generics.lifetimes().next() {
        errors.at(lifetime, "a value read from a scene cannot borrow; own the data and remove the lifetime");
        return None;
    }
    let default = options.flag("default").cloned();
    let form = match (options.value("via"), &input.data) {
        (Some(form), _) => Form::Via(form.clone()),
        (_, Data::Struct(data)) => Form::Struct(fields(&data.fields, true, errors), default.clone()),
        (_, Data::Enum(data)) => Form::Enum(variants(data, errors)),
        (_, Data::Union(data)) => {
            errors.at(data.union_token, "a union has no file form; use an enum, or `#[authoring(via = Type)]`");
            return None;
        }
    };
    if let Some(default) = default.filter(|_| !matches!(form, Form::Struct(..))) {
        errors.at(default, "`default` here fills in a struct's own fields; put it on the field that holds this type");
    }
    let convert = options.flag("convert").cloned();
    if let Some(convert) = convert.as_ref().filter(|_| !input.generics.params.is_empty()) {
        errors.at(convert, "a scene cannot name a generic type; remove the parameters, or `convert`");
    }
    let (names, check) = (names(&input.ident, &options, errors), options.value("check").cloned());
    Some(Type { ident: &input.ident, generics: &input.generics, names, docs: docs(&input.attrs), form, convert, check })
}

fn variants<'a>(data: &'a syn::DataEnum, errors: &mut Errors) -> Vec<Variant<'a>> {
    let variant = |variant: &'a syn::Variant| {
        let options = Options::of(NAME, &variant.attrs, &[RENAME, ALIAS], errors);
        let (names, fields) = (names(&variant.ident, &options, errors), fields(&variant.fields, false, errors));
        Variant { ident: &variant.ident, names, docs: docs(&variant.attrs), fields }
    };
    let all: Vec<_> = data.variants.iter().map(variant).collect();
    refuse_namesakes(all.iter().map(|variant| &variant.names), "variant", errors);
    all
}

fn fields<'a>(fields: &'a syn::Fields, of_struct: bool, errors: &mut Errors) -> Fields<'a> {
    let all =
        fields.iter().zip(fields.members()).map(|(each, member)| field(each, member, of_struct, errors)).collect();
    let mut fields = Fields { named: !matches!(fields, syn::Fields::Unnamed(_)), all };
    if fields.named {
        refuse_namesakes(fields.written().map(|(_, field)| &field.names), "field", errors);
    }
    // A tuple struct that adds nothing to its base is written with the base's fields.
    fields.named |= fields.all.iter().all(|field| field.is_base || field.skipped);
    let named = fields.named;
    fields.all.iter_mut().for_each(|field| field.is_base &= named);
    fields
}

fn field<'a>(field: &'a syn::Field, member: Member, of_struct: bool, errors: &mut Errors) -> Field<'a> {
    let usage = ["default", "default = value", "skip", RENAME, ALIAS];
    let usage = if field.ident.is_some() { &usage[..] } else { &usage[..3] };
    let options = Options::of(NAME, &field.attrs, usage, errors);
    let skipped = options.flag("skip").is_some();
    let is_base = of_struct && !skipped && field.attrs.iter().any(|attribute| attribute.path().is_ident("base"));
    if let Some(option) = options.flag("rename").or(options.flag("alias")).filter(|_| skipped) {
        errors.at(option, format!("a skipped field has no name in files; remove `{option}` or `skip`"));
    }
    if let Some(option) = options.flag("default").filter(|_| is_base) {
        errors.at(option, "a base brings its own fields; put `default` on those, or on the base's type");
    }
    let default = match options.value("default") {
        Some(value) => Some(Fallback::Given(value.clone())),
        None => (skipped || options.flag("default").is_some()).then_some(Fallback::Default),
    };
    let ident = field.ident.clone().unwrap_or_else(|| Ident::new("base", Span::call_site()));
    let names = names(&ident, &options, errors);
    Field { member, ty: &field.ty, names, docs: docs(&field.attrs), default, is_base, skipped }
}

fn names(ident: &Ident, options: &Options, errors: &mut Errors) -> Names {
    let own = || syn::LitStr::new(&ident.unraw().to_string(), ident.span());
    let mut names = vec![options.text("rename", errors).unwrap_or_else(own)];
    match options.value("alias") {
        Some(Expr::Array(aliases)) => {
            let texts = aliases.elems.iter().filter_map(|alias| {
                let text = text(alias).cloned();
                if text.is_none() {
                    errors.at(alias, "an alias is text in quotes: `alias = [\"…\", \"…\"]`");
                }
                text
            });
            names.extend(texts);
        }
        _ => names.extend(options.text("alias", errors)),
    }
    for name in names.iter().filter(|name| name.value().is_empty()) {
        errors.at(name, "a name in files cannot be empty; write one");
    }
    Names(names)
}

fn refuse_namesakes<'a>(all: impl Iterator<Item = &'a Names>, what: &str, errors: &mut Errors) {
    let mut taken = Vec::new();
    for name in all.flat_map(|names| &names.0) {
        let text = name.value();
        if taken.contains(&text) {
            errors
                .at(name, format!("`{text}` already names a {what} in files; choose another with `rename` or `alias`"));
        }
        taken.push(text);
    }
}

pub fn text(expression: &Expr) -> Option<&syn::LitStr> {
    match expression {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text),
        Expr::Group(group) => text(&group.expr),
        _ => None,
    }
}

/// The first paragraph of the doc comment, for editors to show.
fn docs(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(meta) if meta.path.is_ident("doc") => Some(text(&meta.value)?.value().trim().to_owned()),
        _ => None,
    });
    lines.skip_while(String::is_empty).take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}
