//! Runs one libFuzzer program, and reads its log.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// A run goes on after a fault, but by this many it is probably finding one again and again.
const MOST_FAULTS: usize = 8;

pub struct Target {
    pub program: PathBuf,
    /// Holds the corpus, which grows from run to run, the faults and the log.
    pub work: PathBuf,
    pub kept: PathBuf,
}

#[derive(Debug, Default, PartialEq)]
pub struct Tally {
    pub runs: u64,
    /// Of processor time.
    pub seconds: u64,
    pub edges: u64,
    /// The files of the inputs that failed.
    pub faults: Vec<PathBuf>,
}

impl Target {
    pub fn fuzz(&self, seconds: u64) -> Result<Tally> {
        for folder in [&self.work.join("corpus"), &self.work.join("faults"), &self.kept] {
            fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        }
        let mut tally = Tally::default();
        while tally.seconds < seconds && tally.faults.len() < MOST_FAULTS {
            let mut command = self.command();
            command.env("FUZZ_PREPARE", &self.work).env("FUZZ_SECONDS", (seconds - tally.seconds).to_string());
            command.args(["-dict=dictionary", "-print_final_stats=1", "corpus", "seeds"]).arg(&self.kept);
            let (has_passed, log) = self.run(&mut command)?;
            let Tally { runs, seconds, edges, faults } = self.read(&log);
            ensure!(has_passed || !faults.is_empty(), "a fuzzer failed; see {}", self.log().display());
            (tally.runs, tally.seconds, tally.edges) = (tally.runs + runs, tally.seconds + seconds, edges);
            let is_repeat = faults.iter().all(|fault| tally.faults.contains(fault));
            if is_repeat {
                break;
            }
            tally.faults.extend(faults);
        }
        Ok(tally)
    }

    /// The program, with libFuzzer's clocks off: it times each input itself, by the processor.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.current_dir(&self.work).args(["-timeout=0", "-report_slow_units=1000000", "-reload=0"]);
        command.args(["-max_len=8192", "-rss_limit_mb=2048", "-artifact_prefix=faults/"]);
        command
    }

    /// Whether it exited with 0, and its log.
    pub fn run(&self, command: &mut Command) -> Result<(bool, String)> {
        let status = command.stderr(File::create(self.log())?).status();
        let status = status.with_context(|| format!("cannot start {}", self.program.display()))?;
        Ok((status.success(), String::from_utf8_lossy(&fs::read(self.log())?).into_owned()))
    }

    pub fn log(&self) -> PathBuf {
        self.work.join("log")
    }

    fn read(&self, log: &str) -> Tally {
        let last_word_after = |label| log.rsplit_once(label).and_then(|(_, rest)| rest.split_whitespace().next());
        let number = |label| last_word_after(label).and_then(|word| word.parse().ok()).unwrap_or(0);
        Tally {
            runs: number("stat::number_of_executed_units:"),
            seconds: number("processor_seconds:"),
            edges: number(" cov:"),
            faults: last_word_after("Test unit written to").map(|file| self.work.join(file)).into_iter().collect(),
        }
    }
}

#[test]
fn the_last_figures_of_a_log_count() {
    let log = "#9\tINITED cov: 10 ft: 11\nprocessor_seconds: 1\n#70\tNEW    cov: 25 ft: 40\nprocessor_seconds: 2\n\
        artifact_prefix='faults/'; Test unit written to faults/crash-0a\nstat::number_of_executed_units: 81\n";
    let target = Target { program: PathBuf::new(), work: "work".into(), kept: PathBuf::new() };
    assert_eq!(
        target.read(log),
        Tally { runs: 81, seconds: 2, edges: 25, faults: vec!["work/faults/crash-0a".into()] }
    );
}
