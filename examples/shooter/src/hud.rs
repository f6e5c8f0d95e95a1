//! What is written over the picture, and the action that only the lobby has.

use std::collections::VecDeque;

use graftwork::net::{Mine, Player};
use graftwork::prelude::*;
use graftwork::render::{ActionState, Anchor, Color, Hud, LineStyle, Settings};

use crate::controls::{Controls, Hotkeys};
use crate::grenades::Pouch;
use crate::lives::{FULL_HEALTH, Health, Killed};
use crate::rounds::{KILLS_TO_WIN, Match, Phase, Ready};
use crate::teams::{Record, Team};

const NEWS_SECONDS: f64 = 5.0;

/// The latest kills, each with the time until which it shows.
#[derive(Resource, Default)]
#[resource(outside)]
pub struct News(VecDeque<(f64, Killed)>);

#[listener(side = Client)]
impl News {
    #[on]
    fn note(&mut self, killed: &Killed, time: Res<Time>) {
        self.0.truncate(4);
        self.0.push_front((time.elapsed() + NEWS_SECONDS, killed.clone()));
    }
}

#[system(stage = Input)]
fn ready_up(
    keys: Res<ActionState<Hotkeys>>,
    state: Res<Match>,
    record: Single<&Record, With<Mine>>,
    mut mail: Mailbox,
) {
    if keys.ready && state.phase == Phase::Lobby {
        mail.send(None, To::All, Ready(!record.is_ready));
    }
}

#[system(stage = Draw)]
fn tag(players: Query<(Entity, &Player, &Team, &Health), Without<Mine>>, mut hud: ResMut<Hud>) {
    for (entity, player, team, _) in players.iter().filter(|(.., health)| health.is_alive()) {
        hud.line(Anchor::Above(entity), player.name()).set_color(team.color()).set_size(14.0).hide_behind_walls();
    }
}

#[system(stage = Draw)]
fn show_kit(me: Single<(&Health, &Pouch), With<Mine>>, settings: Res<Settings>, mut hud: ResMut<Hud>) {
    let (health, pouch) = *me;
    let color = if health.0 > FULL_HEALTH / 3 { Color::rgb(130, 230, 140) } else { Color::rgb(255, 110, 100) };
    hud.bar(Anchor::BottomLeft, "Health", f32::from(health.0) / f32::from(FULL_HEALTH)).set_color(color);
    hud.line(Anchor::BottomLeft, "Grenades").set_value(pouch.0);
    for action in [Controls::WALK, Controls::FIRE, Controls::THROW, Controls::BOARD, Hotkeys::SCORES] {
        hud.line(Anchor::BottomRight, action.label()).set_value(settings.prompt(action)).set_size(14.0);
    }
    if !health.is_alive() {
        hud.line(Anchor::Bottom, "You are down, and back in a moment");
    }
}

#[system(stage = Draw)]
fn show_match(
    time: Res<Time>,
    keys: Res<ActionState<Hotkeys>>,
    settings: Res<Settings>,
    state: Res<Match>,
    news: Res<News>,
    mut hud: ResMut<Hud>,
) {
    match state.phase {
        Phase::Lobby => {
            _ = hud
                .line(Anchor::Banner, format!("Press {} when you are ready", settings.prompt(Hotkeys::READY)))
                .set_size(32.0)
        }
        Phase::Playing { until } => {
            let seconds = until.saturating_sub(time.tick()) / u64::from(time.tick_rate());
            let clock = format!("{}:{:02}", seconds / 60, seconds % 60);
            hud.line(Anchor::Top, format!("First to {KILLS_TO_WIN}")).set_value(clock).set_style(LineStyle::Heading);
            for team in Team::BOTH {
                hud.line(Anchor::Top, format!("{team:?}"))
                    .set_value(state.kills[team as usize])
                    .set_color(team.color());
            }
        }
        Phase::Over { winner, .. } => {
            let text = winner.map_or_else(|| "A draw".to_owned(), |team| format!("{team:?} wins"));
            hud.line(Anchor::Banner, text).set_size(48.0).set_color(winner.map_or(Color::WHITE, Team::color));
        }
    }
    if !state.is_playing() || keys.scores {
        hud.line(Anchor::Left, "Player").set_value("Kills").add_value("Deaths").set_style(LineStyle::Heading);
        for (name, team, record) in &state.roster {
            let name = if record.is_ready { format!("{name} ✓") } else { name.clone() };
            hud.line(Anchor::Left, name).set_value(record.kills).add_value(record.deaths).set_color(team.color());
        }
    }
    for (_, Killed { killer, victim, team }) in news.0.iter().filter(|(until, _)| time.elapsed() < *until) {
        hud.line(Anchor::TopRight, format!("{killer} → {victim}")).set_color(team.color());
    }
}
