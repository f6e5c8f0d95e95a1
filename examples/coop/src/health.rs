//! Damage is a message, and dying is a method that each kind of creature has its own of.

use graftwork::prelude::*;

/// Takes that many points. Whatever has no [`Health`] does not hear it.
#[derive(Message, Authoring, Clone, Debug)]
pub struct Damage(pub u8);

#[derive(Message, Authoring, Clone, Debug)]
struct Died;

/// What a creature can still take.
#[derive(Component, Authoring, Replicate, Clone, Debug, PartialEq)]
pub struct Health {
    /// When it is unhurt.
    pub most: u8,
    /// How many of those it has lost.
    #[authoring(default)]
    pub lost: u8,
}

/// Life and death are for the server alone: a client that guessed wrong would have to bring back the dead.
#[listener(side = Server)]
impl Health {
    #[on]
    fn hurt(&mut self, damage: &Damage, cx: &mut Context) {
        let was_alive = self.points() > 0;
        self.lost = self.lost.saturating_add(damage.0).min(self.most);
        if was_alive && self.points() == 0 {
            cx.send(To::Me, Died);
        }
    }

    /// What is left.
    pub fn points(&self) -> u8 {
        self.most.saturating_sub(self.lost)
    }

    /// Gives back up to that many points.
    pub fn heal(&mut self, points: u8) {
        self.lost = self.lost.saturating_sub(points);
    }
}

/// Something that can die.
#[hybrid_component]
pub trait Mortal {
    /// Called once, when its health has run out.
    fn die(&mut self, cx: &mut Context) -> graftwork::Result<()>;
}

/// A trait's listener runs for every implementor.
#[listener]
impl dyn Mortal {
    #[on(Died)]
    fn died(&mut self, cx: &mut Context) -> graftwork::Result<()> {
        self.die(cx)
    }
}
