//! An option's runs, and how the report writes a figure over them.

use maud::{Markup, html};

use super::survey::Findings;
use crate::{Alternative, Interval, Summary};

/// The runs of one option. There is at least one.
pub struct Runs<'c> {
    pub option: &'c Alternative,
    /// Its constants, or nothing if it is the only option.
    pub name: String,
    pub all: Vec<(&'c Summary, &'c Findings)>,
}

impl<'c> Runs<'c> {
    /// The run in the middle, by when its last person left.
    pub fn typical(&self) -> (&'c Summary, &'c Findings) {
        let mut all = self.all.clone();
        let key = |(summary, findings): &(&Summary, &Findings)| {
            (summary.alive, findings.journeys.last_out().map(f64::to_bits))
        };
        all.sort_by_key(key);
        all[all.len() / 2]
    }

    /// A figure of each run that has it.
    pub fn each(&self, figure: impl Fn(&Findings) -> Option<f64>) -> Vec<f64> {
        self.all.iter().filter_map(|(_, findings)| figure(findings)).collect()
    }

    /// A table's cell with the mean of a figure.
    pub fn cell(&self, decimals: usize, figure: impl Fn(&Findings) -> Option<f64>) -> Markup {
        cell(Interval::of(&self.each(figure)), decimals)
    }

    /// This option less another, over the seeds for which both have the figure.
    pub fn less(&self, base: &Runs, figure: impl Fn(&Findings) -> Option<f64>) -> Option<Interval> {
        let difference = |(summary, own): &(&Summary, &Findings)| {
            Some(figure(own)? - figure(base.option.findings.get(&summary.seed)?)?)
        };
        Interval::of(&Vec::from_iter(self.all.iter().filter_map(difference)))
    }
}

/// With thin spaces between the thousands, and a real minus sign.
pub fn number(value: f64, decimals: usize) -> String {
    let mut text = format!("{:.decimals$}", value.abs());
    let is_negative = value < 0.0 && text.contains(|digit| ('1'..='9').contains(&digit));
    let whole = text.find('.').unwrap_or(text.len());
    for at in (1..whole).rev().filter(|at| whole > 4 && (whole - at).is_multiple_of(3)) {
        text.insert(at, '\u{202f}');
    }
    if is_negative { format!("−{text}") } else { text }
}

/// `1 run`, `2 runs`
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{} {}", number(count as f64, 0), if count == 1 { one } else { many })
}

fn margin(interval: Interval, decimals: usize) -> Markup {
    let half = interval.ci95.filter(|&half| half > 0.0).map(|half| number(half, decimals));
    html! { @if let Some(half) = half { small { " ± " (half) } } }
}

pub fn cell(interval: Option<Interval>, decimals: usize) -> Markup {
    html! { td { @match interval { Some(it) => { (number(it.mean, decimals)) (margin(it, decimals)) } None => "–" } } }
}

/// A difference is bold if it is more than chance.
pub fn difference_cell(interval: Option<Interval>, decimals: usize) -> Markup {
    let Some(interval) = interval else { return cell(None, 0) };
    html! {
        td.clear[interval.excludes_zero()] {
            @if interval.mean > 0.0 { "+" } (number(interval.mean, decimals)) (margin(interval, decimals))
        }
    }
}

pub fn table(headings: &[&str], rows: Markup) -> Markup {
    html! { table { thead { tr { @for heading in headings { th { (heading) } } } } tbody { (rows) } } }
}
