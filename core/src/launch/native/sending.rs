//! Sends a server's datagrams, a crowd's on a thread of their own: a system call for each would lengthen the tick.

use std::net::UdpSocket;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, JoinHandle};

use quinn_udp::{Transmit, UdpSocketState};

use crate::net::{Outbox, Route};

/// Fewer datagrams are sent sooner than a thread wakes.
const FEWEST_FOR_THE_THREAD: usize = 32;

pub(super) struct SharedSocket {
    pub udp: UdpSocket,
    pub state: UdpSocketState,
}

impl SharedSocket {
    /// A datagram that the system refuses is lost, as any may be.
    fn send(&self, outbox: &mut Outbox) {
        outbox.drain_routed(|Route { peer, local }, contents| {
            let transmit = Transmit { destination: peer, ecn: None, contents, segment_size: None, src_ip: local };
            _ = self.state.try_send((&self.udp).into(), &transmit);
        });
    }
}

/// The thread, and the channels that take an outbox there and bring it back empty.
struct Worker {
    full: Sender<Outbox>,
    emptied: Receiver<Outbox>,
    thread: JoinHandle<()>,
}

/// Sends datagrams in order. All have been sent once it is dropped.
pub(super) struct Sending {
    socket: Arc<SharedSocket>,
    /// `None` with one core, or if the system has no thread to give.
    worker: Option<Worker>,
    /// `None` while the worker has it.
    spare: Option<Outbox>,
}

impl Sending {
    pub fn new(socket: Arc<SharedSocket>) -> Self {
        let ((full, to_send), (sent, emptied), shared) = (channel::<Outbox>(), channel(), Arc::clone(&socket));
        let work = move || {
            for mut outbox in to_send {
                shared.send(&mut outbox);
                _ = sent.send(outbox);
            }
        };
        let has_cores = thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
        let thread = has_cores.then(|| thread::Builder::new().name("sending".into()).spawn(work).ok()).flatten();
        Self { socket, worker: thread.map(|thread| Worker { full, emptied, thread }), spare: Some(Outbox::default()) }
    }

    pub fn send(&mut self, outbox: &mut Outbox) {
        let Some(worker) = &self.worker else { return self.socket.send(outbox) };
        let spare = self.spare.take().or_else(|| worker.emptied.recv().ok()).unwrap_or_default();
        if outbox.count() < FEWEST_FOR_THE_THREAD {
            self.spare = Some(spare);
            self.socket.send(outbox);
        } else if let Err(mut unsent) = worker.full.send(std::mem::replace(outbox, spare)) {
            self.socket.send(&mut unsent.0);
        }
    }
}

impl Drop for Sending {
    fn drop(&mut self) {
        if let Some(Worker { full, thread, .. }) = self.worker.take() {
            drop(full);
            _ = thread.join();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;
    use crate::net::Stats;

    #[test]
    fn large_and_small_batches_arrive_in_order_and_before_the_end() {
        let [udp, receiver] = [(); 2].map(|()| UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
        let state = UdpSocketState::new((&udp).into()).unwrap();
        let (mut sending, mut outbox) = (Sending::new(Arc::new(SharedSocket { udp, state })), Outbox::default());
        for batch in [0..40, 40..42, 42..80, 80..120] {
            batch.for_each(|it| outbox.push(receiver.local_addr().unwrap().into(), &[it], &mut Stats::default()));
            sending.send(&mut outbox);
        }
        drop(sending);
        receiver.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
        let next = |_| {
            let mut byte = [0];
            receiver.recv(&mut byte).map(|_| byte[0]).unwrap()
        };
        assert!((0..120).map(next).eq(0..120));
    }
}
