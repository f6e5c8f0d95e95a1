//! SIGINT, SIGTERM and SIGHUP, which end a run as its time limit would.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::Result;

static HAS_COME: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub(in crate::launch) fn listen() -> Result<()> {
    let signals = Vec::from_iter([SIGINT, SIGTERM].into_iter().chain(hangup()));
    for &signal in &signals {
        signal_hook::flag::register(signal, Arc::clone(&HAS_COME))?;
    }
    #[cfg(unix)]
    die_on_second_signal(&signals)?;
    Ok(())
}

pub(in crate::launch) fn has_come() -> bool {
    HAS_COME.load(Ordering::Relaxed)
}

/// SIGHUP, unless the process was started to ignore it, as by `nohup`.
#[cfg(target_os = "linux")]
fn hangup() -> Option<c_int> {
    use signal_hook::consts::SIGHUP;
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let ignored =
        status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok())?;
    (ignored & 1 << (SIGHUP - 1) == 0).then_some(SIGHUP)
}

/// Outside Linux only `unsafe` code can ask whether SIGHUP is ignored, and a handler would undo `nohup`.
#[cfg(not(target_os = "linux"))]
fn hangup() -> Option<c_int> {
    None
}

/// Lets a second signal kill the process, so that a game which hangs can still be stopped. Signals within a second of
/// the first do not count, since some tools signal both a process and its group.
#[cfg(unix)]
fn die_on_second_signal(signals: &[c_int]) -> Result<()> {
    const REPEAT_WINDOW: std::time::Duration = std::time::Duration::from_secs(1);
    let mut signals = signal_hook::iterator::Signals::new(signals)?;
    std::thread::Builder::new().name("signals".to_owned()).spawn(move || {
        let mut first = None;
        for signal in &mut signals {
            if first.get_or_insert_with(std::time::Instant::now).elapsed() > REPEAT_WINDOW {
                _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        }
    })?;
    Ok(())
}
