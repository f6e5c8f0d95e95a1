//! Lists a game on the local network, and finds those of others, by multicast DNS.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use mdns_sd::{Receiver, ResolvedService, ServiceDaemon, ServiceEvent, ServiceInfo};

use crate::net::printable;
use crate::platform::random_bytes;

const SERVICE: &str = "_graftwork._udp.local.";
const MAX_GAMES: usize = 32;

/// A thread that speaks multicast DNS, until this is dropped.
struct Daemon(ServiceDaemon);

impl Daemon {
    fn start() -> Option<Self> {
        ServiceDaemon::new()
            .inspect_err(|error| tracing::warn!(%error, "the local network is out of reach"))
            .ok()
            .map(Self)
    }
}

impl Drop for Daemon {
    /// Waits a moment for the goodbye, without which a game would stay on the lists.
    fn drop(&mut self) {
        _ = self.0.shutdown().map(|done| done.recv_timeout(std::time::Duration::from_millis(200)));
    }
}

/// A game that others can find.
pub(in crate::launch) struct Listing {
    daemon: Daemon,
    /// Random, so that it tells nothing of the machine.
    id: String,
    address: SocketAddr,
    properties: [(&'static str, String); 4],
}

impl Listing {
    /// `None` for a server that only this machine can reach.
    pub fn start(game: &str, host: Option<&str>, address: SocketAddr, seats: usize) -> Option<Self> {
        let daemon = (!address.ip().is_loopback()).then(Daemon::start)??;
        let id = format!("graftwork-{:016x}", u64::from_le_bytes(random_bytes()));
        let (host, seats) = (host.unwrap_or_default().to_owned(), seats.to_string());
        let properties = [("players", String::new()), ("game", short(game)), ("host", host), ("seats", seats)];
        Some(Self { daemon, id, address, properties })
    }

    pub fn set_players(&mut self, players: usize) {
        if self.properties[0].1.parse() == Ok(players) {
            return;
        }
        self.properties[0].1 = players.to_string();
        let (ip, machine) = (self.address.ip(), format!("{}.local.", self.id));
        let own = if ip.is_unspecified() { String::new() } else { ip.to_string() };
        let info = ServiceInfo::new(SERVICE, &self.id, &machine, own, self.address.port(), &self.properties[..]);
        let listed = info.and_then(|mut info| {
            info.set_requires_probe(false);
            self.daemon.0.register(if ip.is_unspecified() { info.enable_addr_auto() } else { info })
        });
        listed.unwrap_or_else(|error| tracing::warn!(%error, "the game is not listed on the local network"));
    }
}

/// A property holds 255 bytes.
fn short(game: &str) -> String {
    game.chars().take(60).collect()
}

/// Another's game. Its text is a stranger's.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::launch) struct Found {
    pub label: String,
    pub address: SocketAddr,
}

pub(in crate::launch) struct Search {
    events: Option<(Receiver<ServiceEvent>, Daemon)>,
    /// By each listing's name.
    found: BTreeMap<String, Found>,
}

impl Search {
    pub fn start() -> Self {
        let events = Daemon::start().and_then(|daemon| Some((daemon.0.browse(SERVICE).ok()?, daemon)));
        Self { events, found: BTreeMap::new() }
    }

    /// The servers of `game` that are known by now.
    pub fn games(&mut self, game: &str) -> Vec<Found> {
        for event in self.events.iter().flat_map(|(events, _)| events.try_iter().take(256)) {
            match event {
                ServiceEvent::ServiceResolved(it)
                    if self.found.len() < MAX_GAMES || self.found.contains_key(&it.fullname) =>
                {
                    self.found.extend(found(&it, game).map(|found| (it.fullname, found)));
                }
                ServiceEvent::ServiceRemoved(_, name) => _ = self.found.remove(&name),
                _ => {}
            }
        }
        self.found.values().cloned().collect()
    }
}

fn found(service: &ResolvedService, game: &str) -> Option<Found> {
    let text = |key| service.get_property_val_str(key);
    text("game").filter(|listed| *listed == short(game))?;
    let ip = service.get_addresses_v4().into_iter().min_by_key(|ip| (ip.is_loopback(), *ip))?;
    let [players, seats] = ["players", "seats"].map(|key| text(key)?.parse::<u16>().ok());
    let host = text("host").filter(|host| !host.is_empty()).map_or_else(|| "A server".to_owned(), printable);
    Some(Found { label: format!("{host:.20} · {}/{} · {ip}", players?, seats?), address: (ip, service.port).into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_sound_listing_of_the_same_game_is_shown_and_its_text_stays_text() {
        let label = |game, host, players| {
            let properties = [("game", game), ("host", host), ("players", players), ("seats", "8")];
            let info =
                ServiceInfo::new(SERVICE, "a", "a.local.", "127.0.0.1,192.0.2.7", 7000, &properties[..]).unwrap();
            found(&info.as_resolved_service(), "chess").map(|it| (it.label, it.address.to_string()))
        };
        assert_eq!(
            label("chess", "Ada\n\u{202e}", "3"),
            Some(("Ada�� · 3/8 · 192.0.2.7".into(), "192.0.2.7:7000".into()))
        );
        assert_eq!([label("go", "Ada", "3"), label("chess", "Ada", "many")], [None, None]);
        assert!(Listing::start("chess", None, "127.0.0.1:7979".parse().unwrap(), 8).is_none());
    }
}
