//! The report's part on one option: its exits, journeys, queues and floors.

use std::collections::BTreeSet;
use std::fmt::Write;

use glam::DVec2;
use maud::{Markup, html};

use super::axes::{Frame, INK, picture, short};
use super::charts::{self, Series};
use super::density::UNIT;
use super::figures::{Runs, number, table};
use super::map::{self, ALARM, Layers};
use super::plan::Kind;
use super::queues::Queue;
use super::service::{LEVELS, STAIRWAYS, WALKWAYS};
use super::survey::Findings;

pub fn details(runs: &Runs) -> Markup {
    html! { (exits(runs)) (journeys(runs)) (queues(runs)) (jams(runs)) (stairs(runs)) (floors(runs)) }
}

fn or_else<'n>(name: &'n str, nameless: &'n str) -> &'n str {
    if name.is_empty() { nameless } else { name }
}

/// Says that a picture or a table is of one run.
fn of_typical_run(runs: &Runs, what: &str) -> Markup {
    html! { @if runs.all.len() > 1 { (what) " the typical run, with the seed " (runs.typical().0.seed) ". " } }
}

fn exits(runs: &Runs) -> Markup {
    let names: BTreeSet<_> = runs
        .all
        .iter()
        .flat_map(|(_, it)| it.journeys.exits.keys().chain(&it.journeys.unused_exits))
        .collect();
    let rows = html! {
        @for &name in &names {
            @let count = |it: &Findings| it.journeys.exits.get(name).map_or(0.0, |exit| exit.count as f64);
            @let time = |it: &Findings| Some(it.journeys.exits.get(name)?.time);
            tr {
                th { (or_else(name, "elsewhere")) }
                (runs.cell(0, |it| Some(count(it))))
                (runs.cell(0, |it| Some(100.0 * count(it) / it.journeys.everybody.left.max(1) as f64)))
                (runs.cell(1, |it| Some(time(it)?.min)))
                (runs.cell(1, |it| Some(time(it)?.p50)))
                (runs.cell(1, |it| Some(time(it)?.max)))
            }
        }
    };
    let mut series = Vec::new();
    for (name, exit) in &runs.typical().1.journeys.exits {
        series.push((
            exit.count,
            Series { name: or_else(name, "elsewhere").into(), curve: &exit.curve, others: Vec::new() },
        ));
    }
    if series.len() > charts::COLOURS.len() {
        series.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
    }
    let series: Vec<_> = series.into_iter().map(|(_, series)| series).collect();
    html! {
        @if !names.is_empty() {
            section {
                h3 { "Who left by which exit, and when" }
                (table(&["Exit", "People", "Share, %", "First, s", "Half by, s", "Last, s"], rows))
                (charts::curves("People who have left by each exit, over time", &series))
                p.note { (of_typical_run(runs, "The chart shows")) }
            }
        }
    }
}

fn journeys(runs: &Runs) -> Markup {
    let names: BTreeSet<_> = runs.all.iter().flat_map(|(_, it)| it.journeys.groups.keys()).collect();
    let rows = html! {
        @for &name in &names {
            @let time = |it: &Findings| it.journeys.groups.get(name)?.time;
            tr {
                th { (or_else(name, "no group")) }
                (runs.cell(0, |it| Some(it.journeys.groups.get(name).map_or(0.0, |group| group.came as f64))))
                (runs.cell(1, |it| Some(time(it)?.mean)))
                (runs.cell(1, |it| Some(time(it)?.p95)))
                (runs.cell(1, |it| Some(time(it)?.max)))
                (runs.cell(1, |it| Some(it.journeys.groups.get(name)?.distance)))
                (runs.cell(1, |it| Some(it.journeys.groups.get(name)?.delay)))
            }
        }
    };
    let headings =
        ["Group", "People", "Mean, s", "95% within, s", "Longest, s", "Mean walk, m", "Mean delay, s"];
    html! { @if !names.is_empty() { section { h3 { "Journeys" } (table(&headings, rows)) } } }
}

