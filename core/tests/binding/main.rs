//! Components that drive a module's objects.

mod inheritance;
mod lifecycle;
mod properties;
mod rewinding;
mod spelling;
mod widgets;
