//! Sends each client the RPC payloads that are meant for it, with no trace of what is hidden from it.

use std::rc::Rc;

use super::Server;
use crate::net::remote::{Audience, RpcPayload};

/// A client that is this far behind is spared further effects, which would otherwise cost it its connection.
const MOST_BACKLOG_BYTES: usize = 256 << 10;

impl Server {
    pub(super) fn send_payloads(&mut self) {
        let (rpc_payloads, tick) = (std::mem::take(&mut self.authority.rpc_payloads), self.authority.tick);
        let departures = self.authority.capture.take_departures();
        if rpc_payloads.is_empty() && departures.is_empty() {
            return;
        }
        let encoded: Vec<Rc<[u8]>> =
            rpc_payloads.iter().map(|(_, rpc_payload)| rpc_payload.to_bytes().into()).collect();
        for (peer, playing) in self.sessions.iter_mut().enumerate().filter_map(|(peer, it)| Some((peer, it.playing()?)))
        {
            let interest = self.authority.interest(peer);
            let is_hidden = |slot| interest.is_some_and(|it| it.is_hidden(slot));
            let mut owes_mark =
                departures.iter().any(|&(slot, mentioned)| mentioned > playing.marked && !is_hidden(slot));
            let is_swamped = self.endpoint.backlog(peer) > MOST_BACKLOG_BYTES;
            for ((audience, rpc_payload), bytes) in rpc_payloads.iter().zip(&encoded) {
                if *audience != Audience::All && *audience != Audience::Connection(playing.connection) {
                    continue;
                } else if rpc_payload.is_effect() && (is_swamped || playing.streams.is_none()) {
                    self.endpoint.stats.dropped_messages += u64::from(is_swamped);
                    continue;
                }
                let Some(censored) = rpc_payload.censored(*audience, is_hidden) else { continue };
                owes_mark |= *audience == Audience::All && censored.mentions_any();
                let is_whole = matches!(censored, std::borrow::Cow::Borrowed(_));
                let bytes = if is_whole { Rc::clone(bytes) } else { censored.to_bytes().into() };
                if let Some(streams) = playing.streams.as_mut().filter(|_| rpc_payload.is_effect()) {
                    streams.copies.add(playing.effects, &bytes);
                    playing.effects += 1;
                }
                self.endpoint.send_message(peer, bytes);
            }
            if owes_mark {
                playing.marked = tick;
                self.endpoint.send_message(peer, RpcPayload::mark(self.authority.level.number, tick).to_bytes());
            }
        }
    }
}
