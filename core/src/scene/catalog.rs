//! Every type that derives `Authoring`, and the names by which files find them.

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::LazyLock;

use super::behaviours::ChoiceRole;
use super::form::{Authoring, Shape};
use super::roles::{ComponentRole, ConvertRole, ResourceRole, Role};
use super::text::quoted;
use crate::behaviour::{Action, AnyCondition, AnyMessage};
use crate::registry::ComponentType;
use crate::suggest::advice;

/// The registration that `#[derive(Authoring)]` submits for a type.
pub struct Registration {
    module: &'static str,
    type_id: fn() -> TypeId,
    shape: fn() -> Shape,
    roles: fn() -> Vec<Option<Role>>,
}

impl Registration {
    /// Registers `T`. `roles` lists whether it is a component, a resource, a behaviour and so on.
    pub const fn new<T: Authoring>(module: &'static str, roles: fn() -> Vec<Option<Role>>) -> Self {
        Self { module, type_id: TypeId::of::<T>, shape: T::form_shape, roles }
    }
}

inventory::collect!(Registration);

/// The parts of a file that name types. Each has names of its own.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Section {
    /// An entity's `components`: components, and types that convert.
    Components,
    /// The scene's `resources`.
    Resources,
    /// The queue of an entity's `Behaviours`, and the parts of combinations.
    Behaviours,
    /// What `If` and `Repeat` ask.
    Conditions,
    /// What `SendMessage` sends.
    Messages,
}

impl Section {
    pub(crate) const ALL: [Self; 5] =
        [Self::Components, Self::Resources, Self::Behaviours, Self::Conditions, Self::Messages];

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Components => "component",
            Self::Resources => "resource",
            Self::Behaviours => "behaviour",
            Self::Conditions => "condition",
            Self::Messages => "message",
        }
    }
}

/// A type that derives `Authoring`.
pub(crate) struct Entry {
    pub type_id: TypeId,
    pub shape: Shape,
    /// Its name, then its aliases.
    pub names: &'static [&'static str],
    /// Its module's path. The framework's own types all have `graftwork`, so that moving one breaks no file.
    pub module: &'static str,
    /// The shortest name that finds it.
    pub key: String,
    /// The bases whose fields it takes, nearest first.
    pub bases: Vec<TypeId>,
    pub has_named_fields: bool,
    pub component: Option<ComponentRole>,
    pub convert: Option<ConvertRole>,
    pub resource: Option<ResourceRole>,
    pub behaviour: Option<ChoiceRole<Action>>,
    pub condition: Option<ChoiceRole<AnyCondition>>,
    pub message: Option<ChoiceRole<AnyMessage>>,
}

const FRAMEWORK: &str = "graftwork";

impl Entry {
    fn new(registration: &Registration) -> Self {
        let shape = (registration.shape)();
        let Shape::Named { names, .. } = shape else { unreachable!("only the derive registers types") };
        let built_in = registration.module.split("::").next() == Some(FRAMEWORK);
        let mut entry = Self {
            type_id: (registration.type_id)(),
            names,
            module: if built_in { FRAMEWORK } else { registration.module },
            key: String::new(),
            bases: std::iter::successors(shape.base(), |field| field.shape.base())
                .filter_map(|field| field.base)
                .collect(),
            has_named_fields: shape.has_named_fields(),
            shape,
            component: None,
            convert: None,
            resource: None,
            behaviour: None,
            condition: None,
            message: None,
        };
        for role in (registration.roles)().into_iter().flatten() {
            match role {
                Role::Component(role) => entry.component = Some(role),
                Role::Convert(role) => entry.convert = Some(role),
                Role::Resource(role) => entry.resource = Some(role),
                Role::Behaviour(role) => entry.behaviour = Some(role),
                Role::Condition(role) => entry.condition = Some(role),
                Role::Message(role) => entry.message = Some(role),
            }
        }
        entry
    }

    pub fn name(&self) -> &'static str {
        self.names[0]
    }

    pub fn is_built_in(&self) -> bool {
        self.module == FRAMEWORK
    }

    pub fn path(&self) -> String {
        format!("{}::{}", self.module, self.name())
    }

    pub fn is_in(&self, section: Section) -> bool {
        match section {
            Section::Components => self.component.is_some() || self.convert.is_some(),
            Section::Resources => self.resource.is_some(),
            Section::Behaviours => self.behaviour.is_some(),
            Section::Conditions => self.condition.is_some(),
            Section::Messages => self.message.is_some(),
        }
    }

    /// The component type that it adds to an entity, or `None` if it converts or is no component.
    pub fn component_type(&self) -> Option<&'static ComponentType> {
        self.component.as_ref().filter(|_| self.convert.is_none()).map(|role| role.ty)
    }
}

