//! `--agones`: a server's life in a fleet. A thread talks to the sidecar, so that no tick waits for it.

mod sidecar;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use self::sidecar::{PORT_VARIABLE, Sidecar};
use crate::launch::system::signals;
use crate::{Error, Result};

/// The time between two rounds of requests: `PERIOD` once the server is ready, and `RETRY` until then.
const PERIOD: Duration = Duration::from_secs(2);
const RETRY: Duration = Duration::from_millis(250);

/// How long a shutdown is asked for, and how long a run with a time limit then waits to be terminated.
const TIME_TO_ASK: Duration = Duration::from_secs(5);
const TIME_TO_WAIT: Duration = Duration::from_secs(10);

/// What the sidecar has said.
#[derive(Clone, Default)]
pub(in crate::launch) struct FleetStatus {
    pub public: Option<String>,
    pub is_allocated: bool,
}

#[derive(Default)]
struct Shared {
    ticks: u64,
    fleet_status: FleetStatus,
}

/// The server's handle on the thread that reports to Agones.
pub(in crate::launch) struct Fleet {
    sidecar: Sidecar,
    shared: Arc<Mutex<Shared>>,
    /// Dropping it ends the thread.
    alive: mpsc::Sender<()>,
    thread: JoinHandle<()>,
}

impl Fleet {
    /// With `needs_address`, the server cannot check tokens without its public address, and is not ready until it has
    /// it.
    pub fn join(needs_address: bool) -> Result<Self> {
        let port = std::env::var_os(PORT_VARIABLE).map(|port| port.to_string_lossy().into_owned());
        let (sidecar, shared) = (Sidecar::at(port.as_deref())?, Arc::default());
        let mut reporter =
            Reporter { sidecar, shared: Arc::clone(&shared), needs_address, ticks: 0, is_ready: false, fault: None };
        let (alive, ended) = mpsc::channel();
        let thread = thread::Builder::new()
            .name("agones".to_owned())
            .spawn(move || while ended.recv_timeout(reporter.make_round()) == Err(RecvTimeoutError::Timeout) {})?;
        Ok(Self { sidecar, shared, alive, thread })
    }

    /// Tells the thread how many ticks have run, and returns what the sidecar last said.
    pub fn exchange(&self, ticks: u64) -> FleetStatus {
        let mut shared = locked(&self.shared);
        shared.ticks = ticks;
        shared.fleet_status.clone()
    }

    /// Asks to be shut down, and waits for the signal: Kubernetes may restart a container that exits by itself.
    pub fn shut_down(self, is_timed: bool) {
        drop(self.alive);
        // A `/ready` request that is under way must not arrive after the `/shutdown`.
        _ = self.thread.join();
        let start = Instant::now();
        while let Err(error) = self.sidecar.post("/shutdown") {
            if signals::has_come() || start.elapsed() > TIME_TO_ASK {
                return tracing::warn!("Agones cannot be asked for a shutdown: {error}");
            }
            thread::sleep(RETRY);
        }
        tracing::info!("asked Agones for a shutdown");
        let start = Instant::now();
        while !(signals::has_come() || is_timed && start.elapsed() > TIME_TO_WAIT) {
            thread::sleep(RETRY / 5);
        }
    }
}

/// The state of the thread that talks to the sidecar.
struct Reporter {
    sidecar: Sidecar,
    shared: Arc<Mutex<Shared>>,
    needs_address: bool,
    /// The server's tick count at the end of the last round.
    ticks: u64,
    /// Whether Agones has been told that the server is ready, or already treats it as ready.
    is_ready: bool,
    /// The last round's error, so that a lasting one is logged once.
    fault: Option<Error>,
}

impl Reporter {
    /// Makes one round of requests, and returns the time until the next.
    fn make_round(&mut self) -> Duration {
        let (is_ticking, has_address) = {
            let shared = locked(&self.shared);
            (shared.ticks != self.ticks, shared.fleet_status.public.is_some())
        };
        let health = if is_ticking { self.sidecar.post("/health") } else { Ok(()) };
        let can_play = is_ticking && (has_address || !self.needs_address);
        // `/ready` would hand a server that is in use to a second match, so it is sent only once the state is known.
        let ready =
            self.read_status().and_then(|()| if can_play && !self.is_ready { self.say_ready() } else { Ok(()) });
        self.ticks = locked(&self.shared).ticks;

        let fault = health.and(ready).err();
        match (&self.fault, &fault) {
            (None, Some(error)) => tracing::warn!("the Agones sidecar fails, and is tried again: {error}"),
            (Some(_), None) => tracing::info!("the Agones sidecar answers"),
            _ => {}
        }
        self.fault = fault;
        if self.is_ready { PERIOD } else { RETRY }
    }

    fn read_status(&mut self) -> Result<()> {
        let status = self.sidecar.status()?;
        self.is_ready |= status.is_past_starting();
        let (old, public) = (locked(&self.shared).fleet_status.clone(), status.public().map(|host| host.identity()));
        let fleet_status =
            FleetStatus { public: public.or(old.public.clone()), is_allocated: status.state == "Allocated" };
        if let Some(public) = fleet_status.public.as_ref().filter(|_| fleet_status.public != old.public) {
            tracing::info!("the public address is {public}");
        }
        if fleet_status.is_allocated && !old.is_allocated {
            tracing::info!("allocated by Agones");
        }
        locked(&self.shared).fleet_status = fleet_status;
        Ok(())
    }

    fn say_ready(&mut self) -> Result<()> {
        self.sidecar.post("/ready")?;
        tracing::info!("told Agones that the server is ready");
        self.is_ready = true;
        Ok(())
    }
}

fn locked(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::launch::native::address::ANY_LOOPBACK_PORT;
    use crate::launch::native::http::serve_page;

    #[test]
    fn health_is_reported_only_while_ticks_advance() {
        // It refuses every `POST`, so the fault of a round shows whether there was one.
        let page = serve_page(ANY_LOOPBACK_PORT, "/gameserver", "application/json", || "{}".to_owned()).unwrap();
        let (sidecar, shared) = (Sidecar::at(Some(&page.port().to_string())).unwrap(), Arc::default());
        let mut reporter = Reporter { sidecar, shared, needs_address: false, ticks: 0, is_ready: true, fault: None };
        let reported = [0, 1, 1, 1, 5].map(|ticks| {
            locked(&reporter.shared).ticks = ticks;
            reporter.make_round();
            reporter.fault.as_ref().is_some_and(|fault| fault.to_string().contains("/health"))
        });
        assert_eq!(reported, [false, true, false, false, true]);
    }
}
