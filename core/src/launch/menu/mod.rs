//! The menu that Esc opens, and the screens that tell what became of a connection.

mod form;
mod screens;
mod session;
#[cfg(test)]
mod tests;
mod view;

pub(super) use session::Session;
