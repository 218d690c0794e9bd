//! What a scene gets from DXF and GeoJSON, measured by its area and its bounds.

mod assembly;
mod dxf;
mod maps;
mod refusals;

use crowdc_grammar::plan::{Document, Format, Point, Polygon, Purpose, Sketch};
use crowdc_grammar::vic::tree::{Item, PlanFile, Shape};
use crowdc_grammar::{Diagnostic, vic};

use crate::read;

/// The sections of a DXF file. Spaces separate codes and values, and `~` is a space in a value.
#[derive(Default)]
struct Dxf<'a> {
    header: &'a str,
    layers: &'a str,
    blocks: &'a str,
    entities: &'a str,
}

impl Dxf<'_> {
    fn words(&self) -> Vec<String> {
        let Dxf { header, layers, blocks, entities } = self;
        let text = format!(
            "0 SECTION 2 HEADER {header} 0 ENDSEC 0 SECTION 2 TABLES 0 TABLE 2 LAYER {layers} 0 ENDTAB 0 ENDSEC
             0 SECTION 2 BLOCKS {blocks} 0 ENDSEC 0 SECTION 2 ENTITIES {entities} 0 ENDSEC 0 EOF"
        );
        text.split_whitespace().map(|word| word.replace('~', " ")).collect()
    }

    fn text(&self) -> String {
        self.words().join("\n") + "\n"
    }
}

fn drawing(entities: &str) -> String {
    Dxf { entities, ..Dxf::default() }.text()
}

fn rectangle(layer: &str, [x0, y0, x1, y1]: [i32; 4]) -> String {
    format!("0 LWPOLYLINE 8 {layer} 70 1 10 {x0} 20 {y0} 10 {x1} 20 {y0} 10 {x1} 20 {y1} 10 {x0} 20 {y1} ")
}

/// A `LINE` on layer `a` for each of these.
fn lines(ends: &[[f64; 4]]) -> String {
    ends.iter().map(|[x0, y0, x1, y1]| format!("0 LINE 8 a 10 {x0} 20 {y0} 11 {x1} 21 {y1} ")).collect()
}

/// What a declaration picks from a file. Its `FILE "p"` is written as `@`.
fn pick(declaration: &str, bytes: &[u8]) -> Result<(Sketch, PlanFile, Purpose), Box<Diagnostic>> {
    let (module, errors) = read(vic::parse, &declaration.replace('@', "FILE \"p\""));
    assert_eq!(errors, []);
    let (file, purpose) = match module.items[0].clone() {
        Item::Walkable(Shape::File(file), _) => (file, Purpose::Ground),
        Item::Obstacle { shape: Shape::File(file), .. } => (file, Purpose::Obstacles),
        Item::Places(places) => (places.file, Purpose::Places),
        other => panic!("{other:?}"),
    };
    let document = Format::of("p".as_ref(), bytes).and_then(|format| Document::read(format, bytes));
    let mut sketch = document.map_err(|fault| fault.at(&file.path))?.select(&file, purpose, None)?;
    sketch.settle(sketch.own_projection()).map_err(|fault| fault.at(&file.path))?;
    let crossing = sketch.crossings(file.thickness.is_some(), file.path.span).next();
    crossing.map_or(Ok((sketch, file, purpose)), |error| Err(error.into()))
}

struct Outcome {
    polygons: Vec<Polygon>,
    /// A line for each diagnostic.
    said: String,
}

fn outcome(declaration: &str, bytes: impl AsRef<[u8]>) -> Outcome {
    let thickness = declaration.split_once("THICKNESS ").map(|(_, value)| value.parse().unwrap());
    let (polygons, diagnostics) = match pick(declaration, bytes.as_ref()) {
        Ok((sketch, file, purpose)) => {
            let assembled = sketch.polygons(purpose, thickness, &file.path);
            (assembled.parts, assembled.diagnostics)
        }
        Err(error) => (Vec::new(), vec![*error]),
    };
    let line =
        |it: &Diagnostic| format!("{}: {} ({})\n", it.code, it.message, it.help.as_deref().unwrap_or(""));
    Outcome { polygons, said: diagnostics.iter().map(line).collect() }
}

fn ground(bytes: impl AsRef<[u8]>) -> Outcome {
    outcome("WALKABLE @ LAYER a", bytes)
}

fn area_of(ring: &[Point]) -> f64 {
    let offsets = || ring.iter().map(|point| [point[0] - ring[0][0], point[1] - ring[0][1]]);
    offsets().zip(offsets().skip(1)).map(|([x0, y0], [x1, y1])| x0 * y1 - x1 * y0).sum::<f64>().abs() / 2.0
}

impl Outcome {
    /// It has no diagnostic, that area to within 1%, and those bounds to within 1 cm.
    #[track_caller]
    fn is(&self, area: f64, bounds: [f64; 4]) {
        assert_eq!(self.said, "");
        let net =
            |it: &Polygon| area_of(&it.outline) - it.holes.iter().map(|hole| area_of(hole)).sum::<f64>();
        let found: f64 = self.polygons.iter().map(net).sum();
        assert!((found / area - 1.0).abs() < 0.01, "the area is {found}, not {area}");
        let parts =
            |axis: usize| self.polygons.iter().flat_map(|it| &it.outline).map(move |point| point[axis]);
        let [least, most] =
            [f64::min, f64::max].map(|pick| [0, 1].map(|axis| parts(axis).reduce(pick).unwrap()));
        let found = [least, most].concat();
        assert!(found.iter().zip(bounds).all(|(a, b)| (a - b).abs() < 0.01), "the bounds are {found:?}");
    }

    #[track_caller]
    fn says(&self, words: &str) {
        assert!(self.said.contains(words), "{}", self.said);
    }
}
