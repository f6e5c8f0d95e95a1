//! Spreads a query over rayon's threads.
#![allow(unsafe_code)]

use std::ops::Range;

use rayon::prelude::*;

use super::iter::fold_run;
use super::{Filter, Query, QueryData, RawItem};

/// Enough pieces that uneven work still spreads, few enough that each is a long loop.
const PIECES_A_THREAD: usize = 8;

/// Some rows of one run.
struct Piece<C>(C, Range<usize>);

// SAFETY: a cursor is only used to make items, which are `Send`, and to stamp rows, and no two pieces share a row.
unsafe impl<C> Send for Piece<C> {}

impl<Q: QueryData, F: Filter> Query<'_, Q, F> {
    /// Like [`for_each`](Self::for_each), on all cores and in no fixed order. It allocates a list of the pieces.
    pub fn par_for_each<'q>(&'q mut self, visit: impl Fn(Q::Item<'q>) + Sync)
    where
        RawItem<'q, Q>: Send,
    {
        // SAFETY: the query is borrowed exclusively.
        let mut runs = unsafe { self.runs::<Q::Raw>(self.source) };
        let runs: Vec<_> = std::iter::from_fn(|| runs.next_run()).collect();
        let rows: usize = runs.iter().map(|(_, len)| len).sum();
        let size = rows.div_ceil(rayon::current_num_threads() * PIECES_A_THREAD).max(1);
        let split = |(cursor, len): (_, usize)| {
            (0..len).step_by(size).map(move |first| Piece(cursor, first..len.min(first + size)))
        };
        runs.into_iter().flat_map(split).collect::<Vec<_>>().into_par_iter().for_each(|piece| {
            let Piece(cursor, rows) = piece;
            // SAFETY: rows of the query, each in one piece.
            unsafe { fold_run::<Q::Raw, ()>(&cursor, rows, (), &mut |(), raw| visit(Q::__assemble(raw))) };
        });
    }
}
