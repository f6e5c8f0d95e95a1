//! What a `#[binding]` block says, checked.

use proc_macro2::{Ident, TokenStream};
use syn::{FnArg, ImplItem, ImplItemFn, ItemImpl, ReceiverKind, ReturnType, Signature, Type};

use crate::support::params::check_callable;
use crate::support::{Errors, Options, argument_of, bare, cfgs, last_segment, spelled, take_attributes};

pub struct Binding {
    pub main: Type,
    pub module: Type,
    pub steps: Vec<Step>,
}

/// One marked method.
pub struct Step {
    pub role: Role,
    pub signature: Signature,
    pub cfgs: TokenStream,
    /// Takes `&mut self`, which counts as a change of the main component.
    pub mutates: bool,
    pub arguments: Vec<Argument>,
    /// Present for `Apply` and `Read`.
    pub property: Option<Property>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Make,
    Apply,
    Read,
    Destroy,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Argument {
    Module,
    Entity,
    Property,
}

pub struct Property {
    pub ty: Type,
    pub optional: bool,
}

impl Role {
    const ALL: [Self; 4] = [Self::Make, Self::Apply, Self::Read, Self::Destroy];

    pub fn name(self) -> &'static str {
        match self {
            Self::Make => "make",
            Self::Apply => "apply",
            Self::Read => "read",
            Self::Destroy => "destroy",
        }
    }
}

impl Binding {
    /// Strips the helper attributes from `block`, whatever is wrong with it.
    pub fn parse(options: TokenStream, block: &mut ItemImpl, errors: &mut Errors) -> Option<Self> {
        let module = parse_module(options, errors);
        check_header(block, errors);
        let mut steps: Vec<Step> = Vec::new();
        for item in &mut block.items {
            let ImplItem::Fn(method) = item else { continue };
            let (Some(role), Some(module)) = (take_role(method, errors), &module) else { continue };
            if let Some(step) = Step::parse(role, method, module, errors) {
                step.check_against(&steps, errors);
                steps.push(step);
            }
        }
        let binding = Self { main: (*block.self_ty).clone(), module: module?, steps };
        (errors.count() == 0).then_some(binding)
    }
}

fn parse_module(tokens: TokenStream, errors: &mut Errors) -> Option<Type> {
    // Tried first, because a generic type is not an expression.
    let typed = |input: syn::parse::ParseStream<'_>| {
        let (key, _, ty) = (input.parse::<Ident>()?, input.parse::<syn::Token![=]>()?, input.parse::<Type>()?);
        input.parse::<Option<syn::Token![,]>>()?;
        Ok((key == "module").then_some(ty))
    };
    if let Ok(Some(module)) = syn::parse::Parser::parse2(typed, tokens.clone()) {
        return Some(module);
    }
    let options = Options::parse("binding", tokens, &["module = TheModule"], errors);
    let message = "name the type of the module that holds the objects: `#[binding(module = Gui)]`";
    match options.value("module") {
        _ if errors.count() > 0 => {}
        Some(value) => errors.at(value, message),
        None => errors.here(message),
    }
    None
}

fn check_header(block: &ItemImpl, errors: &mut Errors) {
    if let Some((path, _)) = &block.trait_ {
        errors.at(path, "`#[binding]` goes on the component's own `impl` block; remove the trait and `for`");
    }
    if !block.generics.params.is_empty() {
        errors.at(&block.generics, "a binding cannot be generic; write one for each type: `impl Widget<u32>`");
    }
}

fn take_role(method: &mut ImplItemFn, errors: &mut Errors) -> Option<Role> {
    let mut found = None;
    for role in Role::ALL {
        let attributes = take_attributes(&mut method.attrs, role.name());
        Options::of(role.name(), &attributes, &[], errors);
        for attribute in attributes {
            match found {
                None => found = Some(role),
                Some(_) => {
                    errors.at(attribute, "a method is one step of a binding; give this step a method of its own")
                }
            }
        }
    }
    found
}

impl Step {
    fn parse(role: Role, method: &ImplItemFn, module: &Type, errors: &mut Errors) -> Option<Self> {
        let (signature, before) = (&method.sig, errors.count());
        check_receiver(role, signature, errors);
        check_callable(signature, &format!("`#[{}]`", role.name()), errors);
        let cfgs = cfgs(&method.attrs);
        let mutates = signature.receiver().is_some_and(|it| matches!(it.kind, ReceiverKind::Reference(_, _, Some(_))));
        let mut step =
            Self { role, signature: signature.clone(), cfgs, mutates, arguments: Vec::new(), property: None };
        for input in &signature.inputs {
            if let FnArg::Typed(parameter) = input
                && let Err(message) = step.add_argument(&parameter.ty, module)
            {
                errors.at(&parameter.ty, message);
            }
        }
        if errors.count() == before {
            step.find_property(errors);
        }
        (errors.count() == before).then_some(step)
    }

