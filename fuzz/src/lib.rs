//! Times a run, and each input, by the processor. libFuzzer goes by the wall clock, so on a busy or suspended machine
//! it would end early and take any input for a hang.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;
use std::{env, process, thread};

use cpu_time::ProcessTime;
use fuzz_subjects::Subject;
use signal_hook::consts::SIGUSR1;

/// An input that takes longer is a hang.
const PATIENCE: Duration = Duration::from_secs(10);

/// Counts each input as it starts and as it ends, so it is odd while one runs.
static INPUTS: AtomicU64 = AtomicU64::new(0);

/// Call it once, before the first input. The run ends after `FUZZ_SECONDS`, if that is set.
pub fn start(subject: &Subject) {
    subject.prepare();
    let budget = env::var("FUZZ_SECONDS").map_or(u64::MAX, |it| it.parse().expect("FUZZ_SECONDS is a whole number"));
    thread::spawn(move || watch(budget));
}

/// Tries one input.
pub fn run(subject: &Subject, input: &[u8]) {
    INPUTS.fetch_add(1, Ordering::Relaxed);
    (subject.run)(input);
    INPUTS.fetch_add(1, Ordering::Relaxed);
}

fn watch(budget: u64) {
    let (mut input, mut since, mut told) = (0, Duration::ZERO, 0);
    loop {
        thread::sleep(Duration::from_millis(250));
        let (now, current) = (ProcessTime::now().as_duration(), INPUTS.load(Ordering::Relaxed));
        if current != input || current.is_multiple_of(2) {
            (input, since) = (current, now);
        }
        if now.as_secs() > told {
            told = now.as_secs();
            eprintln!("processor_seconds: {told}");
        }
        // libFuzzer answers the first signal by saving the input, and the second by ending after it.
        if now - since > PATIENCE {
            eprintln!("hang: one input has taken {PATIENCE:?}");
            process::abort();
        } else if told >= budget {
            signal_hook::low_level::raise(SIGUSR1).expect("a process may signal itself");
        }
    }
}
