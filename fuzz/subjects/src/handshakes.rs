//! Handshakes and sealed datagrams, with no game behind them, so that a run is short.

use graftwork::__private::net::Wiretap;

use crate::{Subject, script};

/// What a network can do to the datagrams between a server and its clients.
pub const HANDSHAKE: Subject = Subject { run, seeds, words: || vec![script::MARK.to_vec(), b"GW\x02".to_vec()] };

/// A script's length would otherwise buy coverage with time.
const MOST_PIECES: usize = 200;

/// The first piece says whether the server has a key, and each of the others is a step.
fn run(input: &[u8]) -> bool {
    let mut pieces = script::pieces(input).take(MOST_PIECES);
    let mut wiretap = Wiretap::new(pieces.next().is_some_and(|(kind, _)| kind % 2 == 1));
    pieces.for_each(|(kind, bytes)| wiretap.step(kind, bytes));
    wiretap.messages() > 0
}

/// All connect. One speaks, is replayed and moves; one comes back with no token; one leaves.
fn seeds() -> Vec<Vec<u8>> {
    let deeds: [(u8, &[u8]); 9] = [
        (1, b""),
        (6, &[0, 200, 7]),
        (10, &[0, 1, 3]),
        (3, &[0, 6]),
        (11, &[1, 0, 5, 0, 1]),
        (4, &[1, 1]),
        (7, &[0, 2, 1, 2, 3, 4, 5, 6, 7, 8]),
        (8, &[&b"\0\x01\0GW\x02"[..], &[0; 317]].concat()),
        (5, &[2]),
    ];
    let steps = deeds.iter().flat_map(|&(kind, bytes)| [(kind, bytes.to_vec()), (0, vec![16]), (1, Vec::new())]);
    [0, 1].map(|has_key| script::join([(has_key, Vec::new())].into_iter().chain(steps.clone()))).into()
}