fn queues(runs: &Runs) -> Markup {
    let mut seen = BTreeSet::new();
    let all = runs.all.iter().flat_map(|(_, findings)| &findings.queues);
    let names: Vec<_> =
        all.filter(|queue| queue.longest > 0 && seen.insert(&queue.name)).map(|it| &it.name).collect();
    let rows = html! {
        @for &name in &names {
            @let queue = |it: &Findings| it.queues.iter().find(|queue| &queue.name == name).cloned().unwrap_or_default();
            tr {
                th { (name) }
                (runs.cell(0, |it| Some(queue(it).served as f64)))
                (runs.cell(0, |it| Some(queue(it).longest as f64)))
                (runs.cell(1, |it| { let Queue { served, waited, .. } = queue(it); (served > 0).then(|| waited / served as f64) }))
                (runs.cell(1, |it| Some(queue(it).longest_wait)))
            }
        }
    };
    let headings = ["At", "Served", "Longest line, people", "Mean wait, s", "Longest wait, s"];
    html! { @if !names.is_empty() { section { h3 { "Queues at doors, lifts and counters" } (table(&headings, rows)) } } }
}

fn jams(runs: &Runs) -> Markup {
    let findings = runs.typical().1;
    let floors = &findings.plan.floors;
    let rows = html! {
        @for (index, jam) in findings.jams.iter().enumerate() {
            tr {
                th {
                    span.badge { (index + 1) }
                    @if let Some(name) = &jam.near { "near " (name) ", " }
                    "at (" (format!("{:.0} {:.0}", jam.front[0].round() + 0.0, jam.front[1].round() + 0.0)) ")"
                    @if floors.len() > 1 { ", " (map::name_of(&floors[jam.floor]).to_lowercase()) }
                }
                @for value in [jam.peak as f64, jam.from, jam.until, jam.lost / 60.0] { td { (number(value, 0)) } }
            }
        }
    };
    html! {
        section {
            h3 { "Queues at bottlenecks" }
            @if findings.jams.is_empty() {
                p { "No crowd was held up for long." }
            } @else {
                (table(&["Where", "Most people at once", "From, s", "Until, s", "Person-minutes in it"], rows))
            }
            p.note { (of_typical_run(runs, "This is of")) @if !findings.jams.is_empty() { "The maps show the numbers." } }
        }
    }
}

fn mean_peak_on_stairs(runs: &Runs, index: usize) -> f64 {
    runs.each(|it| it.densities.stairs.get(index).copied()).iter().sum::<f64>() / runs.all.len() as f64
}

fn stairs(runs: &Runs) -> Markup {
    let features = runs.all[0].1.plan.floors.iter().flat_map(|floor| &floor.features);
    let flights = features
        .filter_map(|it| if let Kind::Stairs(index) = it.kind { Some((index, &it.name)) } else { None });
    let flights = BTreeSet::from_iter(flights);
    let rows = html! {
        @for &(index, name) in &flights {
            @let level = &LEVELS[STAIRWAYS.level(mean_peak_on_stairs(runs, index))];
            tr { th { (name) } (runs.cell(2, |it| it.densities.stairs.get(index).copied())) td { (swatch(level.colour)) (level.letter) } }
        }
    };
    let headings = ["Flight", "Highest density, people/m²", "Level of service on stairs"];
    let limits = STAIRWAYS.limits().map(|limit| number(limit, 2)).join(", ");
    html! {
        @if !flights.is_empty() {
            section {
                h3 { "Stairs and escalators" }
                (table(&headings, rows))
                p.note { "On stairs, the levels A to E end at " (limits) " people/m²." }
            }
        }
    }
}

fn swatch(colour: &str) -> Markup {
    html! { span.swatch style={ "background:" (colour) } {} }
}

