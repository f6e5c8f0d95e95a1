//! King of the hill.

use graftwork::net::Player;
use graftwork::physics::{Trigger, TriggerState};
use graftwork::prelude::*;
use graftwork::render::{ActionState, Anchor, Hud, Sound, Sounds};

use crate::score::Score;

#[system(stage = Draw)]
fn ring(bell: Res<ActionState<crate::bell::Bell>>, mut sounds: ResMut<Sounds>) -> graftwork::Result<()> {
    if bell.interact {
        sounds.play(Sound::new("coin.wav")?.with_pitch(0.5));
    }
    Ok(())
}

/// A sensor that pays the player who came first, for as long as they stay.
#[hybrid_component]
#[derive(Authoring, Replicate, Clone, Debug)]
pub struct Hill {
    points_a_second: u32,
    king: Option<Entity>,
    #[authoring(default)]
    #[replicate(skip)]
    reign: f32,
}

#[listener(side = Server)]
impl Hill {
    #[on]
    fn visited(&mut self, trigger: &Trigger, cx: &mut Context) -> graftwork::Result<()> {
        let visitor = trigger.other;
        if trigger.state == TriggerState::Exit {
            self.king.take_if(|king| *king == visitor);
        } else if self.king.is_none() && cx.has::<Score>(visitor) {
            (self.king, self.reign) = (Some(visitor), 0.0);
        } else if self.king == Some(visitor) {
            self.reign += cx.dt();
            if self.reign >= 1.0 {
                self.reign -= 1.0;
                cx.get_mut::<Score>(visitor)?.0 += self.points_a_second;
            }
        }
        Ok(())
    }
}

#[system(stage = Draw)]
fn show_king(hill: Single<&Hill>, players: Query<&Player>, mut hud: ResMut<Hud>) {
    if let Some(Ok(king)) = hill.king.map(|king| players.get(king)) {
        hud.line(Anchor::Top, format!("{} is king of the hill", king.name()));
    }
}

#[cfg(test)]
mod tests {
    use graftwork::net::{Lab, Link};

    use super::*;

    #[test]
    fn another_player_sees_the_king_and_her_points() -> graftwork::Result<()> {
        let mut lab = Lab::new(&crate::game()?, Link::default().rtt_ms(150).loss_percent(5.0))?;
        lab.join("Ada")?;
        lab.run(60)?;
        for (_, transform) in lab.server_mut().world_mut().query::<(&Player, &mut Transform)>() {
            transform.position = Vec3::Y;
        }
        let bob = lab.join("Bob")?;
        lab.run(200)?;

        lab.client_mut(bob).draw(1.0)?;
        let world = lab.client(bob).world();
        assert!(world.resource::<Hud>()?.lines().iter().any(|line| line.text() == "Ada is king of the hill"));
        assert!(world.view::<&Score>().iter().any(|score| score.0 >= 3));
        Ok(())
    }
}
