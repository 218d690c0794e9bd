//! The report's charts.

use glam::DVec2;
use maud::{Markup, html};

use super::axes::{FAINT, Frame, INK, LETTER, picture, short};
use super::journeys::Curve;
use super::plan::box_around;
use crate::Interval;

/// They stay apart for people who cannot tell red from green.
pub const COLOURS: [&str; 8] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5d3a9b", "#555555"];
/// They tell the lines apart on a page without colour.
const DASHES: [&str; 4] = ["none", "7 3", "2 2", "9 3 2 3"];

const WIDTH: f64 = 860.0;

pub struct Series<'s> {
    pub name: String,
    pub curve: &'s Curve,
    /// The same for other runs, which are drawn faintly.
    pub others: Vec<&'s Curve>,
}

/// People over time. It shows as many series as there are colours.
pub fn curves(description: &str, series: &[Series]) -> Markup {
    let shown = &series[..series.len().min(COLOURS.len())];
    let all = shown.iter().flat_map(|it| it.others.iter().copied().chain([it.curve]));
    let most = box_around(all.flatten().copied().chain([[1.0, 4.0]]))[1] * DVec2::new(1.01, 1.05);
    let frame = Frame {
        least: DVec2::ZERO,
        most,
        corner: DVec2::new(56.0, 22.0),
        size: DVec2::new(WIDTH - 76.0, 200.0),
    };
    let stroke = |index: usize, path: String| {
        html! {
            path d=(path) fill="none" stroke=(COLOURS[index]) stroke-width="2" stroke-dasharray=(DASHES[index % DASHES.len()]) {}
        }
    };
    let content = html! {
        (frame.y_axis(frame.size.x)) (frame.x_axis(0.0))
        text x="49" y="12" text-anchor="end" fill=(FAINT) { "people" }
        text x=(56.0 + frame.size.x / 2.0) y="254" text-anchor="middle" fill=(FAINT) { "seconds" }
        @for (series, colour) in shown.iter().zip(COLOURS) {
            path d={ @for curve in &series.others { (frame.line(curve)) } } fill="none" stroke=(colour) opacity="0.2" {}
        }
        @for (index, series) in shown.iter().enumerate() { (stroke(index, frame.line(series.curve))) }
    };
    html! {
        (picture(DVec2::new(WIDTH, 260.0), description, content))
        ul.key {
            @for (index, series) in shown.iter().enumerate().filter(|_| series.len() > 1) {
                li { (picture(DVec2::new(26.0, 10.0), "", stroke(index, "M0 5h26".into()))) (series.name) }
            }
            @if series.len() > shown.len() { li { "and " (series.len() - shown.len()) " more, not drawn" } }
        }
    }
}

/// A row for each name, with a dot for each run, and a bar for the confidence interval of their mean.
pub fn strips(description: &str, rows: &[(String, Vec<f64>)]) -> Markup {
    const ROW: f64 = 24.0;
    let letters = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let left = (LETTER * letters as f64 + 14.0).min(WIDTH / 2.0).round();
    let most = rows.iter().flat_map(|(_, values)| values).fold(1.0, |most: f64, &value| most.max(value));
    let size = DVec2::new(WIDTH - left - 20.0, ROW * rows.len() as f64);
    let frame =
        Frame { least: DVec2::ZERO, most: DVec2::new(1.05 * most, 1.0), corner: DVec2::new(left, 0.0), size };
    let x = |value| frame.pixel([value, 0.0])[0];
    let content = html! {
        (frame.x_axis(size.y))
        text x=(left + size.x / 2.0) y=(size.y + 32.0) text-anchor="middle" fill=(FAINT) { "seconds" }
        @for (index, (name, values)) in rows.iter().enumerate() {
            @let y = ROW * (index as f64 + 0.5);
            text x=(left - 10.0) y=(y + 4.0) text-anchor="end" { (name) }
            g fill=(COLOURS[index % COLOURS.len()]) fill-opacity="0.45" {
                @for &value in values.iter().take(200) { circle cx=(x(value)) cy=(y) r="4" {} }
            }
            @if let Some(Interval { mean, ci95, .. }) = Interval::of(values) {
                @let half = ci95.unwrap_or(0.0);
                path d={ "M" (x(mean - half)) " " (y) "H" (x(mean + half)) "M" (x(mean)) " " (short(y - 8.0)) "v16" } stroke=(INK) stroke-width="1.5" {}
            }
        }
    };
    picture(DVec2::new(WIDTH, size.y + 38.0), description, content)
}
