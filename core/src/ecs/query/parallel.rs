//! Spreads a query over threads.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::fetch::Fetch;
use super::iter::{Runs, fold_run};
use super::{Filter, Query, QueryData, RawItem};
use crate::platform::{on_threads, thread_count};

/// Enough batches that uneven work still spreads out, but few enough that each is a long loop.
const BATCHES_A_THREAD: usize = 16;

/// The most runs that one batch takes rows from, which matters where tables are small.
const RUNS_A_BATCH: usize = 32;

/// Some rows of one run.
type RowRange<'w, R> = (<R as Fetch>::Cursor<'w>, Range<usize>);

/// Splits a query's rows into batches, for whichever thread asks next.
struct Batcher<'w, 'q, R: Fetch, F: Filter> {
    runs: Runs<'w, 'q, R, F>,
    rest_of_run: Option<RowRange<'w, R>>,
    rows_a_batch: usize,
}

// SAFETY: it reads the layout, which cannot change while the world is borrowed, and change ticks, on one thread at a
// time. A cursor that it hands out only makes items, which are `Send`, and writes the change ticks of its own rows,
// which the batcher has already passed.
unsafe impl<R: Fetch, F: Filter> Send for Batcher<'_, '_, R, F> {}

impl<'w, R: Fetch, F: Filter> Batcher<'w, '_, R, F> {
    fn next_batch(&mut self) -> [Option<RowRange<'w, R>>; RUNS_A_BATCH] {
        let mut wanted = self.rows_a_batch;
        std::array::from_fn(|_| {
            if wanted == 0 {
                return None;
            }
            let next_run = || self.runs.next_run().map(|(cursor, len)| (cursor, 0..len));
            let (cursor, rows) = self.rest_of_run.take().or_else(next_run)?;
            let end = rows.end.min(rows.start + wanted);
            wanted -= end - rows.start;
            self.rest_of_run = (end < rows.end).then_some((cursor, end..rows.end));
            Some((cursor, rows.start..end))
        })
    }
}

impl<Q: QueryData, F: Filter> Query<'_, Q, F> {
    /// Like [`for_each`](Self::for_each), on rayon's threads and in no fixed order.
    pub fn par_for_each<'q>(&'q mut self, visit: impl Fn(Q::Item<'q>) + Sync)
    where
        RawItem<'q, Q>: Send,
    {
        let threads = thread_count();
        let rows_a_batch = self.matches().count().div_ceil(threads * BATCHES_A_THREAD);
        // SAFETY: the query is borrowed exclusively.
        let runs = unsafe { self.runs::<Q::Raw>(self.source) }.without_actor();
        let batcher = Mutex::new(Batcher { runs, rest_of_run: None, rows_a_batch });
        on_threads(threads, &|| {
            loop {
                let batch = batcher.lock().unwrap_or_else(PoisonError::into_inner).next_batch();
                if batch[0].is_none() {
                    return;
                }
                for (cursor, rows) in batch.into_iter().flatten() {
                    // SAFETY: these are rows of the query, and each is in only one batch.
                    unsafe { fold_run::<Q::Raw, ()>(&cursor, rows, (), &mut |(), raw| visit(Q::__assemble(raw))) };
                }
            }
        });
    }
}
