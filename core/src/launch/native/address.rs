//! `HOST[:PORT]`, and how it becomes an address.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, ToSocketAddrs};
use std::num::NonZeroU16;
use std::str::FromStr;
use std::sync::mpsc;
use std::{fmt, io, thread};

use crate::{Error, ErrorKind, Result};

const DEFAULT_PORT: u16 = 7979;

pub(in crate::launch) const ANY_LOOPBACK_PORT: SocketAddr = SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::LOCALHOST, 0));
pub(in crate::launch) const DEFAULT_LISTEN: SocketAddr =
    SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, DEFAULT_PORT));

#[derive(Clone, Debug, PartialEq)]
pub(in crate::launch) enum Host {
    Address(SocketAddr),
    Name(String, u16),
}

impl FromStr for Host {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const PORTS: &str = "the port is a number from 1 to 65535";
        if let Ok(address) = parse_address(text) {
            return if address.port() == 0 { Err(PORTS.to_owned()) } else { Ok(Self::Address(address)) };
        }
        let (name, port) = match text.rsplit_once(':') {
            Some((name, port)) => (name, port.parse::<NonZeroU16>().map_err(|_| PORTS)?.get()),
            None => (text, DEFAULT_PORT),
        };
        let is_label =
            |label: &str| !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        if !name.strip_suffix('.').unwrap_or(name).split('.').all(is_label) {
            return Err("that is neither an address nor a host's name".to_owned());
        }
        Ok(Self::Name(name.to_owned(), port))
    }
}

impl Host {
    /// The canonical spelling of this host, by which a token names a server.
    pub fn identity(&self) -> String {
        match self {
            Self::Address(address) => SocketAddr::new(address.ip().to_canonical(), address.port()).to_string(),
            Self::Name(name, port) => format!("{}:{port}", name.trim_end_matches('.').to_lowercase()),
        }
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Address(address) => address.fmt(f),
            Self::Name(name, port) => write!(f, "{name}:{port}"),
        }
    }
}

/// An IP address, with a port or without.
pub(in crate::launch) fn parse_address(text: &str) -> Result<SocketAddr, String> {
    let bare = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')).unwrap_or(text);
    let address = text.parse().or_else(|_| bare.parse::<IpAddr>().map(|ip| (ip, DEFAULT_PORT).into()));
    address.map_err(|_| format!("write an IP address and a port, such as {DEFAULT_LISTEN}"))
}

/// Where this machine reaches a socket that is bound to `address`.
pub(in crate::launch) fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    address
}

pub(in crate::launch) fn cannot_listen(address: SocketAddr, error: &io::Error) -> Error {
    let cause = match error.kind() {
        io::ErrorKind::AddrInUse => "the port is in use".to_owned(),
        io::ErrorKind::AddrNotAvailable => "that is not an address of this machine".to_owned(),
        _ => error.to_string(),
    };
    Error::new(ErrorKind::Io, format!("cannot listen on {address}: {cause}"))
}

pub(in crate::launch) type Resolver = fn(&str, u16) -> io::Result<Vec<SocketAddr>>;

pub(in crate::launch) fn system_resolver(name: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
    Ok((name, port).to_socket_addrs()?.collect())
}

/// A search for a host's addresses, which never blocks.
pub(in crate::launch) struct Lookup {
    host: Host,
    answered: mpsc::Receiver<io::Result<Vec<SocketAddr>>>,
}

impl Lookup {
    pub fn start(host: &Host, resolver: Resolver) -> Result<Self> {
        let (answer, answered) = mpsc::channel();
        match host.clone() {
            Host::Address(address) => _ = answer.send(Ok(vec![address])),
            // The page reaches its server by itself, so any address stands for that.
            Host::Name(_, port) if cfg!(browser) => _ = answer.send(Ok(vec![(Ipv4Addr::LOCALHOST, port).into()])),
            // The system's resolver has no time limit and cannot be interrupted, so its thread can be left behind.
            Host::Name(name, port) => _ = thread::Builder::new().spawn(move || answer.send(resolver(&name, port)))?,
        }
        Ok(Self { host: host.clone(), answered })
    }

