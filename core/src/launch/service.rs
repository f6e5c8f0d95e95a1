//! What a server's flags add to a game: a key, metrics, a gateway for browsers, a fleet, and an end once it is deserted.

use std::time::Duration;

use super::hosting::Hosting;
use super::native::address::{self, Host};
#[cfg(feature = "agones")]
use super::native::agones::Fleet;
use super::native::cli::ServiceArgs;
use super::native::keys;
use super::native::metrics::Metrics;
#[cfg(web)]
use super::native::web::Gateway;
use crate::Result;
use crate::net::{Key, Lock};

/// The default of `--until-empty` in a fleet. It is long enough to notice a lost connection and join again.
const UNTIL_EMPTY: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct Service {
    key: Option<Key>,
    public: Option<Host>,
    metrics: Option<Metrics>,
    #[cfg(web)]
    gateway: Option<Gateway>,
    #[cfg(feature = "agones")]
    fleet: Option<Fleet>,
    /// Whether the public address comes from the fleet.
    asks_fleet: bool,
    until_empty: Option<Duration>,
    /// How long no remote player has been connected. It is `None` until one joins or the server is allocated.
    empty_for: Option<Duration>,
    /// The last tick that was measured.
    ticks: u64,
}

impl Service {
    pub fn start(args: &ServiceArgs) -> Result<Self> {
        let key = args.key.as_deref().map(keys::read_key).transpose()?;
        let asks_fleet = args.agones && key.is_some() && args.public.is_none();
        Ok(Self {
            key,
            public: args.public.clone(),
            #[cfg(feature = "agones")]
            fleet: args.agones.then(|| Fleet::join(asks_fleet)).transpose()?,
            metrics: args.metrics.map(Metrics::serve).transpose()?,
            #[cfg(web)]
            gateway: args.web.zip(args.web_root.as_deref()).map(|(at, root)| Gateway::open(at, root)).transpose()?,
            asks_fleet,
            until_empty: args.until_empty.or(args.agones.then_some(UNTIL_EMPTY)),
            empty_for: None,
            ticks: 0,
        })
    }

    /// Prepares a new server: gives it the key, if there is one, and resets the time that it has been empty.
    pub fn adopt(&mut self, hosting: &mut Hosting) -> Result<()> {
        self.empty_for = None;
        #[cfg(web)]
        if let Some(gateway) = &self.gateway {
            hosting.socket.lines = Some(gateway.lines());
            tracing::info!("browsers join at {}", gateway.link(self.public.as_ref()));
        }
        let (Some(key), bound) = (self.key.clone(), hosting.address()?) else { return Ok(()) };
        let own = (!self.asks_fleet).then(|| Host::Address(address::reachable(bound)));
        if let Some(own) = own.as_ref().filter(|_| self.public.is_none() && bound.ip().is_unspecified()) {
            tracing::warn!("only tokens for {own} get in; give --public the address that players dial");
        }
        *hosting.server.lock() = Some(Lock::new(key, self.public.as_ref().or(own.as_ref()).map(Host::identity)));
        Ok(())
    }

    /// Runs after each step of the server. `own` is the number of its players that belong to this process.
    pub fn tend(&mut self, hosting: &mut Hosting, own: usize, elapsed: Duration) -> Result<()> {
        let census = hosting.server.census();
        if std::mem::replace(&mut self.ticks, census.ticks) != census.ticks {
            let busy = std::mem::take(&mut hosting.busy);
            self.metrics.iter().for_each(|metrics| {
                metrics.update(|readings| {
                    readings.census = census;
                    readings.add_tick(busy);
                });
            });
        }
        #[cfg(feature = "agones")]
        if let Some(fleet_status) = self.fleet.as_ref().map(|fleet| fleet.exchange(census.ticks)) {
            if let Some(lock) = hosting.server.lock().as_mut().filter(|_| self.asks_fleet) {
                lock.public = fleet_status.public;
            }
            self.empty_for = self.empty_for.or(fleet_status.is_allocated.then_some(Duration::ZERO));
        }
        let has_guests = census.players > own;
        self.empty_for = if has_guests { Some(Duration::ZERO) } else { self.empty_for.map(|time| time + elapsed) };
        if self.empty_for.zip(self.until_empty).is_some_and(|(time, limit)| time > limit) {
            return hosting.end("all players have left");
        }
        Ok(())
    }

    pub fn note_skipped(&self, time: Duration) {
        self.metrics.iter().for_each(|metrics| metrics.update(|readings| readings.skipped += time));
    }

    /// Call this last. In a fleet it waits to be terminated, but not for long if the run `is_timed`.
    #[cfg_attr(not(feature = "agones"), expect(unused_variables))]
    pub fn finish(self, is_timed: bool) {
        #[cfg(feature = "agones")]
        self.fleet.into_iter().for_each(|fleet| fleet.shut_down(is_timed));
    }
}
