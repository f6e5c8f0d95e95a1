use crate::net::wire::clock::{InputClock, PlaybackClock};

/// Runs a client for `ticks` against a server whose tick is `server_time(now)`, 5 ticks away in each direction.
/// Returns how early each input arrived.
fn leads(ticks: u32, server_time: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut clock = InputClock::default();
    let mut leads = Vec::new();
    for step in 10..ticks {
        let now = f64::from(step);
        if step % 3 == 0 {
            clock.observe(now, (InputClock::stamp(now - 10.0), server_time(now - 5.0).ceil() as u64));
        }
        leads.extend(clock.advance(now, 1.0).map(|tick| tick as f64 - server_time(now + 5.0)));
    }
    leads
}

#[test]
fn inputs_stay_just_ahead_of_a_server_whose_clock_drifts() {
    // Longer than the 4,096 ticks after which a stamp wraps.
    for rate in [0.999, 1.0, 1.001] {
        let leads = leads(10_000, |now| 500.0 + now * rate);
        assert!(leads.len() > 9900 && leads.iter().all(|lead| (1.0..=4.5).contains(lead)), "{rate}");
    }
}

#[test]
fn inputs_find_the_server_again_after_it_stalls() {
    let leads = leads(3000, |now| if now < 1000.0 { now } else { (now - 300.0).max(1000.0) });
    assert!(leads.iter().all(|&lead| lead >= 1.0));
    assert!(leads[2000..].iter().all(|lead| (1.0..=3.0).contains(lead)));
}

#[test]
fn playback_waits_out_a_gap_then_catches_up_and_never_goes_back() {
    let (mut clock, mut shown) = (PlaybackClock::default(), Vec::new());
    for tick in 3..1000 {
        if tick % 3 == 0 && !(300..420).contains(&tick) {
            clock.observe(tick as f64, tick);
        }
        shown.push((tick as f64, clock.advance(tick as f64, 1.0).unwrap()));
    }
    assert!(shown.is_sorted_by_key(|(_, position)| *position));
    assert_eq!(shown[400], (403.0, 297.0));
    assert!(shown[100..290].iter().chain(&shown[430..]).all(|(now, position)| (3.5..4.5).contains(&(now - position))));
}
