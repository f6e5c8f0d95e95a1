//! The gateway's UDP port: lines over WebTransport.
//!
//! The certificate is the gateway's own, and the page trusts it by the hash in `join.json`. Browsers allow that for
//! two weeks at most, so it is renewed. Connections that are open are not affected.

use std::net::{SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use tokio::time::timeout;
use wtransport::config::QuicTransportConfig;
use wtransport::config::ServerConfigBuilder;
use wtransport::config::states::{WantsIdentity, WantsTransportConfigServer};
use wtransport::endpoint::IncomingSession;
use wtransport::endpoint::endpoint_side::Server;
use wtransport::tls::self_signed::time::OffsetDateTime;
use wtransport::{Connection, Endpoint, Identity, ServerConfig};

use super::Shared;
use super::lines::{MAX_DATAGRAM_BYTES, MAX_WAITING, SILENCE};
use crate::{Error, Result};

const DAY: Duration = Duration::from_secs(24 * 3600);
const TIME_TO_SHAKE_HANDS: Duration = Duration::from_secs(10);

/// A datagram of QUIC may hold as little as this, which is less than the game's longest. Those go in two halves, and
/// each datagram starts with a byte that says which it is. Halves that do not belong together fail the game's cipher.
const MAX_WHOLE_BYTES: usize = 1100;
const WHOLE: u8 = 0;
const FIRST_HALF: u8 = 1;
const SECOND_HALF: u8 = 2;

pub(super) struct WebTransport {
    endpoint: Endpoint<Server>,
    address: SocketAddr,
    /// The certificate's hash, and when it was made.
    certificate: Mutex<([u8; 32], SystemTime)>,
}

impl WebTransport {
    pub fn open(socket: UdpSocket) -> Result<Self> {
        let (address, now) = (socket.local_addr()?, SystemTime::now());
        let (config, hash) = configure(ServerConfig::builder().with_bind_socket(socket), now)?;
        Ok(Self { endpoint: Endpoint::server(config.build())?, address, certificate: Mutex::new((hash, now)) })
    }

    /// What `join.json` says.
    pub fn description(&self) -> String {
        self.description_at(SystemTime::now())
    }

    /// Only a page that has just asked can connect, so this is the moment to renew the certificate.
    pub fn description_at(&self, now: SystemTime) -> String {
        let mut certificate = self.certificate.lock().unwrap_or_else(PoisonError::into_inner);
        if !now.duration_since(certificate.1).is_ok_and(|age| age < 7 * DAY) {
            match self.renew(now) {
                Ok(hash) => *certificate = (hash, now),
                Err(error) => tracing::error!(%error, "cannot renew the certificate for WebTransport"),
            }
        }
        serde_json::json!({ "port": self.address.port(), "certificate": certificate.0 }).to_string()
    }

    fn renew(&self, now: SystemTime) -> Result<[u8; 32]> {
        let (config, hash) = configure(ServerConfig::builder().with_bind_address(self.address), now)?;
        Ok(self.endpoint.reload_config(config.build(), false).map(|()| hash)?)
    }
}

fn configure(
    builder: ServerConfigBuilder<WantsIdentity>,
    now: SystemTime,
) -> Result<(ServerConfigBuilder<WantsTransportConfigServer>, [u8; 32])> {
    // It starts a day early, for players whose clocks are behind.
    let [from, to] = [now - DAY, now + 12 * DAY].map(OffsetDateTime::from);
    let identity = Identity::self_signed_builder().subject_alt_names(["localhost"]).validity_period(from, to).build();
    let identity = identity.map_err(Error::other)?;
    let hash = *identity.certificate_chain().as_slice()[0].hash().as_ref();
    // A line uses no stream but those of HTTP/3 itself. Datagrams that wait long are worth nothing.
    let mut transport = QuicTransportConfig::default();
    transport.max_concurrent_bidi_streams(2u8.into()).max_concurrent_uni_streams(8u8.into());
    transport.receive_window((64u32 << 10).into()).stream_receive_window((16u32 << 10).into());
    transport.datagram_receive_buffer_size(Some(MAX_WAITING * MAX_DATAGRAM_BYTES));
    transport.datagram_send_buffer_size(16 << 10);
    Ok((builder.with_custom_transport(identity, transport), hash))
}

pub(super) async fn serve(shared: Arc<Shared>) {
    loop {
        let incoming = shared.webtransport.endpoint.accept().await;
        // Until it has answered once, its address may be forged.
        if !incoming.remote_address_validated() {
            incoming.retry();
        } else if let Some(seat) = shared.seats.take(incoming.remote_address()) {
            let shared = Arc::clone(&shared);
            tokio::spawn(async move {
                if let Ok(Some(connection)) = timeout(TIME_TO_SHAKE_HANDS, accept(incoming)).await {
                    carry(&connection, &shared).await;
                }
                drop(seat);
            });
        } else {
            incoming.refuse();
        }
    }
}

async fn accept(incoming: IncomingSession) -> Option<Connection> {
    incoming.await.ok()?.accept().await.ok()
}

async fn carry(connection: &Connection, shared: &Shared) {
    let (line, mut outgoing) = shared.lines.open(connection.remote_address());
    let up = async {
        let mut first_half = Vec::new();
        while let Ok(Ok(datagram)) = timeout(SILENCE, connection.receive_datagram()).await {
            match datagram.split_first() {
                Some((&WHOLE, whole)) => line.deliver(whole),
                Some((&FIRST_HALF, half)) => half.clone_into(&mut first_half),
                Some((&SECOND_HALF, half)) => line.deliver(&[&first_half, half].concat()),
                _ => {}
            }
        }
    };
    let down = async {
        let send = |kind, bytes: &[u8]| _ = connection.send_datagram([&[kind], bytes].concat());
        while let Some(datagram) = outgoing.recv().await {
            if datagram.len() <= MAX_WHOLE_BYTES {
                send(WHOLE, &datagram);
            } else {
                let (first, second) = datagram.split_at(datagram.len() / 2);
                send(FIRST_HALF, first);
                send(SECOND_HALF, second);
            }
        }
    };
    tokio::select! { () = up => {}, () = down => {} }
}
