use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Child, ChildStderr, Command, Output, Stdio};

use serde_json::Value;

/// A run of the game with no display, which is stopped if its test ends first.
pub struct Run {
    child: Option<Child>,
    log: Option<BufReader<ChildStderr>>,
    /// What has been read of it.
    logged: String,
}

impl Run {
    pub fn start(arguments: &[&str]) -> Self {
        Self::start_with(arguments, &[])
    }

    pub fn start_with(arguments: &[&str], variables: &[(&str, &str)]) -> Self {
        Self::spawn(Command::new(program()), arguments, variables)
    }

    /// Through a tool that becomes the game, as `nohup` does.
    pub fn start_through(tool: &str, arguments: &[&str]) -> Self {
        let mut command = Command::new(tool);
        command.arg(program()).stdin(Stdio::null());
        Self::spawn(command, arguments, &[])
    }

    fn spawn(mut command: Command, arguments: &[&str], variables: &[(&str, &str)]) -> Self {
        command.args(arguments).envs(variables.iter().copied()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self { child: Some(child), log: None, logged: String::new() }
    }

    /// Starts a server on a free loopback port, and returns its address too.
    pub fn server(arguments: &[&str]) -> (Self, String) {
        let mut run = Self::start(&[&["server", "--listen", "127.0.0.1:0"], arguments].concat());
        let address = run.wait_for("listening on ");
        (run, address)
    }

    /// Reads the log up to `text`, and returns the rest of that line.
    pub fn wait_for(&mut self, text: &str) -> String {
        loop {
            let mut line = String::new();
            assert!(self.log().read_line(&mut line).unwrap() > 0, "the log ended without `{text}`: {}", self.logged);
            self.logged += &line;
            if let Some((_, rest)) = line.trim_end().split_once(text) {
                return rest.to_owned();
            }
        }
    }

    /// Waits for its end.
    pub fn whole_log(&mut self) -> String {
        let mut log = self.logged.clone();
        self.log().read_to_string(&mut log).unwrap();
        log
    }

    fn log(&mut self) -> &mut BufReader<ChildStderr> {
        self.log.get_or_insert_with(|| BufReader::new(self.child.as_mut().unwrap().stderr.take().unwrap()))
    }

    pub fn id(&self) -> String {
        self.child.as_ref().unwrap().id().to_string()
    }

    pub fn signal(&self, name: &str) {
        assert!(Command::new("sh").args(["-c", "kill -s $0 $1", name, &self.id()]).status().unwrap().success());
    }

    pub fn is_running(&mut self) -> bool {
        self.child.as_mut().unwrap().try_wait().unwrap().is_none()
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

/// An example is the game itself.
fn program() -> PathBuf {
    option_env!("CARGO_BIN_EXE_capsules").map_or(std::env::current_exe().unwrap(), Into::into)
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
