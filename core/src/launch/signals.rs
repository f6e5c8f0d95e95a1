//! SIGINT and SIGTERM, which end a run as its time limit would.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::Result;

static HAS_COME: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub(super) fn listen() -> Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&HAS_COME))?;
    }
    #[cfg(unix)]
    obey_the_second()?;
    Ok(())
}

pub(super) fn has_come() -> bool {
    HAS_COME.load(Ordering::Relaxed)
}

/// So that a game which hangs can still be stopped. Tools that signal both a process and its group count once.
#[cfg(unix)]
fn obey_the_second() -> Result<()> {
    const SAME_BREATH: std::time::Duration = std::time::Duration::from_secs(1);
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::Builder::new().name("signals".to_owned()).spawn(move || {
        let mut first = None;
        for signal in &mut signals {
            if first.get_or_insert_with(std::time::Instant::now).elapsed() > SAME_BREATH {
                _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        }
    })?;
    Ok(())
}
