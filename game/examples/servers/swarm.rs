//! A server under a swarm of bots, each process on a core of its own.

use std::collections::HashMap;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::process::Run;
use crate::scrape::Monitor;

pub struct Load {
    pub seconds: f64,
    /// How much each metric has grown while all played, and what it was then.
    pub growth: HashMap<String, f64>,
    pub last: HashMap<String, f64>,
    pub is_pinned: bool,
    /// The players with any points at the end.
    pub scorers: usize,
}

/// With no clients, it measures an empty server.
pub fn measure(clients: usize, length: Duration, pins: bool) -> Load {
    let (server, address, monitor) = Monitor::server(&["--json"]);
    let mut swarm =
        (clients > 0).then(|| Run::start(&["swarm", &address, "--clients", &clients.to_string(), "--json"]));
    let is_pinned = pins && [&server].into_iter().chain(&swarm).zip(["0", "1"]).all(|(run, core)| pin(run, core));
    swarm.iter_mut().for_each(|swarm| _ = swarm.wait_for("the swarm plays"));
    monitor.wait_for("ticks_total", 1.0);
    let (first, start) = (monitor.wait_for("players", clients as f64), Instant::now());
    std::thread::sleep(length);
    let (last, seconds) = (monitor.read(), start.elapsed().as_secs_f64());

    server.signal("TERM");
    // A swarm fails if any of its bots has lost its connection.
    swarm.map(Run::json);
    let report = server.json();
    let scorers = report["players"].as_array().unwrap().iter().filter(|it| it["score"].as_i64() > Some(0)).count();
    let growth = last.iter().map(|(name, value)| (name.clone(), value - first[name])).collect();
    Load { seconds, growth, last, is_pinned, scorers }
}

fn pin(run: &Run, core: &str) -> bool {
    let taskset = Command::new("taskset").args(["--all-tasks", "--cpu-list", "--pid", core, &run.id()]).output();
    taskset.is_ok_and(|output| output.status.success())
}
