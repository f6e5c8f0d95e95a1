mod clock;
mod codec;
mod control;
mod inputs;
mod snapshots;
