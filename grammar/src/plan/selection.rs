//! Picks the part of a plan that a `LAYER` or a `WHERE` names, and says what there is if it names nothing.

use std::collections::BTreeSet;

use super::sketch::Piece;
use super::{Fault, Feature, Format, Purpose, Sketch, widen};
use crate::diagnostic::nearest;
use crate::source::normalised;
use crate::vic::tree::{Filter, PlanFile};
use crate::{Diagnostic, Name};

/// The most layers, properties or values that a message lists.
const MOST_LISTED: usize = 60;

/// A plan's file, as it was read.
pub enum Document {
    Features {
        features: Vec<Feature>,
        is_in_degrees: bool,
    },
    #[cfg(feature = "drawings")]
    Drawing(super::dxf::Drawing),
}

type Outcome<T> = Result<T, Box<Diagnostic>>;

impl Document {
    /// Reads DXF or GeoJSON. WKT goes through [`parse`](super::parse), since messages quote its text.
    #[cfg(feature = "drawings")]
    pub fn read(format: Format, bytes: &[u8]) -> Result<Document, Fault> {
        match format {
            Format::Dxf => super::dxf::read(bytes).map(Document::Drawing),
            _ => super::geojson::read(bytes),
        }
    }

    #[cfg(not(feature = "drawings"))]
    pub fn read(format: Format, _: &[u8]) -> Result<Document, Fault> {
        let what = if format == Format::Dxf { "DXF" } else { "GeoJSON" };
        let help = "build crowdc with the feature `drawings`, or export the plan as WKT";
        Err(Fault::new("bad-plan", format!("is {what}, which this build does not read"), help))
    }

    /// `units` is how many of the scene's `UNITS` make a metre, if it has that line.
    #[cfg_attr(not(feature = "drawings"), expect(unused_variables, reason = "only a drawing has labels"))]
    pub fn select(&self, file: &PlanFile, purpose: Purpose, units: Option<f64>) -> Outcome<Sketch> {
        match self {
            Document::Features { features, is_in_degrees } => {
                let per_metre = units.filter(|_| !is_in_degrees).unwrap_or(1.0);
                Ok(Sketch { is_in_degrees: *is_in_degrees, ..sketch_of(&pick(features, file)?, per_metre) })
            }
            #[cfg(feature = "drawings")]
            Document::Drawing(drawing) => {
                let layers = pick_layers(drawing, file)?;
                let sketch = drawing.sketch(&layers, units, purpose == Purpose::Places);
                Ok(Sketch {
                    used_layers: listed(&drawing.used_layers()),
                    ..sketch.map_err(|it| it.at(&file.path))?
                })
            }
        }
    }
}

/// A layer's or a property's name, as it is compared.
pub(super) fn folded(name: &str) -> String {
    normalised(name.trim()).to_lowercase()
}

impl Feature {
    fn property(&self, key: &str) -> Option<&str> {
        let all = || self.properties.iter();
        let found = all().find(|it| it.0 == key).or_else(|| all().find(|it| folded(&it.0) == folded(key)));
        found.map(|(_, value)| value.trim()).filter(|value| !value.is_empty())
    }
}

fn sketch_of(features: &[&Feature], per_metre: f64) -> Sketch {
    let mut sketch = Sketch { per_metre, ..Sketch::default() };
    for feature in features {
        for height in feature.heights.into_iter().flatten() {
            widen(&mut sketch.heights, height / per_metre);
        }
        for mut figure in feature.figures.iter().cloned() {
            for point in figure.points_mut() {
                *point = point.map(|part| part / per_metre);
            }
            let name = feature.property("name").map(String::from);
            sketch.pieces.push(Piece { figure, name, span: feature.span });
        }
    }
    sketch
}

/// The features that pass every filter. A `LAYER` tests the property `layer`.
fn pick<'a>(features: &'a [Feature], file: &PlanFile) -> Outcome<Vec<&'a Feature>> {
    let mut picked: Vec<_> = features.iter().collect();
    for Filter { property, values } in &file.filters {
        let key = &property.text;
        let known: BTreeSet<_> = picked.iter().filter_map(|it| it.property(key)).collect();
        let scope = match picked.len() == features.len() {
            true => format!("`{}`", file.path.path),
            false => format!("that part of `{}`", file.path.path),
        };
        if known.is_empty() {
            let keys = picked.iter().flat_map(|it| &it.properties).map(|(key, _)| key.as_str()).collect();
            return Err(unknown(format!("{scope} has no property `{key}`"), property, "properties", keys));
        }
        if let Some(value) = values.iter().find(|value| !known.iter().any(|it| is_same(it, &value.text))) {
            let message = format!("{scope} has nothing whose `{key}` is `{}`", value.text);
            return Err(unknown(message, value, "values", known));
        }
        picked
            .retain(|it| it.property(key).is_some_and(|own| values.iter().any(|it| is_same(own, &it.text))));
    }
    Ok(picked)
}

/// Whether two values are the same text in any case, or the same number.
fn is_same(one: &str, other: &str) -> bool {
    one == other || folded(one) == folded(other) || one.parse::<f64>().is_ok_and(|it| other.parse() == Ok(it))
}

/// Whether each of the drawing's layers is picked.
#[cfg(feature = "drawings")]
fn pick_layers(drawing: &super::dxf::Drawing, file: &PlanFile) -> Outcome<Vec<bool>> {
    let path = &file.path.path;
    let used = drawing.used_layers();
    if file.filters.is_empty() && used.len() > 1 {
        let error = Diagnostic::error("missing-part", file.path.span, format!("`{path}` has several layers"));
        return Err(error.help(format!("add `LAYER \"name\"`; its layers are {}", listed(&used))).into());
    }
    let mut picked = vec![file.filters.is_empty(); drawing.layers.len()];
    for Filter { property, values } in &file.filters {
        if folded(&property.text) != "layer" {
            let message = format!("`{path}` is a drawing, which has layers and no properties");
            let error = Diagnostic::error("unknown-layer", property.span, message);
            return Err(error
                .help(format!("write `LAYER \"name\"`; its layers are {}", listed(&used)))
                .into());
        }
        for value in values {
            let Some(layer) = drawing.layer_named(&value.text) else {
                return Err(unknown(
                    format!("`{path}` has no layer `{}`", value.text),
                    value,
                    "layers",
                    used,
                ));
            };
            picked[layer] = true;
        }
    }
    Ok(picked)
}

fn unknown(message: String, written: &Name, plural: &str, known: BTreeSet<&str>) -> Box<Diagnostic> {
    let guess = nearest(&written.text, known.iter().copied()).map(|near| format!("did you mean `{near}`? "));
    let help = match known.is_empty() {
        true => format!("it has no {plural}"),
        false => format!("{}its {plural} are {}", guess.unwrap_or_default(), listed(&known)),
    };
    Diagnostic::error("unknown-layer", written.span, message).help(help).into()
}

fn listed(names: &BTreeSet<&str>) -> String {
    let shown = |name: &&str| {
        format!("`{}`", name.chars().filter(|it| !it.is_control()).take(80).collect::<String>())
    };
    let list = names.iter().take(MOST_LISTED).map(shown).collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(MOST_LISTED) {
        0 => list,
        more => format!("{list} and {more} more"),
    }
}
