//! Floor plans: WKT, GeoJSON and DXF.
//!
//! A file is read as a [`Document`]. A scene's `LAYER` or `WHERE` picks a [`Sketch`] from it, in metres, whose lines
//! and areas are then put together as ground, obstacles or places.

mod assembly;
mod degrees;
#[cfg(feature = "drawings")]
mod dxf;
mod formats;
#[cfg(feature = "drawings")]
mod geojson;
mod selection;
mod sketch;
mod wkt;

pub use assembly::{Assembled, DrawnPlace, region_of, words};
pub use degrees::Projection;
pub use formats::Format;
pub use selection::Document;
pub use sketch::{Figure, Purpose, Sketch};
pub use wkt::parse;

use crate::{Diagnostic, Span};

/// The greatest magnitude of a coordinate.
pub const MAX_COORDINATE: f64 = 1e9;

/// The deepest nesting of collections, of blocks, and of outlines within outlines.
pub const MAX_NESTING: usize = 64;

/// The most corners of one floor, and of what one `FILE` takes from a drawing.
pub const MAX_CORNERS: usize = 2_000_000;

pub type Point = [f64; 2];

/// Rings are open, have no point twice in a row, and keep the winding that they were written in.
#[derive(Clone, Debug, PartialEq)]
pub struct Polygon {
    pub outline: Vec<Point>,
    pub holes: Vec<Vec<Point>>,
}

/// A geometry of WKT or GeoJSON, with the cells of its row or its properties.
#[derive(Clone, Debug, Default)]
pub struct Feature {
    pub figures: Vec<Figure>,
    pub properties: Vec<(String, String)>,
    /// The least and the greatest Z value, if there are any.
    pub heights: Option<[f64; 2]>,
    /// Where it stands, if its file is one that messages quote.
    pub span: Option<Span>,
}

/// What is wrong with a file that messages do not quote. It is reported where a scene names the file.
#[derive(Clone, Debug)]
pub struct Fault {
    code: &'static str,
    message: String,
    help: String,
}

impl Fault {
    fn new(code: &'static str, message: impl Into<String>, help: impl Into<String>) -> Fault {
        Fault { code, message: message.into(), help: help.into() }
    }

    fn out_of_range() -> Fault {
        let help = "coordinates lie within ±1e9 m; if the file is in millimetres and does not say so, add `UNITS MM`";
        Fault::new("bad-number", "has a coordinate that is too large, or is no number", help)
    }

    pub fn at(&self, file: &crate::expression::FilePath) -> Diagnostic {
        Diagnostic::error(self.code, file.span, format!("`{}` {}", file.path, self.message)).help(&self.help)
    }
}

/// Widens a range of heights to hold another.
fn widen(heights: &mut Option<[f64; 2]>, height: f64) {
    let [least, most] = heights.unwrap_or([height; 2]);
    *heights = Some([least.min(height), most.max(height)]);
}
