use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStderr, Command, Output, Stdio};

use serde_json::Value;

/// A run of the game with no display, which is stopped if its test ends first.
pub struct Run {
    child: Option<Child>,
    log: Option<BufReader<ChildStderr>>,
}

impl Run {
    pub fn start(arguments: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_capsules"));
        command.args(arguments).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        Self { child: Some(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()), log: None }
    }

    /// Starts a server on a free loopback port, and returns its address too.
    pub fn server(arguments: &[&str]) -> (Self, String) {
        let mut run = Self::start(&[&["server", "--listen", "127.0.0.1:0"], arguments].concat());
        let address = run.wait_for("listening on ");
        (run, address)
    }

    /// Reads the log up to `text`, and returns the rest of that line.
    pub fn wait_for(&mut self, text: &str) -> String {
        let log = self.log.get_or_insert_with(|| BufReader::new(self.child.as_mut().unwrap().stderr.take().unwrap()));
        let rest = log.lines().find_map(|line| Some(line.unwrap().split_once(text)?.1.to_owned()));
        rest.unwrap_or_else(|| panic!("the log ended without `{text}`"))
    }

    pub fn output(mut self) -> Output {
        self.child.take().unwrap().wait_with_output().unwrap()
    }

    /// The report of a run that succeeds.
    #[track_caller]
    pub fn json(self) -> Value {
        let output = self.output();
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// The exit code and the only line of a run that fails.
    #[track_caller]
    pub fn failure(self) -> (i32, String) {
        let output = self.output();
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(output.stdout.is_empty() && log.lines().count() == 1, "{output:?}");
        (output.status.code().unwrap(), log.trim_end().to_owned())
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            _ = child.kill();
            _ = child.wait();
        }
    }
}

/// The names in a list of the report, sorted.
pub fn names(list: &Value) -> Vec<&str> {
    let mut names: Vec<_> = list.as_array().unwrap().iter().map(|entry| entry["name"].as_str().unwrap()).collect();
    names.sort_unstable();
    names
}
