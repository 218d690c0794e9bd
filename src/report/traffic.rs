//! What the vehicles did.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::figures::{Runs, cell, difference_cell, table};
use super::overview::name_cell;
use crate::{Fleet, Interval, Summary};

type Figure = fn(&Fleet) -> Option<f64>;

const KILOMETRES_AN_HOUR: f64 = 3.6;
const SPEED: Figure = |it| Some(KILOMETRES_AN_HOUR * it.mean_speed()?);
/// Each with its decimals.
const FIGURES: [(&str, usize, Figure); 7] = [
    ("Vehicles", 0, |it| Some(it.spawned as f64)),
    ("Left", 0, |it| Some(it.left as f64)),
    ("Held off the map", 0, |it| Some(it.held_off as f64)),
    ("Towed", 0, |it| Some(it.towed as f64)),
    ("Driven, km", 1, |it| Some(it.distance / 1000.0)),
    ("Time held up, %", 0, |it| (it.time > 0.0).then(|| 100.0 * it.waited / it.time)),
    ("Mean speed, km/h", 1, SPEED),
];

pub fn fleets(options: &[Runs]) -> Markup {
    let names: BTreeSet<_> =
        options.iter().flat_map(|runs| &runs.all).flat_map(|(run, _)| run.traffic.keys()).collect();
    let mut headings = Vec::from_iter(["Traffic"].into_iter().chain(FIGURES.map(|it| it.0)));
    if options.len() > 1 {
        headings.insert(1, "Option");
        headings.push("Less that of the first option");
    }
    let over = |runs: &Runs, figure: &dyn Fn(&Summary) -> Option<f64>| {
        Interval::of(&Vec::from_iter(runs.all.iter().filter_map(|(run, _)| figure(run))))
    };
    let gain = |name: &str, run: &Summary| {
        let (base, _) = options[0].all.iter().find(|(it, _)| it.seed == run.seed)?;
        Some(SPEED(run.traffic.get(name)?)? - SPEED(base.traffic.get(name)?)?)
    };
    let rows = html! {
        @for &name in &names {
            @for (index, runs) in options.iter().enumerate() {
                tr {
                    th { @if index == 0 { (name) } }
                    (name_cell(runs))
                    @for (_, decimals, figure) in FIGURES { (cell(over(runs, &|run| figure(run.traffic.get(name)?)), decimals)) }
                    @if options.len() > 1 { (difference_cell(over(runs, &|run| gain(name, run)).filter(|_| index > 0), 1)) }
                }
            }
        }
    };
    html! {
        @if !names.is_empty() {
            section {
                h3 { "Traffic" }
                (table(&headings, rows))
                p.note { "The speed includes all stops. A vehicle is held up while it stands and wants to go on, so not at a bus stop." }
            }
        }
    }
}