fn floors(runs: &Runs) -> Markup {
    let typical = runs.typical().1;
    let worst =
        runs.all.iter().rev().max_by_key(|(_, findings)| findings.stranded.len()).map_or(typical, |it| it.1);
    let scale = map::scale_of(&typical.plan);
    let is_used = |&index: &usize| {
        !typical.plan.floors[index].is_apart
            || runs.all.iter().any(|(_, it)| it.densities.floors[index].seconds != [0.0; 6])
    };
    let flights = 0..typical.densities.stairs.len();
    let stairs: Vec<_> =
        flights.map(|index| LEVELS[STAIRWAYS.level(mean_peak_on_stairs(runs, index))].colour).collect();
    html! {
        @for index in map::top_down(&typical.plan).into_iter().filter(is_used) {
            @let floor = &typical.plan.floors[index];
            @let (frame, size) = map::frame_of(floor, scale);
            @let stranded: Vec<_> = worst.stranded.iter().filter(|it| it.0 == index).map(|it| it.1).collect();
            @let jams = (1..).zip(&typical.jams).filter(|(_, jam)| jam.floor == index);
            @let badges: Vec<_> = jams.map(|(label, jam)| (label, DVec2::from(frame.pixel(jam.front)))).collect();
            @let layers = Layers {
                ground: levels(runs, index, &frame),
                stairs: stairs.clone(),
                is_coloured: true,
                taken: badges.iter().map(|&(_, at)| [at - 9.0, at + 9.0]).collect(),
            };
            section {
                h3 { "Level of service: " (map::name_of(floor).to_lowercase()) }
                (picture(size, "A map of the level of service", html! {
                    (map::draw_floor(floor, &frame, &layers))
                    (map::dots(&frame, &stranded, 3.5, "#fff")) (map::dots(&frame, &stranded, 2.5, INK))
                    @for (label, at) in &badges {
                        circle cx=(at.x) cy=(at.y) r="8" fill=(INK) stroke="#fff" {}
                        text x=(at.x) y=(short(at.y + 4.0)) text-anchor="middle" fill="#fff" font-size="11" { (label) }
                    }
                }))
                @if !stranded.is_empty() {
                    p.note style={ "color:" (ALARM) } { "Each black dot is a person who was trapped or stuck at the end of the worst run." }
                }
                (shares(runs, index))
            }
        }
    }
}

/// Colours each cell by the mean of the runs' worst densities there.
fn levels(runs: &Runs, floor: usize, frame: &Frame) -> Markup {
    let layout = runs.typical().1.densities.floors[floor].layout;
    // On an open plane, each run has the ground around its own people.
    let maps: Vec<_> =
        runs.all.iter().map(|(_, it)| &it.densities.floors[floor]).filter(|it| it.layout == layout).collect();
    let level_of = |cell: usize| {
        let sum: f64 = maps.iter().map(|map| f64::from(map.peaks[cell])).sum();
        (sum > 0.0).then(|| WALKWAYS.level(sum * UNIT / maps.len() as f64))
    };
    let mut paths = LEVELS.map(|_| String::new());
    for row in 0..layout.rows {
        let levels: Vec<_> =
            (0..layout.columns).map(|column| level_of(row * layout.columns + column)).collect();
        let mut column = 0;
        for span in levels.chunk_by(|a, b| a == b) {
            let corners =
                [[column, row], [column + span.len(), row + 1]].map(|it| DVec2::from(it.map(|at| at as f64)));
            let [[left, bottom], [right, top]] =
                corners.map(|it| frame.pixel((DVec2::from(layout.origin) + it * layout.side).into()));
            if let Some(level) = span[0] {
                _ = write!(paths[level], "M{left} {top}H{right}V{bottom}H{left}");
            }
            column += span.len();
        }
    }
    // The outline closes the seams between rows, and the gaps between the cells and the walls.
    html! { @for (level, path) in LEVELS.iter().zip(paths) { path d=(path) fill=(level.colour) stroke=(level.colour) stroke-width="0.8" {} } }
}

/// The map's key, with the share of their time that people spent at each level.
fn shares(runs: &Runs, floor: usize) -> Markup {
    let seconds =
        |level: usize| runs.each(|it| Some(it.densities.floors[floor].seconds[level])).iter().sum::<f64>();
    let total = (0..LEVELS.len()).map(seconds).sum::<f64>();
    let limits = WALKWAYS.limits().map(|limit| number(limit, 2));
    html! {
        table.levels {
            tr { th { "Level" } @for level in &LEVELS { td { (swatch(level.colour)) b { (level.letter) } " " (level.meaning) } } }
            tr { th { "People/m²" } @for limit in &limits { td { "up to " (limit) } } td { "over " (limits[4]) } }
            @if total > 0.0 {
                tr { th { "Share of people's time" } @for level in 0..LEVELS.len() { td { (number(100.0 * seconds(level) / total, 0)) "%" } } }
            }
        }
    }
}
