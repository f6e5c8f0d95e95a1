//! What `--metrics` serves, in Prometheus's text format.

use std::fmt::{self, Display};
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crate::Result;
use crate::net::{Census, serve_page};

/// The upper bounds of the ticks' histogram, in seconds.
const BOUNDS: [f64; 15] =
    [0.0005, 0.001, 0.002, 0.003, 0.004, 0.005, 0.006, 0.007, 0.008, 0.01, 0.0125, 0.016, 0.033, 0.1, f64::INFINITY];

#[derive(Clone, Default)]
pub(super) struct Readings {
    pub census: Census,
    /// Given up after stalls.
    pub skipped: Duration,
    /// How many ticks have taken at most each bound.
    ticks: [u64; BOUNDS.len()],
    busy: Duration,
}

pub(super) struct Metrics(Arc<Mutex<Readings>>);

impl Metrics {
    pub fn serve(address: SocketAddr) -> Result<Self> {
        let readings = Arc::<Mutex<Readings>>::default();
        let shared = Arc::clone(&readings);
        let address = serve_page(address, "/metrics", "text/plain; version=0.0.4", move || {
            // A copy, so that the game never waits for the text.
            let readings = shared.lock().unwrap_or_else(PoisonError::into_inner).clone();
            readings.to_string()
        })?;
        tracing::info!("metrics on http://{address}/metrics");
        Ok(Self(readings))
    }

    pub fn update(&self, change: impl FnOnce(&mut Readings)) {
        change(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner));
    }
}

impl Readings {
    pub fn add_tick(&mut self, length: Duration) {
        self.busy += length;
        for (count, bound) in self.ticks.iter_mut().zip(BOUNDS) {
            *count += u64::from(length.as_secs_f64() <= bound);
        }
    }
}

impl Display for Readings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Census { ticks, players, connections, half_open, entities, joins, refusals, stats } = self.census;
        let rows: [(&str, &dyn Display, &str); _] = [
            ("players", &players, "Clients that play."),
            ("connections", &connections, "Players, and clients that are joining or being sent away."),
            ("handshakes", &half_open, "Connections that are half open."),
            ("entities", &entities, "Entities in the server's world."),
            ("ticks_total", &ticks, "Ticks that have run."),
            ("skipped_seconds_total", &self.skipped.as_secs_f64(), "Time that was not caught up after stalls."),
            ("joins_total", &joins, "Clients that have started to play."),
            ("refusals_total", &refusals, "Requests and clients that were refused."),
            ("sent_bytes_total", &stats.bytes_sent, "UDP payloads sent."),
            ("received_bytes_total", &stats.bytes_received, "UDP payloads received."),
            ("dropped_datagrams_total", &stats.dropped_datagrams, "Damaged, repeated, unasked for or in a flood."),
            ("dropped_inputs_total", &stats.dropped_inputs, "Inputs out of range or too far ahead."),
            ("dropped_messages_total", &stats.dropped_messages, "RPCs and tagged entities that were not taken."),
            ("missed_inputs_total", &stats.missed_inputs, "Ticks for which a player's input had not arrived."),
        ];
        rows.into_iter().try_for_each(|(name, value, help)| row(f, &format!("graftwork_{name}"), value, help))?;

        const NAME: &str = "graftwork_tick_seconds";
        writeln!(f, "# HELP {NAME} All work for one tick, the sockets' included.\n# TYPE {NAME} histogram")?;
        for (count, bound) in self.ticks.iter().zip(BOUNDS) {
            writeln!(f, "{NAME}_bucket{{le=\"{}\"}} {count}", bound.to_string().replace("inf", "+Inf"))?;
        }
        writeln!(f, "{NAME}_sum {}\n{NAME}_count {}", self.busy.as_secs_f64(), self.ticks[BOUNDS.len() - 1])?;

        cpu_seconds().iter().try_for_each(|it| row(f, "process_cpu_seconds_total", it, "User and system time."))?;
        resident_bytes().iter().try_for_each(|it| row(f, "process_resident_memory_bytes", it, "Resident memory."))
    }
}

fn row(f: &mut fmt::Formatter<'_>, name: &str, value: &dyn Display, help: &str) -> fmt::Result {
    let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
    writeln!(f, "# HELP {name} {help}\n# TYPE {name} {kind}\n{name} {value}")
}

/// Only Linux tells this and the next. It counts in hundredths, whatever its own clock does.
fn cpu_seconds() -> Option<f64> {
    let stat = std::fs::read_to_string("/proc/self/stat").ok()?;
    let times = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    Some(times.map(|time| time.parse::<f64>().ok()).sum::<Option<f64>>()? / 100.0)
}

fn resident_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bucket_counts_every_tick_up_to_its_bound() {
        let mut readings = Readings::default();
        [1, 8, 9, 2000].into_iter().for_each(|ms| readings.add_tick(Duration::from_millis(ms)));
        let page = readings.to_string();
        for end in ["0.0005\"} 0", "0.007\"} 1", "0.008\"} 2", "0.1\"} 3", "+Inf\"} 4", "_sum 2.018", "_count 4"] {
            assert!(page.lines().any(|line| line.ends_with(end)), "{end} in {page}");
        }
    }
}
