//! Mail on a client. What prediction sends is sent again by a replay; what other code sends has to be kept for it.

use std::mem;

use super::mail::Mail;
use super::post::Post;
use crate::Result;
use crate::ecs::World;

/// The letters, at once and delayed, that code outside prediction sent before one tick.
#[derive(Default)]
pub(crate) struct OutsideMail([Post; 2]);

/// Prediction's letters at the end of one tick.
#[derive(Default)]
pub(crate) struct SavedMail {
    posts: [Post; 2],
    delivered: Post,
    deliveries: u64,
}

/// All of these are called while the world is not predicting.
impl World {
    pub(crate) fn swap_mail(&mut self) {
        let Mail { waiting, later, shelved: [other_waiting, other_later], .. } = self.part_mut();
        mem::swap(waiting.get_mut(), other_waiting);
        mem::swap(later.get_mut(), other_later);
    }

    pub(crate) fn collect_outside_mail(&mut self, into: &mut OutsideMail) {
        let Mail { waiting, later, .. } = self.part_mut();
        for (post, collected) in [waiting.get_mut(), later.get_mut()].into_iter().zip(&mut into.0) {
            collected.clear();
            mem::swap(post, collected);
        }
    }

    pub(crate) fn post_outside_mail(&mut self, mail: &OutsideMail) -> Result<()> {
        self.part_mut::<Mail>().shelved.iter_mut().zip(&mail.0).try_for_each(|(post, outside)| post.append(outside))
    }

    pub(crate) fn save_mail(&self, into: &mut SavedMail) -> Result<()> {
        let mail = self.part::<Mail>();
        into.deliveries = mail.deliveries;
        let posts = into.posts.iter_mut().zip(&mail.shelved).chain([(&mut into.delivered, &mail.delivered)]);
        posts.map(|(to, from)| to.copy_from(from).inspect_err(|_| to.clear())).fold(Ok(()), Result::and)
    }

    pub(crate) fn restore_mail(&mut self, saved: &SavedMail) -> Result<()> {
        let mail = self.part_mut::<Mail>();
        mail.deliveries = saved.deliveries;
        mail.shelved.iter_mut().zip(&saved.posts).try_for_each(|(to, from)| to.copy_from(from))?;
        mail.delivered.copy_from(&saved.delivered)
    }
}