    /// Returns `None` while there is no answer, unless it is too late for one. IPv4 and IPv6 addresses alternate, so
    /// that many of one kind cannot use up the time. IPv4 is first, as a server listens on that unless told otherwise.
    pub fn poll(&self, is_too_late: bool) -> Option<Result<Vec<SocketAddr>>> {
        let cause = match self.answered.try_recv() {
            Ok(Ok(addresses)) if addresses.is_empty() => "it has no address".to_owned(),
            Ok(Ok(addresses)) => {
                let (v4, v6): (Vec<_>, Vec<_>) = addresses.into_iter().map(reachable).partition(SocketAddr::is_ipv4);
                let turns = (0..v4.len().max(v6.len())).flat_map(|turn| [v4.get(turn), v6.get(turn)]);
                return Some(Ok(turns.flatten().copied().collect()));
            }
            Ok(Err(error)) => error.to_string(),
            Err(_) if is_too_late => "the name server does not answer".to_owned(),
            Err(_) => return None,
        };
        let name = if let Host::Name(name, _) = &self.host { name.clone() } else { self.host.to_string() };
        Some(Err(Error::new(ErrorKind::Io, format!("cannot find the host `{name}`: {cause}"))))
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::*;

    fn resolved(text: &str, resolver: Resolver, limit: Duration) -> String {
        let (lookup, started) = (Lookup::start(&text.parse().unwrap(), resolver).unwrap(), Instant::now());
        let answer = std::iter::repeat_with(|| lookup.poll(started.elapsed() >= limit)).flatten().next().unwrap();
        answer.map_or_else(
            |error| error.to_string(),
            |found| Vec::from_iter(found.iter().map(SocketAddr::to_string)).join(" "),
        )
    }

    #[test]
    fn addresses_take_the_default_port_and_need_no_resolver() {
        let cases = [
            ("127.0.0.1", "127.0.0.1:7979"),
            ("127.0.0.1:80", "127.0.0.1:80"),
            ("0.0.0.0:80", "127.0.0.1:80"),
            ("::1", "[::1]:7979"),
            ("[::1]", "[::1]:7979"),
            ("[::1]:80", "[::1]:80"),
        ];
        for (text, address) in cases {
            assert_eq!(resolved(text, |_, _| unreachable!(), Duration::ZERO), address);
        }
    }

    #[test]
    fn malformed_hosts_are_refused_before_any_lookup() {
        for text in ["", ":80", "a b", "a..b", "host:", "host:0", "127.0.0.1:0", "host:65536", "udp://host", "[::1"] {
            assert!(text.parse::<Host>().is_err(), "{text}");
        }
    }

    #[test]
    fn the_addresses_of_a_name_take_turns_by_kind() {
        let all: Resolver = |_, _| {
            Ok(["[::1]:1", "[::1]:2", "[::1]:3", "127.0.0.1:4", "127.0.0.1:5"].map(|it| it.parse().unwrap()).into())
        };
        assert_eq!(resolved("home", all, Duration::from_secs(60)), "127.0.0.1:4 [::1]:1 127.0.0.1:5 [::1]:2 [::1]:3");
    }

    #[test]
    fn a_failing_or_hanging_resolver_gives_one_line_that_names_the_host() {
        let unknown: Resolver = |_, _| Err(io::Error::other("no such name"));
        assert_eq!(resolved("home", unknown, Duration::from_secs(60)), "cannot find the host `home`: no such name");
        let hanging: Resolver = |_, _| loop {
            thread::park();
        };
        assert_eq!(
            resolved("home", hanging, Duration::ZERO),
            "cannot find the host `home`: the name server does not answer"
        );
    }
}
