//! `--agones`: a server's life in a fleet. A thread talks to the sidecar, so that no tick waits for it.

mod sidecar;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use self::sidecar::{PORT_VARIABLE, Sidecar};
use super::signals;
use crate::{Error, Result};

/// Between two rounds of requests, once the server is ready and until then.
const PERIOD: Duration = Duration::from_secs(2);
const RETRY: Duration = Duration::from_millis(250);

/// How long a shutdown is asked for, and how long a run with a time limit then waits to be terminated.
const TIME_TO_ASK: Duration = Duration::from_secs(5);
const TIME_TO_WAIT: Duration = Duration::from_secs(10);

/// What the sidecar has said.
#[derive(Clone, Default)]
pub(super) struct News {
    pub public: Option<String>,
    pub is_allocated: bool,
}

#[derive(Default)]
struct Shared {
    ticks: u64,
    news: News,
}

pub(super) struct Fleet {
    sidecar: Sidecar,
    shared: Arc<Mutex<Shared>>,
    /// Dropping it ends the thread.
    alive: mpsc::Sender<()>,
    thread: JoinHandle<()>,
}

impl Fleet {
    /// A server that `needs_address` can let nobody in without it, and so is not ready before.
    pub fn join(needs_address: bool) -> Result<Self> {
        let port = std::env::var_os(PORT_VARIABLE).map(|port| port.to_string_lossy().into_owned());
        let (sidecar, shared) = (Sidecar::at(port.as_deref())?, Arc::default());
        let (ticks, readiness, fault) = (0, Readiness::Unsaid, None);
        let mut envoy = Envoy { sidecar, shared: Arc::clone(&shared), needs_address, ticks, readiness, fault };
        let (alive, ended) = mpsc::channel();
        let thread = thread::Builder::new()
            .name("agones".to_owned())
            .spawn(move || while ended.recv_timeout(envoy.make_round()) == Err(RecvTimeoutError::Timeout) {})?;
        Ok(Self { sidecar, shared, alive, thread })
    }

    /// Tells how many ticks have run.
    pub fn exchange(&self, ticks: u64) -> News {
        let mut shared = locked(&self.shared);
        shared.ticks = ticks;
        shared.news.clone()
    }

    /// Asks to be shut down, and waits for the signal: Kubernetes may restart a container that exits by itself.
    pub fn shut_down(self, is_timed: bool) {
        drop(self.alive);
        // A `/ready` that is under way must not come after.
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

#[derive(Clone, Copy, PartialEq)]
enum Readiness {
    Unsaid,
    /// The request failed, but may have been carried out.
    Tried,
    Said,
}

/// The thread's side.
struct Envoy {
    sidecar: Sidecar,
    shared: Arc<Mutex<Shared>>,
    needs_address: bool,
    /// At the end of the last round.
    ticks: u64,
    readiness: Readiness,
    /// The last round's.
    fault: Option<Error>,
}

impl Envoy {
    /// Returns the time until the next.
    fn make_round(&mut self) -> Duration {
        let (is_ticking, has_address) = {
            let shared = locked(&self.shared);
            (shared.ticks != self.ticks, shared.news.public.is_some())
        };
        let health = if is_ticking { self.sidecar.post("/health") } else { Ok(()) };
        let status = self.read_status();
        let ready = if is_ticking && (has_address || !self.needs_address) { self.say_ready() } else { Ok(()) };
        self.ticks = locked(&self.shared).ticks;

        let fault = health.and(status).and(ready).err();
        match (&self.fault, &fault) {
            (None, Some(error)) => tracing::warn!("the Agones sidecar fails, and is tried again: {error}"),
            (Some(_), None) => tracing::info!("the Agones sidecar answers"),
            _ => {}
        }
        self.fault = fault;
        if self.readiness == Readiness::Said { PERIOD } else { RETRY }
    }

    fn read_status(&self) -> Result<()> {
        let status = self.sidecar.status()?;
        let (old, public) = (locked(&self.shared).news.clone(), status.public().map(|host| host.identity()));
        let news = News { public: public.or(old.public.clone()), is_allocated: status.state == "Allocated" };
        if let Some(public) = news.public.as_ref().filter(|_| news.public != old.public) {
            tracing::info!("the public address is {public}");
        }
        if news.is_allocated && !old.is_allocated {
            tracing::info!("allocated by Agones");
        }
        locked(&self.shared).news = news;
        Ok(())
    }

    fn say_ready(&mut self) -> Result<()> {
        // Said again, it would hand a server that is in use to a second match.
        let was_heard = self.readiness == Readiness::Tried && locked(&self.shared).news.is_allocated;
        if self.readiness != Readiness::Said && !was_heard {
            self.readiness = Readiness::Tried;
            self.sidecar.post("/ready")?;
            tracing::info!("told Agones that the server is ready");
        }
        self.readiness = Readiness::Said;
        Ok(())
    }
}

fn locked(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::launch::address::ANY_LOOPBACK_PORT;
    use crate::net::serve_page;

    #[test]
    fn health_is_reported_only_while_ticks_advance() {
        // It refuses every `POST`, so the fault of a round shows whether there was one.
        let page = serve_page(ANY_LOOPBACK_PORT, "/gameserver", "application/json", || "{}".to_owned()).unwrap();
        let (sidecar, shared) = (Sidecar::at(Some(&page.port().to_string())).unwrap(), Arc::default());
        let mut envoy =
            Envoy { sidecar, shared, needs_address: false, ticks: 0, readiness: Readiness::Said, fault: None };
        let reported = [0, 1, 1, 1, 5].map(|ticks| {
            locked(&envoy.shared).ticks = ticks;
            envoy.make_round();
            envoy.fault.as_ref().is_some_and(|fault| fault.to_string().contains("/health"))
        });
        assert_eq!(reported, [false, true, false, false, true]);
    }
}
