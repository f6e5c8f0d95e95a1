//! Just enough of an HTTP server for a monitor to fetch one page.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use super::address::cannot_listen;
use crate::Result;

const MAX_REQUEST_BYTES: usize = 8 << 10;
const TIME_TO_ASK: Duration = Duration::from_secs(2);

/// Each thread answers one connection at a time. There are several, so that a slow client does not hold up the rest.
const THREADS: usize = 4;

/// Answers `GET path` with `page`, until the process ends. Returns the bound address, since the given port may be 0.
pub(in crate::launch) fn serve_page(
    address: SocketAddr,
    path: &'static str,
    content_type: &'static str,
    page: impl Fn() -> String + Send + Sync + 'static,
) -> Result<SocketAddr> {
    let shared = Arc::new((TcpListener::bind(address).map_err(|error| cannot_listen(address, &error))?, page));
    for _ in 0..THREADS {
        let shared = Arc::clone(&shared);
        thread::Builder::new().name("http".to_owned()).spawn(move || {
            for stream in shared.0.incoming() {
                match stream {
                    Ok(stream) => _ = answer(stream, path, content_type, &shared.1),
                    // The process is probably out of file handles, so trying again at once would not help.
                    Err(_) => thread::sleep(Duration::from_millis(100)),
                }
            }
        })?;
    }
    Ok(shared.0.local_addr()?)
}

fn answer(mut stream: TcpStream, path: &str, content_type: &str, page: impl Fn() -> String) -> io::Result<()> {
    let request = read_request(&mut stream)?;
    let mut words = request.as_deref().unwrap_or_default().split([' ', '?']);
    let (status, body) = match (words.next(), words.next()) {
        _ if request.is_none() => ("431 Request Header Fields Too Large", "the limit is 8 KiB\n".to_owned()),
        (Some("GET"), Some(asked)) if asked == path => ("200 OK", page()),
        (Some("GET"), _) => ("404 Not Found", format!("there is only {path}\n")),
        _ => ("400 Bad Request", format!("there is only GET {path}\n")),
    };
    let headers = format!("Content-Type: {content_type}\r\nContent-Length: {}\r\nConnection: close", body.len());
    stream.set_write_timeout(Some(TIME_TO_ASK))?;
    stream.write_all(format!("HTTP/1.1 {status}\r\n{headers}\r\n\r\n{body}").as_bytes())
}

/// Reads up to the empty line, since closing with bytes unread could cost the client its answer. Returns `None` if the
/// request is too long.
fn read_request(stream: &mut TcpStream) -> io::Result<Option<String>> {
    let (start, mut buffer, mut len) = (Instant::now(), [0; MAX_REQUEST_BYTES], 0);
    while !buffer[..len].ends_with(b"\r\n\r\n") && !buffer[..len].ends_with(b"\n\n") {
        if len == MAX_REQUEST_BYTES {
            return Ok(None);
        }
        // A timeout of zero is an error, which ends a request that has used up its time.
        stream.set_read_timeout(Some(TIME_TO_ASK.saturating_sub(start.elapsed())))?;
        match stream.read(&mut buffer[len..])? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            more => len += more,
        }
    }
    Ok(Some(String::from_utf8_lossy(&buffer[..len]).into_owned()))
}

#[test]
fn a_request_of_over_8_kib_is_refused() {
    let answer_to = |end: &str| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        write!(client, "GET /page {end:>0$}", MAX_REQUEST_BYTES - "GET /page ".len()).unwrap();
        let stream = listener.accept().unwrap().0;
        crate::memory::within_mib(1, || answer(stream, "/page", "text/plain", String::new)).unwrap();
        io::read_to_string(client).unwrap()
    };
    assert!(answer_to("\r\n\r\n").starts_with("HTTP/1.1 200"));
    let refusal = answer_to("and more to come");
    assert!(refusal.starts_with("HTTP/1.1 431") && refusal.ends_with("the limit is 8 KiB\n"), "{refusal}");
}
