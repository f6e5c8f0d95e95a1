//! The one way to the page's script, `graftwork.js` among the templates, whose `services` answer by name.

#![allow(unsafe_code)]

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    /// Reads both spans, and keeps the answer. Returns its length, or -1 for none.
    fn graftwork_ask(service: *const u8, service_length: usize, argument: *const u8, argument_length: usize) -> isize;
    /// Writes at most `length` bytes of the answer.
    fn graftwork_answer(room: *mut u8, length: usize);
    /// Milliseconds since the page was opened.
    pub safe fn graftwork_now() -> f64;
}

pub fn ask(service: &str, argument: impl AsRef<[u8]>) -> Option<Vec<u8>> {
    let argument = argument.as_ref();
    // SAFETY: Each pointer comes with the length of its slice, and no service calls back into the program.
    let length = unsafe { graftwork_ask(service.as_ptr(), service.len(), argument.as_ptr(), argument.len()) };
    let mut answer = vec![0; usize::try_from(length).ok()?];
    // SAFETY: The vector has that length.
    unsafe { graftwork_answer(answer.as_mut_ptr(), answer.len()) };
    Some(answer)
}

/// For a service that answers in JSON.
pub fn ask_for<T: serde::de::DeserializeOwned>(service: &str, argument: impl AsRef<[u8]>) -> Option<T> {
    serde_json::from_slice(&ask(service, argument)?).ok()
}

/// For a service that answers yes or no.
pub fn is(service: &str) -> bool {
    ask(service, []).is_some()
}

/// Has the page say why the game is over.
pub fn end(outcome: crate::Result<()>) {
    ask("end", outcome.err().map(|error| error.to_string()).unwrap_or_default());
}

/// A panic stops the program for good, so the player is told.
pub fn show_panics() {
    std::panic::set_hook(Box::new(|panic| _ = ask("end", format!("the game has crashed: {panic}"))));
}
