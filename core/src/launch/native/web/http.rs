//! The gateway's TCP port: the page's files, `join.json`, and lines over WebSocket.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::upgrade::Upgraded;
use hyper::{Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tower_http::services::ServeFile;

use super::Shared;
use super::lines::{MAX_DATAGRAM_BYTES, SILENCE};
use super::seats::{Seat, is_local};
use super::site::Site;

const TIME_TO_ASK: Duration = Duration::from_secs(10);
/// A connection that only downloads is closed after this long. At 1 Mbit/s it is enough for the largest asset.
const TIME_TO_DOWNLOAD: Duration = Duration::from_secs(600);
const MAX_REQUEST_BYTES: usize = 16 << 10;

type Response = hyper::Response<UnsyncBoxBody<Bytes, io::Error>>;

pub(super) async fn serve(listener: TcpListener, shared: Arc<Shared>) {
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => {
                if let Some(seat) = shared.seats.take(peer) {
                    tokio::spawn(attend(stream, peer, Arc::new(seat), Arc::clone(&shared)));
                }
            }
            // The process is probably out of file handles, so trying again at once would not help.
            Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    }
}

async fn attend(stream: TcpStream, peer: SocketAddr, seat: Arc<Seat>, shared: Arc<Shared>) {
    _ = stream.set_nodelay(true);
    let service = service_fn(move |request| {
        let (seat, shared) = (Arc::clone(&seat), Arc::clone(&shared));
        async move {
            let mut response = match request.uri().path() {
                "/join.json" => text(StatusCode::OK, "application/json", shared.webtransport.description()),
                "/line" => upgrade(request, peer, seat, shared),
                _ => file(request, &shared.site).await,
            };
            // A browser must not mix the files of two builds, nor take an asset for a page.
            response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
            response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
            Ok::<_, Infallible>(response)
        }
    });
    let mut server = http1::Builder::new();
    server.timer(TokioTimer::new()).header_read_timeout(TIME_TO_ASK).max_buf_size(MAX_REQUEST_BYTES);
    _ = timeout(TIME_TO_DOWNLOAD, server.serve_connection(TokioIo::new(stream), service).with_upgrades()).await;
}

fn text(status: StatusCode, kind: &'static str, text: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(text.into()).map_err(|never| match never {}).boxed_unsync());
    *response.status_mut() = status;
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(kind));
    response
}

fn refusal(status: StatusCode, why: &'static str) -> Response {
    text(status, "text/plain", why)
}

async fn file(request: Request<Incoming>, site: &Site) -> Response {
    let missing = || refusal(StatusCode::NOT_FOUND, "there is no such file\n");
    let Some(path) = site.find(request.uri().path()) else { return missing() };
    let mut file = ServeFile::new(&path).with_buf_chunk_size(16 << 10);
    if Site::has_copy(&path, "br") {
        file = file.precompressed_br();
    }
    if Site::has_copy(&path, "gz") {
        file = file.precompressed_gzip();
    }
    file.try_call(request).await.map_or_else(|_| missing(), |response| response.map(BodyExt::boxed_unsync))
}

fn upgrade(mut request: Request<Incoming>, peer: SocketAddr, seat: Arc<Seat>, shared: Arc<Shared>) -> Response {
    if !is_own_page(request.headers()) {
        return refusal(StatusCode::FORBIDDEN, "only this server's own page may open a line\n");
    }
    let Ok(response) = create_response_with_body(&request, UnsyncBoxBody::default) else {
        return refusal(StatusCode::BAD_REQUEST, "this is a WebSocket\n");
    };
    let (peer, upgraded) = (forwarded(request.headers(), peer).unwrap_or(peer), hyper::upgrade::on(&mut request));
    tokio::spawn(async move {
        if let Ok(upgraded) = upgraded.await {
            carry(upgraded, peer, &shared).await;
        }
        drop(seat);
    });
    response
}

/// Otherwise any site could have its visitors join a server that only they can reach.
fn is_own_page(headers: &HeaderMap) -> bool {
    let get = |name| headers.get(name).and_then(|value| value.to_str().ok());
    get(header::ORIGIN).is_none_or(|origin| origin.split_once("://").map(|(_, host)| host) == get(header::HOST))
}

/// The browser's address, as a proxy on this machine has added it. Anyone else could claim any address.
pub(super) fn forwarded(headers: &HeaderMap, peer: SocketAddr) -> Option<SocketAddr> {
    let list = headers.get_all("x-forwarded-for").iter().next_back().filter(|_| is_local(peer))?;
    Some(SocketAddr::new(list.to_str().ok()?.rsplit(',').next()?.trim().parse().ok()?, peer.port()))
}

async fn carry(upgraded: Upgraded, peer: SocketAddr, shared: &Shared) {
    let longest = Some(MAX_DATAGRAM_BYTES);
    let config = WebSocketConfig::default().max_message_size(longest).max_frame_size(longest);
    let config = config.read_buffer_size(4 << 10).write_buffer_size(0).max_write_buffer_size(64 << 10);
    let socket = WebSocketStream::from_raw_socket(TokioIo::new(upgraded), Role::Server, Some(config)).await;
    let ((mut sink, mut messages), (line, mut outgoing)) = (socket.split(), shared.lines.open(peer));
    let up = async {
        while let Ok(Some(Ok(message))) = timeout(SILENCE, messages.next()).await {
            if let Message::Binary(datagram) = message {
                line.deliver(&datagram);
            }
        }
    };
    let down = async {
        while let Some(datagram) = outgoing.recv().await
            && sink.send(Message::binary(datagram)).await.is_ok()
        {}
    };
    tokio::select! { () = up => {}, () = down => {} }
}
