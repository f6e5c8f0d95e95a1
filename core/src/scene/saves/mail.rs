//! The messages that are on their way, and what resources have subscribed to.

use super::rules::Rules;
use crate::behaviour::AnyMessage;
use crate::ecs::{Entity, World};
use crate::message::{MessageType, To};
use crate::scene::behaviours::copy_of_message;
use crate::{Authoring, Error, ErrorKind};

#[derive(Authoring, Default)]
#[authoring(default)]
pub(super) struct Mail {
    /// In the order in which they arrive.
    letters: Vec<Letter>,
    /// A resource's full name, a message's path, and whether the one hears the other.
    subscriptions: Vec<(String, String, bool)>,
}

#[derive(Authoring)]
struct Letter {
    /// Deliveries until it arrives; 0 if it has, and a system has yet to read it.
    ticks: u32,
    sender: Option<Entity>,
    to: To,
    message: AnyMessage,
}

impl Mail {
    pub fn of(world: &World, refusals: &mut Vec<Error>) -> Self {
        let (mut letters, mut refused) = (Vec::new(), Vec::new());
        world.visit_mail(|ticks, envelope| {
            let (content, type_id) = (envelope.content(), envelope.content().type_id());
            if Rules::skips(world, type_id) || refused.contains(&type_id) {
                return;
            }
            if let Some(message) = copy_of_message(content) {
                return letters.push(Letter { ticks, sender: envelope.sender(), to: envelope.receiver(), message });
            }
            let name = envelope.message_type().path();
            let advice = "derive `Authoring` and `Clone` for it, or mark it `#[message(skip_save)]`";
            refusals.push(Error::new(
                ErrorKind::Invalid,
                format!("the waiting message `{name}` has no file form; {advice}"),
            ));
            refused.push(type_id);
        });
        let subscriptions =
            world.resources_hearings().map(|(name, it, hears)| (name.to_owned(), it.path().to_owned(), hears));
        Self { letters, subscriptions: subscriptions.collect() }
    }

    pub fn restore(mut self, world: &mut World) {
        // The letters are already sorted unless the file was edited, and queuing unsorted ones takes quadratic time.
        self.letters.sort_by_key(|letter| letter.ticks);
        for Letter { ticks, sender, to, message } in self.letters {
            message.0.repost(world, ticks, sender, to);
        }
        for (resource, message, hears) in self.subscriptions {
            let restored = MessageType::find(&message).and_then(|it| world.restore_hearing(&resource, it, hears));
            restored.unwrap_or_else(|error| world.report(error.context("a subscription in the save")));
        }
    }
}
