//! The command line.

use crate::Race;

const USAGE: &str = "usage: [--json] [--rounds N] [--only CONTESTANT] [--exact] [FILTER]";

pub(crate) struct Options {
    pub json: bool,
    pub rounds: usize,
    pub only: Option<String>,
    exact: bool,
    filter: Option<String>,
}

impl Options {
    pub fn parse(mut args: impl Iterator<Item = String>) -> Result<Self, String> {
        let mut options = Self { json: false, rounds: 9, only: None, exact: false, filter: None };
        while let Some(arg) = args.next() {
            match arg.as_str() {
                "--json" => options.json = true,
                "--exact" => options.exact = true,
                "--only" => options.only = Some(args.next().ok_or("--only needs a contestant's name")?),
                "--rounds" => {
                    let rounds = args.next().and_then(|n| n.parse().ok()).filter(|&n| n > 0);
                    options.rounds = rounds.ok_or("--rounds needs a number above 0")?;
                }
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