    fn add_argument(&mut self, ty: &Type, module: &Type) -> Result<(), String> {
        let (name, module_name) = (self.role.name(), last_name(module).map(Ident::to_string).unwrap_or_default());
        let optional = argument_of(ty, "Option");
        let argument = match bare(optional.unwrap_or(ty)) {
            Type::Reference(reference) if optional.is_none() && last_name(&reference.elem) == last_name(module) => {
                if self.role == Role::Read && reference.mutability.is_some() {
                    return Err(format!("`#[read]` leaves the module as it is; take `&{module_name}`"));
                }
                Argument::Module
            }
            Type::Reference(reference) if self.role == Role::Apply => {
                if reference.mutability.is_some() {
                    return Err(format!(
                        "only the module, `{module_name}`, can be `&mut`; take a property as `&`, and write it back in a `#[read]` method"
                    ));
                }
                if self.property.is_some() {
                    return Err("`#[apply]` takes one property; give this one a method of its own".into());
                }
                self.property = Some(Property { ty: (*reference.elem).clone(), optional: optional.is_some() });
                Argument::Property
            }
            ty if optional.is_none() && last_name(ty).is_some_and(|name| name == "Entity") => Argument::Entity,
            _ if self.role == Role::Apply => {
                return Err(format!(
                    "`#[apply]` takes a property (`&Width` or `Option<&Width>`), the module (`&mut {module_name}`) and `Entity`"
                ));
            }
            _ => {
                return Err(format!(
                    "`#[{name}]` takes only the module (a reference to `{module_name}`) and `Entity`; properties arrive in `#[apply]` methods"
                ));
            }
        };
        if self.arguments.contains(&argument) {
            return Err("this is asked for twice; remove one".into());
        }
        self.arguments.push(argument);
        Ok(())
    }

    fn find_property(&mut self, errors: &mut Errors) {
        match (self.role, &self.signature.output) {
            (Role::Apply, _) if self.property.is_none() => {
                errors.at(
                    &self.signature.ident,
                    "`#[apply]` takes the property that it applies; add it: `width: &Width`",
                );
            }
            (Role::Read, ReturnType::Default) => {
                errors.at(&self.signature.ident, "`#[read]` returns the property that it reads; add it: `-> Width`");
            }
            (Role::Read, ReturnType::Type(_, output)) => {
                let optional = argument_of(output, "Option");
                let ty = optional.unwrap_or(output);
                if matches!(bare(ty), Type::Reference(_)) || last_name(ty).is_some_and(|name| name == "Result") {
                    errors.at(ty, "`#[read]` returns its property by value: `Width`, or `Option<Width>`");
                }
                self.property = Some(Property { ty: ty.clone(), optional: optional.is_some() });
            }
            _ => {}
        }
    }

    fn check_against(&self, earlier: &[Step], errors: &mut Errors) {
        let key = |step: &Step| (step.role, step.property_text(), step.cfgs.to_string());
        let Some(first) = earlier.iter().find(|other| key(other) == key(self)) else { return };
        let subject = self.property_text().map(|property| format!(" of `{property}`")).unwrap_or_default();
        let (first, name) = (&first.signature.ident, self.role.name());
        errors
            .at(&self.signature.ident, format!("`{first}` is already the `#[{name}]`{subject}; merge the two methods"));
    }

    pub fn property_text(&self) -> Option<String> {
        self.property.as_ref().map(|property| spelled(&property.ty))
    }
}

fn check_receiver(role: Role, signature: &Signature, errors: &mut Errors) {
    let name = role.name();
    let usual = if role == Role::Read { "&self" } else { "&mut self" };
    let wrong_receiver = format!("`#[{name}]` takes `{usual}` first");
    match signature.receiver() {
        None => errors.at(&signature.ident, wrong_receiver),
        Some(receiver) => match &receiver.kind {
            ReceiverKind::Reference(_, _, mutable) if mutable.is_none() || role != Role::Read => {}
            _ => errors.at(receiver, wrong_receiver),
        },
    }
}

fn last_name(ty: &Type) -> Option<&Ident> {
    last_segment(ty).map(|segment| &segment.ident)
}
