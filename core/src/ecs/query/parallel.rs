//! Spreads a query over rayon's threads.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::fetch::Fetch;
use super::iter::{Runs, fold_run};
use super::{Filter, Query, QueryData, RawItem};

/// Enough hands that uneven work still spreads, few enough that each is a long loop.
const HANDS_A_THREAD: usize = 16;

/// Where tables are small, a hand has rows from as many as this.
const RUNS_A_HAND: usize = 32;

/// Some rows of one run.
type Piece<'w, R> = (<R as Fetch>::Cursor<'w>, Range<usize>);

/// Deals a query's rows to whichever thread asks next.
struct Dealer<'w, 'q, R: Fetch, F: Filter> {
    runs: Runs<'w, 'q, R, F>,
    rest_of_run: Option<Piece<'w, R>>,
    rows_a_hand: usize,
}

// SAFETY: it reads the layout, which cannot change while the world is borrowed, and stamps, on one thread at a time.
// A cursor that it deals only makes items, which are `Send`, and stamps its own rows, which the dealer has passed.
unsafe impl<R: Fetch, F: Filter> Send for Dealer<'_, '_, R, F> {}

impl<'w, R: Fetch, F: Filter> Dealer<'w, '_, R, F> {
    fn deal(&mut self) -> [Option<Piece<'w, R>>; RUNS_A_HAND] {
        let mut wanted = self.rows_a_hand;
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

fn on_threads(count: usize, work: &(dyn Fn() + Sync)) {
    if count <= 1 {
        work();
    } else {
        rayon_core::join(|| on_threads(count / 2, work), || on_threads(count - count / 2, work));
    }
}

impl<Q: QueryData, F: Filter> Query<'_, Q, F> {
    /// Like [`for_each`](Self::for_each), on rayon's threads and in no fixed order.
    pub fn par_for_each<'q>(&'q mut self, visit: impl Fn(Q::Item<'q>) + Sync)
    where
        RawItem<'q, Q>: Send,
    {
        let threads = rayon_core::current_num_threads();
        let rows_a_hand = self.matches().count().div_ceil(threads * HANDS_A_THREAD);
        // SAFETY: the query is borrowed exclusively.
        let runs = unsafe { self.runs::<Q::Raw>(self.source) };
        let dealer = Mutex::new(Dealer { runs, rest_of_run: None, rows_a_hand });
        on_threads(threads, &|| {
            loop {
                let hand = dealer.lock().unwrap_or_else(PoisonError::into_inner).deal();
                if hand[0].is_none() {
                    return;
                }
                for (cursor, rows) in hand.into_iter().flatten() {
                    // SAFETY: rows of the query, each dealt once.
                    unsafe { fold_run::<Q::Raw, ()>(&cursor, rows, (), &mut |(), raw| visit(Q::__assemble(raw))) };
                }
            }
        });
    }
}
