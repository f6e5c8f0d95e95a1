//! A server with one bot that never leaves, and visitors who play a while and go in every way there is.

use std::cell::Cell;
use std::rc::Rc;

use capsules::chat::Said;
use capsules::collectibles::Collectible;
use capsules::controls::Controls;
use capsules::paint::Paint;
use capsules::platforms::Platform;
use capsules::round::Phase;
use capsules::score::Score;
use capsules::seats::Seat;
use capsules::spots::Stocked;
use capsules::teleports::Teleport;
use graftwork::Result;
use graftwork::net::{ClientId, Connection, Game, Lab, Link, Player, SendTo, ServerOnly};
use graftwork::prelude::*;

const SECOND: u64 = 60;

/// How long a client may take to agree with the server once the players stand still.
const PATIENCE_SECONDS: u64 = 30;

#[derive(Clone, Copy)]
enum Exit {
    Goodbye,
    Silence,
    Kick,
    Crash,
}

const EXITS: [Exit; 4] = [Exit::Goodbye, Exit::Silence, Exit::Kick, Exit::Crash];

pub struct Visits {
    lab: Lab,
    link: Link,
    resident: ClientId,
    stand_still: Rc<Cell<bool>>,
    is_break: bool,
    pub ticks: u64,
    pub visitors: usize,
    pub restarts: u32,
    /// One line for each client that did not come to agree with the server.
    pub disagreements: Vec<String>,
}

impl Visits {
    pub fn new(game: Game, link: Link) -> Result<Self> {
        let stand_still = Rc::new(Cell::new(false));
        let is_still = Rc::clone(&stand_still);
        let think = move |world: &mut World, me| {
            if is_still.get() { Controls::default() } else { capsules::bots::think(world, me) }
        };
        let mut lab = Lab::new(&game.bot(think), link)?;
        let resident = lab.join_bot("resident")?;
        let (is_break, ticks, visitors, restarts, disagreements) = Default::default();
        Ok(Self { lab, link, resident, stand_still, is_break, ticks, visitors, restarts, disagreements })
    }

    pub fn run(&mut self, seconds: u64) -> Result<()> {
        for _ in 0..seconds {
            self.lab.run(SECOND)?;
            let is_break = self.lab.server().world().view::<&Phase>().iter().any(Phase::is_break);
            self.restarts += u32::from(std::mem::replace(&mut self.is_break, is_break) && !is_break);
        }
        self.ticks = self.lab.server().world().resource::<Time>()?.tick();
        Ok(())
    }

    /// `count` visitors join, chat and play for `seconds`, for half of which one is cut off. Each is then compared with
    /// the server, and leaves.
    pub fn visit(&mut self, count: usize, seconds: u64) -> Result<()> {
        let mut party = Vec::new();
        for number in self.visitors..self.visitors + count {
            let name = format!("visitor {number}");
            let client = self.lab.join_bot(&name)?;
            self.lab.client_mut(client).world_mut().spawn((Said(format!("I am {name}")), SendTo::SERVER));
            party.push((client, name, EXITS[number % EXITS.len()]));
        }
        self.visitors += count;
        let (cut_off, outage) = (self.link.loss_percent(100.0), (seconds / 2).min(8));
        self.lab.set_link(party[0].0, cut_off)?;
        self.run(outage)?;
        self.lab.set_link(party[0].0, self.link)?;
        self.run(seconds - outage)?;

        self.compare(party.iter().map(|visitor| visitor.0).chain([self.resident]).collect(), false)?;
        for (client, name, exit) in &party {
            match exit {
                Exit::Goodbye => self.lab.leave(*client),
                Exit::Silence => self.lab.set_link(*client, cut_off)?,
                Exit::Kick => self.lab.server_mut().world_mut().query::<&mut Connection>().for_each(|connection| {
                    if connection.name() == name {
                        connection.kick("your time is up");
                    }
                }),
                Exit::Crash => self.lab.kill(*client),
            }
        }
        for _ in 0..PATIENCE_SECONDS {
            if count_of::<Connection>(self.lab.server().world()) > 1 {
                self.run(1)?;
            }
        }
        party.iter().for_each(|visitor| self.lab.kill(visitor.0));
        Ok(())
    }

    /// Of the server and of the resident, without the collectibles, of which a round has ever fewer.
    pub fn entities(&mut self) -> Result<[usize; 2]> {
        // The last departure has yet to reach the resident.
        self.run(1)?;
        let apps = [self.lab.server(), self.lab.client(self.resident)];
        Ok(apps.map(|app| app.world().len() - count_of::<Collectible>(app.world())))
    }

