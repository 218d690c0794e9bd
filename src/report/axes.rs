//! A picture's frame: from its figures to pixels, with numbered axes.

use std::fmt::Write;

use glam::DVec2;
use maud::{Markup, html};

use super::plan::Point;

pub const INK: &str = "#1f2933";
pub const FAINT: &str = "#66727f";
pub const RULE: &str = "#dde2e7";

/// The mean width of a letter, in pixels, at the pictures' font size of 12.
pub const LETTER: f64 = 6.8;

#[derive(Copy, Clone)]
pub struct Frame {
    /// The figures at the lower left and the upper right.
    pub least: DVec2,
    pub most: DVec2,
    /// The pixel at the upper left, and the size in pixels.
    pub corner: DVec2,
    pub size: DVec2,
}

/// A length in pixels, as short as it can be written.
pub fn short(pixels: f64) -> f64 {
    (pixels * 10.0).round() / 10.0 + 0.0
}

impl Frame {
    /// A point outside the frame is moved onto its edge.
    pub fn pixel(&self, point: Point) -> Point {
        let share =
            ((DVec2::from(point) - self.least) / (self.most - self.least)).clamp(DVec2::ZERO, DVec2::ONE);
        (self.corner + self.size * DVec2::new(share.x, 1.0 - share.y)).to_array().map(short)
    }

    /// The `d` of a path through the points.
    pub fn line(&self, points: &[Point]) -> String {
        let mut pixels: Vec<_> = points.iter().map(|&point| self.pixel(point)).collect();
        pixels.dedup();
        let mut path = String::new();
        for [x, y] in pixels {
            _ = write!(path, "{}{x} {y}", if path.is_empty() { 'M' } else { ' ' });
        }
        path
    }

    pub fn rings<'r>(&self, rings: impl IntoIterator<Item = &'r Vec<Point>>) -> String {
        rings.into_iter().map(|ring| self.line(ring) + "Z").collect()
    }

    /// The numbers along the lower edge, each with a line of that length up from it.
    pub fn x_axis(&self, rule: f64) -> Markup {
        let bottom = short(self.corner.y + self.size.y);
        html! {
            @for (value, text) in ticks(self.least.x, self.most.x, self.size.x / 80.0) {
                @let [x, _] = self.pixel([value, 0.0]);
                path d={ "M" (x) " " (bottom + 4.0) "v" (-rule - 4.0) } stroke=(RULE) {}
                text x=(x) y=(bottom + 16.0) text-anchor="middle" fill=(FAINT) { (text) }
            }
        }
    }

    /// The numbers along the left edge, each with a line of that length to its right.
    pub fn y_axis(&self, rule: f64) -> Markup {
        html! {
            @for (value, text) in ticks(self.least.y, self.most.y, self.size.y / 60.0) {
                @let [left, y] = self.pixel([self.least.x, value]);
                path d={ "M" (left - 4.0) " " (y) "h" (rule + 4.0) } stroke=(RULE) {}
                text x=(left - 7.0) y=(short(y + 4.0)) text-anchor="end" fill=(FAINT) { (text) }
            }
        }
    }
}

/// Round values in a range, no more than about `count`, each with its text.
fn ticks(least: f64, most: f64, count: f64) -> Vec<(f64, String)> {
    let wanted = (most - least) / count.max(2.0);
    let steps =
        (0..18).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10_u64.pow(power) as f64 / 10.0));
    let Some(step) = steps.into_iter().find(|&step| step >= wanted) else { return Vec::new() };
    let values =
        ((least / step).ceil() as i64..=(most / step).floor() as i64).map(|index| index as f64 * step);
    values.map(|value| (value, format!("{value:.*}", usize::from(step < 1.0)))).collect()
}

pub fn picture(size: DVec2, description: &str, content: Markup) -> Markup {
    let [width, height] = size.ceil().to_array();
    html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (width) " " (height) } width=(width) height=(height)
            role="img" aria-label=(description) font-family="system-ui, sans-serif" font-size="12" fill=(INK) { (content) }
    }
}
