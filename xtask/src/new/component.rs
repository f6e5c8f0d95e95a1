//! The text of a new component.

use anyhow::{Result, ensure};
use heck::ToSnakeCase;

use super::name::{self, Name};
use super::{Destination, base, template};

const PLAIN: &str = include_str!("../../../templates/component.rs.in");
const DERIVED: &str = include_str!("../../../templates/derived_component.rs.in");
const DERIVED_TEST: &str = include_str!("../../../templates/derived_component_test.rs.in");
const DERIVED_TEST_WITHOUT_DEFAULT: &str = include_str!("../../../templates/derived_component_alias_test.rs.in");

/// A derived component gets those of these that its base has.
const DERIVES: &[&str] = &["Debug", "Clone", "Default", "PartialEq", "Authoring"];

pub fn render(name: &Name, base: Option<&str>, destination: &Destination) -> Result<String> {
    let common = [("Name", &*name.type_name), ("graftwork", &destination.runtime)];
    let Some(base) = base else {
        return Ok(template::fill(PLAIN, &[&common[..], &[("derives", &DERIVES.join(", "))]].concat()));
    };
    let base = base::find(base, destination)?;
    ensure!(base.name != name.type_name, "`{}` cannot have a base of its own name; choose another name", base.name);

    let derives: Vec<_> = DERIVES.iter().copied().filter(|name| base.traits.iter().any(|has| has == name)).collect();
    let test = if derives.contains(&"Default") { DERIVED_TEST } else { DERIVED_TEST_WITHOUT_DEFAULT };
    let field = Some(base.name.to_snake_case()).filter(|field| !name::is_keyword(field) && field != "value");
    let values = [
        ("Base", &*base.name),
        ("base_path", &base.import),
        ("base_field", field.as_deref().unwrap_or("base")),
        ("derives", &derives.join(", ")),
        // A type cannot be more visible than the base that it dereferences to.
        ("visibility", if base.is_public { "pub" } else { "pub(crate)" }),
    ];
    let code = template::fill(&format!("{DERIVED}\n{test}"), &[&common[..], &values].concat());
    Ok(code.replace("#[derive()]\n", ""))
}
