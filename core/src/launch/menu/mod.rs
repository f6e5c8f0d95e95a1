//! The menu that Esc opens, and the screens that tell what became of a connection.

mod backdrop;
mod form;
mod screens;
mod session;
#[cfg(test)]
mod tests;

pub(super) use session::WindowSession;
