//! The command line.

use std::ops::RangeInclusive;

use crate::Race;

const USAGE: &str =
    "usage: [--json] [--growth] [--chart FILE] [--rounds N] [--entities N] [--only CONTESTANT] [--exact] [FILTER]";

#[derive(Default)]
pub(crate) struct Options {
    pub json: bool,
    pub growth: bool,
    pub chart: Option<String>,
    pub rounds: Option<usize>,
    pub entities: Option<usize>,
    pub only: Option<String>,
    exact: bool,
    filter: Option<String>,
}

impl Options {
    pub fn parse(mut args: impl Iterator<Item = String>) -> Result<Self, String> {
        let mut options = Self::default();
        while let Some(arg) = args.next() {
            match arg.as_str() {
                "--json" => options.json = true,
                "--exact" => options.exact = true,
                "--only" => options.only = Some(args.next().ok_or("--only needs a contestant's name")?),
                "--growth" => options.growth = true,
                "--chart" => options.chart = Some(args.next().ok_or("--chart needs a file's name")?),
                "--rounds" => options.rounds = Some(number(&arg, args.next(), 1..=1000)?),
                "--entities" => options.entities = Some(number(&arg, args.next(), 1000..=10_000_000)?),
                _ if !arg.starts_with('-') && options.filter.is_none() => options.filter = Some(arg),
                _ => return Err(format!("unexpected argument `{arg}`; {USAGE}")),
            }
        }
        Ok(options)
    }

    pub fn select<'a>(&self, races: &'a [Race]) -> Result<Vec<&'a Race>, String> {
        let filter = self.filter.as_deref().unwrap_or_default();
        let wanted = |name: &str| if self.exact { name == filter } else { name.contains(filter) };
        let selected: Vec<_> = races.iter().filter(|race| wanted(race.workload.name)).collect();
        if selected.is_empty() {
            let names: Vec<_> = races.iter().map(|race| race.workload.name).collect();
            return Err(format!("no workload matches `{filter}`; there are: {}", names.join(", ")));
        }
        Ok(selected)
    }
}

fn number(flag: &str, text: Option<String>, range: RangeInclusive<usize>) -> Result<usize, String> {
    let number = text.and_then(|text| text.parse().ok()).filter(|number| range.contains(number));
    number.ok_or_else(|| format!("{flag} needs a number from {} to {}", range.start(), range.end()))
}
