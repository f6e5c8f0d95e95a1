//! What `--metrics` serves to Prometheus.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

use crate::Result;
use crate::launch::native::http::serve_page;
use crate::net::Census;

/// The upper bounds of the ticks' histogram, in seconds.
const BOUNDS: [f64; 14] =
    [0.0005, 0.001, 0.002, 0.003, 0.004, 0.005, 0.006, 0.007, 0.008, 0.01, 0.0125, 0.016, 0.033, 0.1];

pub(in crate::launch) struct Readings {
    pub census: Census,
    /// The time that was not caught up after stalls.
    pub skipped: Duration,
    tick_seconds: Histogram,
}

pub(in crate::launch) struct Metrics(Arc<Mutex<Readings>>);

impl Metrics {
    pub fn serve(address: SocketAddr) -> Result<Self> {
        let readings = Arc::<Mutex<Readings>>::default();
        let shared = Arc::clone(&readings);
        let page = move || shared.lock().unwrap_or_else(PoisonError::into_inner).page();
        let address =
            serve_page(address, "/metrics", "application/openmetrics-text; version=1.0.0; charset=utf-8", page)?;
        tracing::info!("metrics on http://{address}/metrics");
        Ok(Self(readings))
    }

    pub fn update(&self, change: impl FnOnce(&mut Readings)) {
        change(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner));
    }
}

impl Default for Readings {
    fn default() -> Self {
        Self { census: Census::default(), skipped: Duration::ZERO, tick_seconds: Histogram::new(BOUNDS) }
    }
}

impl Readings {
    pub fn add_tick(&mut self, length: Duration) {
        self.tick_seconds.observe(length.as_secs_f64());
    }

    fn page(&self) -> String {
        let Census { ticks, players, connections, half_open, entities, joins, refusals, stats } = self.census;
        let mut all = Registry::default();
        if let Some((seconds, bytes)) = cpu_seconds().zip(resident_bytes()) {
            all.register("process_cpu_seconds", "User and system time", ConstCounter::new(seconds));
            all.register("process_resident_memory_bytes", "Resident memory", ConstGauge::new(bytes));
        }
        let ours = all.sub_registry_with_prefix("graftwork");
        for (name, value, help) in [
            ("players", players, "Clients that play"),
            ("connections", connections, "Players, and clients that are joining or being sent away"),
            ("handshakes", half_open, "Connections that are half open"),
            ("entities", entities, "Entities in the server's world"),
        ] {
            ours.register(name, help, ConstGauge::new(value));
        }
        for (name, value, help) in [
            ("ticks", ticks, "Ticks that have run"),
            ("joins", joins, "Clients that have started to play"),
            ("refusals", refusals, "Requests and clients that were refused"),
            ("sent_bytes", stats.bytes_sent, "UDP payloads sent"),
            ("received_bytes", stats.bytes_received, "UDP payloads received"),
            ("dropped_datagrams", stats.dropped_datagrams, "Damaged, repeated, unasked for or in a flood"),
            ("dropped_inputs", stats.dropped_inputs, "Inputs out of range or too far ahead"),
            ("dropped_messages", stats.dropped_messages, "RPCs and tagged entities that were not taken"),
            ("missed_inputs", stats.missed_inputs, "Ticks for which a player's input had not arrived"),
        ] {
            ours.register(name, help, ConstCounter::new(value));
        }
        let skipped = ConstCounter::new(self.skipped.as_secs_f64());
        ours.register("skipped_seconds", "Time that was not caught up after stalls", skipped);
        ours.register("tick_seconds", "All work for one tick, the sockets' included", self.tick_seconds.clone());
        let mut page = String::new();
        text::encode(&mut page, &all).expect("a string takes any text");
        page
    }
}

/// Reads the process's CPU time, on Linux only. `/proc` counts in hundredths of a second, whatever the kernel's tick.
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
        let page = readings.page();
        for end in ["0.0005\"} 0", "0.007\"} 1", "0.008\"} 2", "0.1\"} 3", "+Inf\"} 4", "_sum 2.018", "_count 4"] {
            assert!(page.lines().any(|line| line.ends_with(end)), "{end} in {page}");
        }
    }
}
