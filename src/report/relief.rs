//! Draws the heights of a floor as bands of colour.

use std::fmt::Write;

use glam::DVec2;
use maud::{Markup, html};

use super::axes::{Frame, INK};
use crate::HeightMap;

/// From low to high.
const COLOURS: [&str; 10] = [
    "#8fbf9f", "#a5cca3", "#bcd8a8", "#d3e2ae", "#e8e9b5", "#f0e2ad", "#ebd09e", "#e0bb90", "#d2a788",
    "#c09684",
];
/// Ground that lies this many metres under a round height is meant to be at it.
const SLOP: f64 = 0.02;
/// The width of a band in the key, in pixels.
const SWATCH: f64 = 44.0;

/// Which height begins each band. All floors of a plan share them.
pub struct Bands {
    first: f64,
    step: f64,
    count: usize,
}

impl Bands {
    pub fn of<'m>(maps: impl Iterator<Item = &'m HeightMap> + Clone) -> Option<Bands> {
        let heights = maps.flat_map(|map| map.heights.iter().flatten()).map(|&height| f64::from(height));
        let [least, most] = [heights.clone().reduce(f64::min)?, heights.reduce(f64::max)?];
        let steps = (0..12).flat_map(|power| [0.1, 0.2, 0.5].map(|step| step * 10u64.pow(power) as f64));
        let bands = steps.map(|step| {
            let [first, last] = [least, most].map(|height| ((height + SLOP) / step).floor());
            Bands { first: first * step, step, count: (last - first) as usize + 1 }
        });
        bands.into_iter().find(|bands| bands.count <= COLOURS.len())
    }

    fn colour(&self, band: usize) -> &'static str {
        COLOURS[band * (COLOURS.len() - 1) / (self.count - 1).max(1)]
    }

    pub fn draw(&self, map: &HeightMap, frame: &Frame) -> Markup {
        let band_of = |height: &Option<f32>| {
            height.map(|it| (((f64::from(it) + SLOP - self.first) / self.step) as usize).min(self.count - 1))
        };
        let mut paths = vec![String::new(); self.count];
        for (row, heights) in map.heights.chunks(map.columns).enumerate() {
            let mut column = 0;
            for span in heights.chunk_by(|a, b| band_of(a) == band_of(b)) {
                let corners = [[column, row], [column + span.len(), row + 1]]
                    .map(|it| DVec2::from(it.map(|at| at as f64)));
                let [[left, bottom], [right, top]] =
                    corners.map(|it| frame.pixel((DVec2::from(map.origin) + it * map.side).into()));
                if let Some(band) = band_of(&span[0]) {
                    _ = write!(paths[band], "M{left} {top}H{right}V{bottom}H{left}");
                }
                column += span.len();
            }
        }
        html! {
            @for (band, path) in paths.iter().enumerate().filter(|(_, path)| !path.is_empty()) {
                path class="height" d=(path) fill=(self.colour(band)) stroke=(self.colour(band)) stroke-width="0.8" {}
            }
        }
    }

    /// One line, from a pixel at its upper left.
    pub fn key(&self, [left, top]: [f64; 2]) -> Markup {
        html! {
            text x=(left) y=(top + 11.0) { "height, m, from" }
            @for band in 0..self.count {
                @let x = left + 100.0 + SWATCH * band as f64;
                rect x=(x) y=(top) width=(SWATCH) height="14" fill=(self.colour(band)) {}
                text x=(x + 2.0) y=(top + 11.0) fill=(INK) font-size="11" {
                    (((self.first + self.step * band as f64) * 10.0).round() / 10.0 + 0.0)
                }
            }
        }
    }
}
