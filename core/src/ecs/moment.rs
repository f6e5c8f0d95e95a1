//! What a resource that does not rewind is told of prediction.

/// Which code is about to borrow the resource, or which end of a rollback has come.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(not(feature = "net"), allow(dead_code, reason = "nothing predicts"))]
pub(crate) enum Moment {
    /// Code that no replay repeats.
    #[default]
    Once,
    /// Predicted code, in its first run of this tick.
    Prediction(u64),
    /// The world is about to go back to the end of this tick.
    Rewind(u64),
    /// Predicted code, in a replay of this tick.
    Replay(u64),
    EndOfReplay,
}
