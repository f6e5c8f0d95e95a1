//! The REST interface of the Agones sidecar, which runs in the same pod.

use std::io::Read;
use std::num::NonZeroU16;

use serde::Deserialize;

use crate::launch::invalid;
use crate::launch::native::address::Host;
use crate::net::printable;
use crate::platform::read_at_most;
use crate::{Error, ErrorKind, Result};

pub(super) const PORT_VARIABLE: &str = "AGONES_SDK_HTTP_PORT";
const DEFAULT_PORT: u16 = 9358;

const TIMEOUT_SECONDS: u64 = 1;

/// Kubernetes keeps no larger object.
const MAX_ANSWER_BYTES: usize = 2 << 20;

#[derive(Clone, Copy)]
pub(super) struct Sidecar {
    port: u16,
}

/// The status of a `GameServer`. The sidecar may leave out fields that are empty.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Status {
    pub state: String,
    address: String,
    ports: Vec<Port>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Port {
    port: u16,
}

impl Status {
    /// Whether the server has already been ready, after a request whose answer was lost or before its container was
    /// restarted. It must not say so again, since a ready server can be allocated at any moment.
    pub fn is_past_starting(&self) -> bool {
        ["RequestReady", "Ready", "Reserved", "Allocated", "Shutdown", "Unhealthy"].contains(&self.state.as_str())
    }

    /// What players dial: the node's address or name, and the first of its ports.
    pub fn public(&self) -> Option<Host> {
        let (address, port) = (&self.address, self.ports.first()?.port);
        let text = if address.contains(':') { format!("[{address}]:{port}") } else { format!("{address}:{port}") };
        text.parse().ok()
    }
}

impl Sidecar {
    /// `port` is the value of [`PORT_VARIABLE`].
    pub fn at(port: Option<&str>) -> Result<Self> {
        let port = port.map_or(Ok(DEFAULT_PORT), |port| port.parse().map(NonZeroU16::get));
        Ok(Self { port: port.map_err(|_| invalid(format!("{PORT_VARIABLE} is not a port from 1 to 65535")))? })
    }

    pub fn post(self, path: &str) -> Result<()> {
        let request = minreq::post(self.url(path)).with_header("Content-Type", "application/json").with_body("{}");
        send(request).map(drop).map_err(|error| error.context(format_args!("POST {}", self.url(path))))
    }

    pub fn status(self) -> Result<Status> {
        #[derive(Deserialize)]
        struct GameServer {
            #[serde(default)]
            status: Status,
        }
        let url = self.url("/gameserver");
        let answer = send(minreq::get(&url)).and_then(|body| serde_json::from_slice(&body).map_err(failed));
        answer.map(|server: GameServer| server.status).map_err(|error| error.context(format_args!("GET {url}")))
    }

    fn url(self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }
}

fn send(request: minreq::Request) -> Result<Vec<u8>> {
    let request = request.with_timeout(TIMEOUT_SECONDS).with_follow_redirects(false);
    let request = request.with_max_status_line_length(1 << 10).with_max_headers_size(64 << 10);
    let answer = request.send_lazy().map_err(failed)?;
    if !(200..300).contains(&answer.status_code) {
        return Err(failed(format_args!("the answer is {}", answer.status_code)));
    }
    read_body(answer)
}

fn read_body(answer: impl Read) -> Result<Vec<u8>> {
    read_at_most(answer, MAX_ANSWER_BYTES, Vec::new())?
        .ok_or_else(|| failed("the answer is too long; the limit is 2 MiB"))
}

fn failed(cause: impl ToString) -> Error {
    Error::new(ErrorKind::Io, printable(&cause.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_port_is_9358_unless_the_environment_names_another() {
        let port = |value| Sidecar::at(value).ok().map(|sidecar| sidecar.port);
        assert_eq!([None, Some("80"), Some("0"), Some("http")].map(port), [Some(9358), Some(80), None, None]);
    }

    #[test]
    fn an_answer_of_over_2_mib_is_refused() {
        assert_eq!(read_body(std::io::repeat(b' ').take(2 << 20)).unwrap().len(), 2 << 20);
        let error = crate::memory::within_mib(8, || read_body(std::io::repeat(b' '))).unwrap_err();
        assert_eq!(error.to_string(), "the answer is too long; the limit is 2 MiB");
    }

    #[test]
    fn the_public_address_may_be_of_either_kind_or_a_name_or_still_unknown() {
        let public = |text| serde_json::from_str::<Status>(text).unwrap().public().map(|host| host.identity());
        let cases = [
            (r#"{"address": "192.0.2.1", "ports": [{"name": "a", "port": 7}, {"port": 8}]}"#, Some("192.0.2.1:7")),
            (r#"{"address": "2001:db8::1", "ports": [{"port": 7}]}"#, Some("[2001:db8::1]:7")),
            (r#"{"address": "Node.example", "ports": [{"port": 7}]}"#, Some("node.example:7")),
            (r#"{"address": "", "ports": [{"port": 7}]}"#, None),
            (r#"{"address": "192.0.2.1", "ports": [{"name": "a"}]}"#, None),
            (r#"{"state": "Starting"}"#, None),
        ];
        cases.into_iter().for_each(|(text, address)| assert_eq!(public(text).as_deref(), address, "{text}"));
    }
}
