mod clock;
mod codec;
mod control;
mod inputs;
pub(in crate::net) mod pair;
mod snapshots;
