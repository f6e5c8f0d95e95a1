//! Measures a server against its targets, on loopback: `cargo run --release --example servers CASE [N]…`.

mod flood;
mod kills;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/command_line/process.rs"]
mod process;
#[path = "../../tests/command_line/scrape.rs"]
mod scrape;
mod swarm;

use std::process::ExitCode;
use std::time::Duration;

const USAGE: &str =
    "the cases are `crowd [SECONDS [CLIENTS]]`, `idle [SECONDS]`, `flood [SECONDS]` and `kills [TIMES]`";
const MEMORY: &str = "process_resident_memory_bytes";

fn main() -> graftwork::Result<ExitCode> {
    kills::save_for_ever();
    let case = std::env::args().nth(1).unwrap_or_default();
    let number = |place, usual: u32| {
        std::env::args().nth(place).map_or(Ok(usual), |it| it.parse()).map_err(|_| graftwork::Error::other(USAGE))
    };
    let is_met = match case.as_str() {
        // The cases start this program as the game.
        "server" | "join" | "swarm" | "simulate" | "replay" => return Ok(capsules::game()?.run()),
        "crowd" => under_a_swarm(number(2, 300)?, number(3, 256)?),
        "idle" => idle(number(2, 60)?),
        "flood" => under_a_flood(number(2, 60)?),
        "kills" => killed(number(2, 100)?),
        _ => return Err(graftwork::Error::other(USAGE)),
    };
    println!("{}", if is_met { "met" } else { "MISSED" });
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn under_a_swarm(seconds: u32, clients: u32) -> bool {
    let swarm::Load { seconds, growth, last, is_pinned, scorers } =
        swarm::measure(clients as usize, Duration::from_secs(seconds.into()), true);
    let (ticks, clients) = (growth["tick_seconds_count"], f64::from(clients));
    let within = |ms: f64| 100.0 * growth[&format!("tick_seconds_bucket{{le=\"{}\"}}", ms / 1e3)] / ticks;
    println!("{} players for {seconds:.0} s, {scorers} with points; pinned to a core: {is_pinned}", last["players"]);
    println!("{:.2} ticks a second, {:.3} s skipped", ticks / seconds, growth["skipped_seconds_total"]);
    println!("the mean tick takes {:.2} ms", 1e3 * growth["tick_seconds_sum"] / ticks);
    [4.0, 5.0, 6.0, 7.0, 8.0, 10.0, 16.0].iter().for_each(|&ms| println!("{:7.3}% within {ms} ms", within(ms)));
    println!("{:.3}% of inputs missed", 100.0 * growth["missed_inputs_total"] / ticks / clients);
    println!("{:.1} kB/s to each client", growth["sent_bytes_total"] / seconds / clients / 1e3);
    println!("{:.0}% of a core, {:.0} MB", 100.0 * growth["process_cpu_seconds_total"] / seconds, last[MEMORY] / 1e6);
    last["players"] == clients && ticks / seconds > 59.9 && within(8.0) >= 99.0
}

fn idle(seconds: u32) -> bool {
    let load = swarm::measure(0, Duration::from_secs(seconds.into()), false);
    let percent = 100.0 * load.growth["process_cpu_seconds_total"] / load.seconds;
    println!("{percent:.2}% of a core, {:.1} ticks a second", load.growth["ticks_total"] / load.seconds);
    percent < 1.0
}

fn under_a_flood(seconds: u32) -> bool {
    let flood::Siege { datagrams_sent, readings, still_playing } = flood::measure(seconds);
    let (first, middle, last) = (&readings[0], &readings[readings.len() / 2], &readings[readings.len() - 1]);
    let growth = |name: &str| last[name] - first[name];
    let most = readings.iter().map(|reading| reading[MEMORY]).fold(0.0, f64::max);
    println!("{datagrams_sent} datagrams in {seconds} s; {} dropped and counted", growth("dropped_datagrams_total"));
    println!("{still_playing} of 4 bystanders still play, among {} players", last["players"]);
    println!("{} ticks, {:.3} s skipped", growth("ticks_total"), growth("skipped_seconds_total"));
    println!("{:.1} MB before, {:.1} halfway, {:.1} at most", first[MEMORY] / 1e6, middle[MEMORY] / 1e6, most / 1e6);
    still_playing == 4 && most < first[MEMORY] + flood::MOST_GROWTH_BYTES
}

fn killed(times: u32) -> bool {
    let cases = [("saving", kills::saves(times.into(), &[])), ("recording", kills::recordings(times.into()))];
    for (case, kills::Wreckage { faults, drafts }) in &cases {
        println!("{times} kills while {case}: {} files do not open; {drafts} drafts are left", faults.len());
        faults.iter().for_each(|fault| println!("{fault}"));
    }
    cases.iter().all(|(_, wreckage)| wreckage.faults.is_empty())
}