pub(crate) struct Catalog {
    /// The entries, sorted by name and then by module.
    pub entries: Vec<Entry>,
    by_name: HashMap<&'static str, Vec<usize>>,
    by_type: HashMap<TypeId, usize>,
}

pub(crate) fn catalog() -> &'static Catalog {
    static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::new);
    &CATALOG
}

impl Catalog {
    fn new() -> Self {
        let mut entries: Vec<_> = inventory::iter::<Registration>().map(Entry::new).collect();
        entries.sort_by_key(|entry| (entry.name(), entry.module));
        let mut catalog = Self { entries, by_name: HashMap::new(), by_type: HashMap::new() };
        for (index, entry) in catalog.entries.iter().enumerate() {
            entry.names.iter().for_each(|name| catalog.by_name.entry(name).or_default().push(index));
            catalog.by_type.insert(entry.type_id, index);
        }
        for index in 0..catalog.entries.len() {
            let entry = &catalog.entries[index];
            let mut sections = Section::ALL.into_iter().filter(|&section| entry.is_in(section));
            let unique =
                sections.all(|s| catalog.find(entry.name(), s).is_some_and(|found| found.type_id == entry.type_id));
            catalog.entries[index].key = if unique { entry.name().to_owned() } else { entry.path() };
        }
        catalog
    }

    pub fn of_type(&self, type_id: TypeId) -> Option<&Entry> {
        self.by_type.get(&type_id).map(|&index| &self.entries[index])
    }

    pub fn section(&self, section: Section) -> impl Iterator<Item = &Entry> + Clone {
        self.entries.iter().filter(move |entry| entry.is_in(section))
    }

    /// The types that a name such as `Door`, `doors::Door` or `game::doors::Door` could mean.
    fn called(&self, written: &str) -> impl Iterator<Item = &Entry> + Clone {
        let (module, name) = written.rsplit_once("::").unwrap_or(("", written));
        let named = self.by_name.get(name).into_iter().flatten().map(|&index| &self.entries[index]);
        named.filter(move |entry| {
            module.is_empty()
                || entry.module.strip_suffix(module).is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
        })
    }

    /// The one type that `written` means. A game's own type hides one of the framework's, so that a new release
    /// cannot make a name ambiguous.
    pub fn find(&self, written: &str, section: Section) -> Option<&Entry> {
        let module = written.rsplit_once("::").map(|(module, _)| module);
        let rank = |entry: &Entry| (Some(entry.module) != module, entry.module == FRAMEWORK);
        let candidates = self.called(written).filter(|entry| entry.is_in(section));
        let best = candidates.clone().min_by_key(|entry| rank(entry))?;
        (candidates.filter(|entry| rank(entry) == rank(best)).count() == 1).then_some(best)
    }

    /// Why [`find`](Self::find) found nothing.
    #[cold]
    pub fn explain(&self, written: &str, section: Section) -> String {
        let (name, noun) = (quoted(written), section.noun());
        let paths: Vec<_> = self.called(written).filter(|entry| entry.is_in(section)).map(Entry::path).collect();
        if paths.windows(2).any(|pair| pair[0] == pair[1]) {
            return format!("two types are called `{}`; rename one with `#[authoring(rename = \"…\")]`", paths[0]);
        }
        if !paths.is_empty() {
            return format!("{name} is ambiguous; write `{}`", paths.join("` or `"));
        }
        if let Some(other) =
            Section::ALL.into_iter().find(|&other| self.called(written).any(|entry| entry.is_in(other)))
        {
            return format!("{name} is a {0}, not a {noun}; write it among the {0}s", other.noun());
        }
        if self.called(written).next().is_some() && !matches!(section, Section::Components | Section::Resources) {
            return format!("{name} is not a {noun} that is `Clone`; make it both in the game's code");
        }
        if self.called(written).next().is_some() {
            return format!("{name} is not a {noun}; write it as a field of one, or make it one in the game's code");
        }
        if section == Section::Components && ComponentType::all().iter().any(|ty| ty.name().short() == written) {
            return format!("the component {name} has no file form; add `#[derive(Authoring)]` to it");
        }
        let short = written.rsplit("::").next().unwrap_or(written);
        format!("unknown {noun} {name}; {}", advice(short, &format!("{noun}s"), self.section(section).map(Entry::name)))
    }
}
