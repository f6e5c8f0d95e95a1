//! The file form of an entity's subscriptions, where they differ from what its listeners declare.

use super::Authoring;
use crate::message::{MessageType, Subscriptions};
use crate::registry::ComponentType;
use crate::{Error, ErrorKind, Result};

graftwork_macros::authoring_for! {
    /// What the entity's listeners hear, where that is not what their impls say.
    #[authoring(via = Hearings)]
    struct Subscriptions;
}

#[derive(Authoring)]
pub(crate) struct Hearings(Vec<Hearing>);

#[derive(Authoring)]
struct Hearing {
    /// The component's name or path.
    listener: String,
    /// A message's name or path; any variant stands for its whole enum. If left out, the listener as a whole.
    message: Option<String>,
    /// Whether it hears that.
    hears: bool,
}

impl From<&Subscriptions> for Hearings {
    fn from(subscriptions: &Subscriptions) -> Self {
        let hearing = |(listener, message, hears): (&ComponentType, Option<&MessageType>, bool)| Hearing {
            listener: listener.name().path(),
            message: message.map(|message| message.path().to_owned()),
            hears,
        };
        Self(subscriptions.listed().map(hearing).collect())
    }
}

impl TryFrom<Hearings> for Subscriptions {
    type Error = Error;

    fn try_from(hearings: Hearings) -> Result<Self> {
        let resolve = |Hearing { listener, message, hears }| {
            Ok((component(&listener)?, message.as_deref().map(MessageType::find).transpose()?, hears))
        };
        hearings.0.into_iter().map(resolve).collect()
    }
}

fn component(name: &str) -> Result<&'static ComponentType> {
    let mut found = ComponentType::all();
    found.retain(|ty| ty.name().short() == name || ty.name().path() == name);
    match found[..] {
        [only] => Ok(only),
        [] => Err(Error::new(ErrorKind::Missing, format!("there is no component `{name}`"))),
        _ => Err(Error::new(ErrorKind::Conflict, format!("several components are called `{name}`; write its path"))),
    }
}
