//! Components that drive a module's objects.

mod at_rest;
mod inheritance;
mod lifecycle;
mod properties;
mod rewinding;
mod spelling;
mod widgets;
