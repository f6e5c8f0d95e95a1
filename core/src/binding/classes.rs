//! Every binding of the program, with what each inherits along `#[base]`.

use std::any::TypeId;
use std::sync::LazyLock;

use super::copies::MainCopy;
use super::plan::{Applier, Binding, BindingType, Lifecycle, NewReader, PropertyStep, StepKind};
use super::property::PropertyType;
use crate::ecs::{Entity, World};
use crate::registry::ComponentType;

/// A binding together with those of its bases. A derived type with no binding of its own has its base's class.
#[derive(Clone)]
pub(super) struct Class {
    pub binding: &'static Binding,
    /// The index of its family: the classes that descend from one binding. An entity has at most one main component of
    /// a family.
    pub family: usize,
    pub make: Option<&'static Lifecycle>,
    /// The binding whose `#[destroy]` runs.
    pub destroyer: Option<&'static Binding>,
    /// Its properties, those of its bases first.
    pub properties: Vec<ClassProperty>,
}

#[derive(Clone, Copy)]
pub(super) struct ClassProperty {
    /// Its index in [`Classes::properties`].
    pub index: usize,
    pub ty: PropertyType,
    pub optional: bool,
    pub apply: Option<&'static Applier>,
    /// The `#[read]` method, with the index of the class that declares it.
    pub read: Option<(usize, &'static NewReader)>,
    /// The index of the class that first names this property.
    pub declared_by: usize,
}

/// The classes of one module, bases first, then by name.
pub(super) struct Classes {
    module: TypeId,
    pub all: Vec<Class>,
    /// The first class of each family.
    pub roots: Vec<usize>,
    pub properties: Vec<PropertyType>,
}

static BINDINGS: LazyLock<Vec<Binding>> = LazyLock::new(|| {
    let mut all: Vec<_> = inventory::iter::<BindingType>.into_iter().map(|binding| binding.0()).collect();
    all.sort_by_key(|binding| (lineage(binding.main).count(), binding.main.order()));
    all
});

static MODULES: LazyLock<Vec<Classes>> = LazyLock::new(|| {
    let mut modules: Vec<Classes> = Vec::new();
    for binding in &*BINDINGS {
        let index = modules.iter().position(|classes| classes.module == binding.module).unwrap_or(modules.len());
        if index == modules.len() {
            modules.push(Classes::empty(binding.module));
        }
        modules[index].add(binding);
    }
    modules
});

/// The type, then its bases.
fn lineage(component: &'static ComponentType) -> impl Iterator<Item = &'static ComponentType> {
    std::iter::successors(Some(component), |component| component.base())
}

impl Classes {
    pub fn of(module: TypeId) -> &'static Self {
        static NONE: Classes = Classes::empty(TypeId::of::<()>());
        MODULES.iter().find(|classes| classes.module == module).unwrap_or(&NONE)
    }

    const fn empty(module: TypeId) -> Self {
        Self { module, all: Vec::new(), roots: Vec::new(), properties: Vec::new() }
    }

    /// The class of a concrete type.
    pub fn nearest(&self, component: &'static ComponentType) -> Option<usize> {
        lineage(component).find_map(|main| self.all.iter().position(|class| class.binding.main == main))
    }

    fn add(&mut self, binding: &'static Binding) {
        let number = self.all.len();
        let mut class = if let Some(base) = self.nearest(binding.main) {
            Class { binding, ..self.all[base].clone() }
        } else {
            self.roots.push(number);
            Class { binding, family: self.roots.len() - 1, make: None, destroyer: None, properties: Vec::new() }
        };
        class.make = binding.make.as_ref().or(class.make);
        class.destroyer = binding.destroy.as_ref().map(|_| binding).or(class.destroyer);
        for step in &binding.properties {
            let index = self.index_of(step.property);
            class.add_step(number, index, step);
        }
        self.all.push(class);
    }

    fn index_of(&mut self, property: PropertyType) -> usize {
        self.properties.iter().position(|known| known.component == property.component).unwrap_or_else(|| {
            self.properties.push(property);
            self.properties.len() - 1
        })
    }
}

impl Class {
    /// A copy of what its `#[destroy]` takes as `self`, if it has one and that is `Clone`.
    pub fn copy_main(&self, world: &World, entity: Entity) -> Option<Box<dyn MainCopy>> {
        (self.destroyer?.copy)(world, entity)
    }

    pub fn property(&self, index: usize) -> Option<&ClassProperty> {
        self.properties.iter().find(|property| property.index == index)
    }

    pub fn required(&self) -> impl Iterator<Item = &PropertyType> {
        self.properties.iter().filter(|property| !property.optional).map(|property| &property.ty)
    }

    fn add_step(&mut self, class: usize, index: usize, step: &'static PropertyStep) {
        let place = self.properties.iter().position(|known| known.index == index).unwrap_or(self.properties.len());
        if place == self.properties.len() {
            let (ty, optional) = (step.property, step.optional);
            self.properties.push(ClassProperty { index, ty, optional, apply: None, read: None, declared_by: class });
        }
        let property = &mut self.properties[place];
        match &step.kind {
            StepKind::Apply(apply) => property.apply = Some(apply),
            StepKind::Read(read) => property.read = Some((class, read)),
        }
        // Where there is an `#[apply]`, it alone says whether the property is needed.
        if matches!(step.kind, StepKind::Apply(_)) || property.apply.is_none() {
            property.optional = step.optional;
        }
    }
}

/// Lists each main component of an entity in a scene file with the required properties that it lacks. `has` says
/// whether the entity has a component type, itself or as a base.
pub(crate) fn missing_properties(has: &dyn Fn(TypeId) -> bool) -> Vec<(&'static str, Vec<&'static str>)> {
    let mut faults = Vec::new();
    for classes in &*MODULES {
        for family in 0..classes.roots.len() {
            let most_derived =
                classes.all.iter().rfind(|class| class.family == family && has(class.binding.main.type_id()));
            let Some(class) = most_derived else { continue };
            let missing = class.required().map(|property| property.component).filter(|&ty| !has(ty.type_id()));
            faults.push((class.binding.main.name().short(), missing.map(|ty| ty.name().short()).collect::<Vec<_>>()));
        }
    }
    faults.retain(|(_, missing)| !missing.is_empty());
    faults.sort_unstable();
    faults
}
