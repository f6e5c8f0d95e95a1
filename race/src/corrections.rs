//! The physics levels' heats and tables.

use anyhow::Result;
use course::SECOND;
use course::physics::{Figures, Level, measure};

use crate::{heat, print_table};

type Contestant = (&'static str, fn(Level) -> Result<Figures>);

const CONTESTANTS: [Contestant; 4] = [
    ("Graftwork", |level| measure(level, |seed| race_ours::physics::Run::new(level, seed, false))),
    ("Graftwork, all predicted", |level| measure(level, |seed| race_ours::physics::Run::new(level, seed, true))),
    ("lightyear", |level| measure(level, |seed| race_lightyear::physics::Run::new(level, seed, false))),
    ("lightyear, caches rewound", |level| measure(level, |seed| race_lightyear::physics::Run::new(level, seed, true))),
];

/// The centimetres of correction in a second: the mean over the seeds, and its standard error.
fn centimetres_a_second(seeds: &[Vec<f32>]) -> String {
    let rate = |ticks: &Vec<f32>| 100.0 * ticks.iter().sum::<f32>() * SECOND as f32 / ticks.len() as f32;
    let count = seeds.len() as f32;
    let mean = seeds.iter().map(rate).sum::<f32>() / count;
    let variance = seeds.iter().map(|seed| (rate(seed) - mean).powi(2)).sum::<f32>() / (count - 1.0);
    format!("{mean:.2} ±{:.2}", (variance / count).sqrt())
}

fn correction_row(labels: [&str; 2], seeds: &[Vec<f32>], ticks: u32) -> Vec<String> {
    let corrections = seeds.concat();
    let count = corrections.len() as f64;
    let over = |metres| format!("{:.2}%", 100.0 * corrections.iter().filter(|&&it| it > metres).count() as f64 / count);
    vec![
        labels[0].to_owned(),
        labels[1].to_owned(),
        format!("{:.0}%", 100.0 * count / f64::from(ticks)),
        over(0.01),
        over(0.05),
        over(0.1),
        format!("{:.1}", 100.0 * corrections.iter().copied().fold(0.0, f32::max)),
        centimetres_a_second(seeds),
    ]
}

fn play_row(labels: [&str; 2], figures: &Figures) -> Vec<String> {
    let ticks = f64::from(figures.ticks);
    let depth = (figures.rollbacks > 0).then(|| figures.ticks_replayed as f64 / figures.rollbacks as f64);
    vec![
        labels[0].to_owned(),
        labels[1].to_owned(),
        format!("{:.0}%", 100.0 * f64::from(figures.ticks_pushing) / ticks),
        format!("{:.1}", figures.rollbacks as f64 * f64::from(SECOND) / ticks),
        depth.map_or(String::new(), |depth| format!("{depth:.1}")),
    ]
}

pub fn race(levels: &[Level]) -> Result<()> {
    let (mut own, mut balls, mut play) = (Vec::new(), Vec::new(), Vec::new());
    for &level in levels {
        let case = match level {
            Level::Floor => "alone, empty floor",
            Level::Crates => "alone among crates",
            Level::Ball => "two on a ball",
        };
        for (name, run) in CONTESTANTS {
            let figures = heat(format!("{name}, {case}"), || run(level))?;
            own.push(correction_row([case, name], &figures.own, figures.ticks));
            if level == Level::Ball {
                balls.push(correction_row(["the ball itself", name], &figures.ball, figures.ticks));
            }
            if level != Level::Floor {
                play.push(play_row([case, name], &figures));
            }
        }
    }
    let headings = ["case", "contestant", "predicted", "over 1 cm", "over 5 cm", "over 10 cm", "longest, cm", "cm/s"];
    print_table(&headings, 2, &[own, balls].concat());
    if !play.is_empty() {
        print_table(&["case", "contestant", "pushing", "rollbacks/s", "ticks a rollback"], 2, &play);
    }
    Ok(())
}
