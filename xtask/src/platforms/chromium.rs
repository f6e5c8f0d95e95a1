//! A headless Chromium, driven through WebDriver.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::window::display::{PATIENCE, Process};

pub const PACKAGES: &str = "chromium chromium-driver";

/// A name for this machine at which a page is not secure, as it is not for a friend on the local network.
pub const INSECURE_HOST: &str = "friend.test";

const FLAGS: &str = "--headless --use-angle=swiftshader --enable-unsafe-swiftshader --no-proxy-server --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync --disable-dev-shm-usage";

pub struct Chromium {
    session: String,
    /// All that its pages have logged.
    console: String,
    _driver: Process,
}

impl Chromium {
    pub fn start() -> Result<Self> {
        let mut driver = Process::start(Command::new("chromedriver").arg("--port=0"))?;
        let mut lines =
            BufReader::new(driver.0.stdout.take().context("it has no output")?).lines().map_while(Result::ok);
        let port = lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', "")));
        let url = format!("http://127.0.0.1:{}/session", port.context("chromedriver has not started")?);
        std::thread::spawn(move || lines.count());
        let hosts = format!("--host-resolver-rules=MAP {INSECURE_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        // Chromium's sandbox refuses root.
        let is_root = Command::new("id").arg("-u").output()?.stdout == b"0\n";
        let flags = Vec::from_iter(FLAGS.split(' ').chain([&*hosts]).chain(is_root.then_some("--no-sandbox")));
        let screen = json!({ "deviceMetrics": { "width": 1280, "height": 720, "mobile": false, "touch": false } });
        let wishes = json!({
            "goog:chromeOptions": { "args": flags, "mobileEmulation": screen },
            "goog:loggingPrefs": { "browser": "ALL" },
        });
        let opened =
            answer(minreq::post(&url).with_body(json!({ "capabilities": { "alwaysMatch": wishes } }).to_string()))?;
        let session = format!("{url}/{}", opened["sessionId"].as_str().context("there is no session")?);
        Ok(Self { session, console: String::new(), _driver: driver })
    }

    fn post(&self, path: &str, body: Value) -> Result<Value> {
        answer(minreq::post(format!("{}/{path}", self.session)).with_body(body.to_string()))
    }

    pub fn open(&mut self, link: &str) -> Result<()> {
        eprintln!("Chromium opens {link}");
        self.console()?;
        self.console.clear();
        self.post("url", json!({ "url": link })).map(drop)
    }

    /// What the present page has logged. It is an error if that has an error, or a complaint of WebGL's.
    pub fn console(&mut self) -> Result<&str> {
        for entry in self.post("se/log", json!({ "type": "browser" }))?.as_array().into_iter().flatten() {
            let message = entry["message"].as_str().unwrap_or_default();
            eprintln!("console: {message}");
            let is_fault = ["ERROR ", "error: ", "INVALID_", "Missed function"].iter().any(|it| message.contains(it));
            ensure!(entry["level"] != "SEVERE" && !is_fault, "the page has failed: {message}");
            self.console.extend([message, "\n"]);
        }
        Ok(&self.console)
    }

    /// Asks `found` until it has something.
    pub fn wait_for<T>(&mut self, what: &str, mut found: impl FnMut(&mut Self) -> Result<Option<T>>) -> Result<T> {
        let start = Instant::now();
        loop {
            self.console()?;
            if let Some(it) = found(self)? {
                return Ok(it);
            }
            ensure!(start.elapsed() < 2 * PATIENCE, "waited in vain for {what}");
            std::thread::sleep(Duration::from_millis(200));
        }
    }

    /// Waits for the report with which the game ends.
    pub fn report(&mut self) -> Result<Value> {
        let script = json!({ "script": "return document.body.dataset.report", "args": [] });
        let text = |it: &mut Self| Ok(it.post("execute/sync", script.clone())?.as_str().map(str::to_owned));
        Ok(serde_json::from_str(&self.wait_for("the report", text)?)?)
    }

    pub fn hold(&self, key: char, seconds: u64) -> Result<()> {
        let [down, up] = ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key }));
        let actions = json!([down, { "type": "pause", "duration": 1000 * seconds }, up]);
        self.post("actions", json!({ "actions": [{ "type": "key", "id": "keys", "actions": actions }] })).map(drop)
    }

    pub fn screenshot(&self, path: &Path) -> Result<()> {
        let picture = answer(minreq::get(format!("{}/screenshot", self.session)))?;
        Ok(std::fs::write(path, BASE64_STANDARD.decode(picture.as_str().context("there is no picture")?)?)?)
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        _ = answer(minreq::delete(&self.session));
    }
}

fn answer(request: minreq::Request) -> Result<Value> {
    let response = request.with_timeout(2 * PATIENCE.as_secs()).send().context("chromedriver does not answer")?;
    let value = serde_json::from_slice::<Value>(response.as_bytes())?["value"].take();
    ensure!(response.status_code == 200, "chromedriver says: {}", value["message"]);
    Ok(value)
}
