//! Reads a server's metrics as Prometheus would.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::net::TcpStream;

use crate::process::Run;

pub struct Monitor(pub String);

impl Monitor {
    /// Starts a server on loopback with metrics, and returns its address too.
    pub fn server(arguments: &[&str]) -> (Run, String, Self) {
        let mut run =
            Run::start(&[&["server", "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0"], arguments].concat());
        let monitor = Self(run.wait_for("metrics on http://").replace("/metrics", ""));
        let address = run.wait_for("listening on ");
        (run, address, monitor)
    }

    pub fn ask(&self, request: &str) -> String {
        let (mut stream, mut answer) = (TcpStream::connect(&self.0).unwrap(), String::new());
        write!(stream, "{request} HTTP/1.1\r\nHost: game\r\n\r\n").unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }

    /// By name, less `graftwork_`.
    pub fn read(&self) -> HashMap<String, f64> {
        let answer = self.ask("GET /metrics");
        let samples = answer.split_once("\r\n\r\n").unwrap().1.lines().filter(|line| !line.starts_with('#'));
        let pairs = samples.map(|line| line.trim_start_matches("graftwork_").split_once(' ').unwrap());
        pairs.map(|(name, value)| (name.to_owned(), value.parse().unwrap())).collect()
    }

    /// The first reading in which `name` is at least `value`.
    pub fn wait_for(&self, name: &str, value: f64) -> HashMap<String, f64> {
        let mut readings = (0..3000).map(|_| {
            std::thread::sleep(std::time::Duration::from_millis(20));
            self.read()
        });
        readings.find(|reading| reading[name] >= value).unwrap_or_else(|| panic!("{name} stays below {value}"))
    }
}
