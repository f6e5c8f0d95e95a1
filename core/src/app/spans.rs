//! Spans for profilers.

/// Runs `$work` inside a span made from the remaining arguments. With tracing disabled, that costs one comparison.
macro_rules! in_span {
    ($work:expr, $($span:tt)*) => {{
        #[cfg(feature = "tracing")]
        let _entered = tracing::level_enabled!(tracing::Level::TRACE)
            .then(|| tracing::trace_span!(target: "graftwork::app", $($span)*).entered());
        $work
    }};
}

pub(super) use in_span;
