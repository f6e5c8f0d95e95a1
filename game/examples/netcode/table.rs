//! Prints a Markdown table, a row at a time.

use std::fmt::Display;

#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
}

pub struct Table(());

impl Table {
    pub fn begin() -> Self {
        println!("| case | measured | target | |\n|---|---|---|---|");
        Self(())
    }

    pub fn row(&mut self, case: impl Display, measured: f64, unit: &str, target: Target) {
        let (is_met, target) = match target {
            Target::AtMost(most) => (measured <= most, format!("at most {most}{unit}")),
            Target::AtLeast(least) => (measured >= least, format!("at least {least}{unit}")),
        };
        println!("| {case} | {}{unit} | {target} | {} |", rounded(measured), if is_met { "met" } else { "**missed**" });
    }

    /// What the rows above were measured on.
    pub fn remark(&mut self, case: impl Display, text: impl Display) {
        println!("| {case} | {text} | | |");
    }
}

fn rounded(number: f64) -> f64 {
    let steps = if (0.1..99.0).contains(&number) { 100.0 } else { 10_000.0 };
    (number * steps).round() / steps
}

/// How many in a hundred of `values` pass.
pub fn percent(values: &[f32], passes: impl Fn(f32) -> bool) -> f64 {
    100.0 * values.iter().filter(|&&value| passes(value)).count() as f64 / values.len() as f64
}