    /// Takes away what would never stop, and compares the resident and a newcomer with the server in every entity.
    pub fn finish(&mut self) -> Result<()> {
        let world = self.lab.server_mut().world_mut();
        let platforms: Vec<_> = world.view_filtered::<Entity, With<Platform>>().iter().collect();
        platforms.into_iter().try_for_each(|platform| world.despawn(platform))?;
        let newcomer = self.lab.join_bot("newcomer")?;
        self.compare(vec![self.resident, newcomer], true)
    }

    /// A client shows what moves at another moment than the server. So that is waited for, or else left out.
    fn compare(&mut self, mut clients: Vec<ClientId>, wait_for_rest: bool) -> Result<()> {
        self.stand_still.set(true);
        let mut differences = Vec::new();
        for _ in 0..PATIENCE_SECONDS {
            let before = self.shared();
            self.run(1)?;
            let (resting, moving): (Vec<_>, Vec<_>) = self.shared().into_iter().partition(|it| before.contains(it));
            let is_player = |(_, look): &(Entity, Look)| look.player.is_some();
            if let Some((entity, look)) =
                moving.iter().find(|it| wait_for_rest || (differences.is_empty() && is_player(it)))
            {
                differences = vec![format!("{entity} does not come to rest: {look:?}")];
                continue;
            }
            differences.clear();
            clients.retain(|&client| self.difference(client, &resting).map(|it| differences.push(it)).is_some());
            if clients.is_empty() {
                break;
            }
        }
        self.disagreements.extend(differences.iter().map(|difference| format!("tick {}: {difference}", self.ticks)));
        self.stand_still.set(false);
        Ok(())
    }

    fn shared(&self) -> Vec<(Entity, Look)> {
        let world = self.lab.server().world();
        let is_shared = |&entity: &Entity| !world.has::<ServerOnly>(entity) && !world.has::<Connection>(entity);
        world.entities().filter(is_shared).map(|entity| (entity, Look::of(world, entity))).collect()
    }

    fn difference(&self, client: ClientId, resting: &[(Entity, Look)]) -> Option<String> {
        let (server, world) = (self.lab.server().world(), self.lab.client(client).world());
        let expected = server.len() - count_of::<Connection>(server);
        if !self.lab.is_connected(client) {
            return Some(format!("{client:?} has lost its connection"));
        } else if world.len() != expected {
            return Some(format!("{client:?} has {} entities, not {expected}", world.len()));
        }
        resting.iter().find_map(|(entity, look)| {
            let copy = self.lab.on_client(client, *entity).map(|copy| Look::of(world, copy));
            (copy.as_ref() != Some(look)).then(|| format!("{client:?} has {copy:?} for {look:?}"))
        })
    }
}

fn count_of<C: Component>(world: &World) -> usize {
    world.view::<&C>().iter().count()
}

/// What is replicated of an entity, without the ids in it, which differ from world to world.
#[derive(Debug, PartialEq)]
struct Look {
    place: Option<Place>,
    player: Option<(Player, Option<Seat>, Option<Score>)>,
    phase: Option<(bool, u64)>,
    paint: Option<(bool, usize)>,
    transfers: Option<u32>,
    is_stocked: bool,
    children: usize,
}

impl Look {
    fn of(world: &World, entity: Entity) -> Self {
        let (seat, score) = (world.get_optional(entity).copied(), world.get_optional(entity).copied());
        Self {
            place: world.get_optional(entity).copied().map(Place),
            player: world.get_optional::<Player>(entity).map(|player| (player.clone(), seat, score)),
            phase: world
                .get_optional(entity)
                .map(|phase @ (Phase::Playing { until } | Phase::Break { until, .. })| (phase.is_break(), *until)),
            paint: world.get_optional::<Paint>(entity).map(|paint| (paint.sample.is_some(), paint.inside.len())),
            transfers: world.get_optional::<Teleport>(entity).map(|teleport| teleport.transfers),
            is_stocked: world.has::<Stocked>(entity),
            children: world.children(entity).len(),
        }
    }
}

/// Equal to another within a millimetre, and about a tenth of a degree.
#[derive(Debug)]
struct Place(Transform);

impl PartialEq for Place {
    fn eq(&self, Self(other): &Self) -> bool {
        let is_turned_alike = [other.rotation, -other.rotation].iter().any(|it| it.abs_diff_eq(self.0.rotation, 1e-3));
        is_turned_alike && self.0.position.abs_diff_eq(other.position, 1e-3)
    }
}
