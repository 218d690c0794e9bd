//! Picks what the scenes take from their plans, projects it about one origin, and names the places in it.

use std::path::Path;
use std::sync::Arc;

use crowdc_grammar::diagnostic::MAX_ERRORS;
use crowdc_grammar::expression::FilePath;
use crowdc_grammar::plan::{self, Document, DrawnPlace, Purpose, Sketch};
use crowdc_grammar::vic::tree::{Item, Places, PlanFile, Shape};
use crowdc_grammar::{Diagnostic, Name, Span};
use crowdc_models::FileError;
use rustc_hash::{FxHashMap, FxHashSet};

use super::scripts::Scripts;

/// A `FILE` of a scene.
pub struct Request {
    pub file: PlanFile,
    pub purpose: Purpose,
    /// The name of its one place, if it is a `REGION`.
    pub name: Option<Name>,
    /// What its places are called if the plan does not name them.
    pub stem: String,
    /// How many of the scene's `UNITS` make a metre, if it says.
    pub units: Option<f64>,
    /// `None` until it is read, and if it cannot be.
    pub document: Option<Arc<Document>>,
}

impl Request {
    pub fn of(item: &Item, units: Option<f64>) -> Option<Request> {
        let (file, purpose, stem) = match item {
            Item::Walkable(Shape::File(file), _) => (file, Purpose::Ground, String::new()),
            Item::Obstacle { shape: Shape::File(file), .. } => (file, Purpose::Obstacles, String::new()),
            Item::Places(places) => (&places.file, Purpose::Places, stem_of(places)),
            _ => return None,
        };
        let name = match item {
            Item::Places(Places { each, .. }) if !each.name.text.is_empty() => Some(each.name.clone()),
            _ => None,
        };
        Some(Request { file: file.clone(), purpose, name, stem, units, document: None })
    }

    /// Where the names of its places stand.
    fn name_span(&self) -> Span {
        self.name.as_ref().map_or(self.file.path.span, |name| name.span)
    }
}

/// The first of the tag, the layer or the value, and the file's name that can begin a name.
fn stem_of(Places { file, each, .. }: &Places) -> String {
    let written = each.tags.first().into_iter().chain(file.filters.first().map(|filter| &filter.values[0]));
    let file_name = Path::new(&file.path.path).file_stem().and_then(|it| it.to_str());
    let mut stems = written.map(|name| name.text.as_str()).chain(file_name).map(plan::words);
    stems.find(|stem| stem.starts_with(char::is_alphabetic)).unwrap_or("place".into())
}

/// Fills in `Scripts::plans` and `Scripts::places`.
pub fn pick_all(requests: &[Request], scripts: &mut Scripts, diagnostics: &mut Vec<Diagnostic>) {
    let mut picked: Vec<(&Request, Sketch)> = Vec::new();
    for request in requests {
        let Some(document) = &request.document else { continue };
        match document.select(&request.file, request.purpose, request.units) {
            Ok(sketch) => picked.push((request, sketch)),
            Err(error) => diagnostics.push(*error),
        }
    }
    let grounds = picked.iter().filter(|(request, _)| request.purpose == Purpose::Ground);
    let of_the_map = scripts.maps.values().next().map(|map| map.projection);
    let projection =
        of_the_map.or_else(|| grounds.chain(&picked).find_map(|(_, sketch)| sketch.own_projection()));
    let mut namer = Namer::default();
    for (request @ Request { file, purpose, name, stem, .. }, mut sketch) in picked {
        let (path, has_thickness) = (&file.path, file.thickness.is_some());
        let errors: Vec<_> = match sketch.settle(projection) {
            Ok(()) => sketch.crossings(has_thickness, path.span).take(MAX_ERRORS).collect(),
            Err(fault) => vec![fault.at(path)],
        };
        if !errors.is_empty() {
            diagnostics.extend(errors);
        } else if *purpose == Purpose::Places {
            let mut places = sketch.places(has_thickness, path);
            diagnostics.append(&mut places.diagnostics);
            match (name, &mut places.parts[..]) {
                (None, places) => namer.name(places, stem),
                (Some(_), []) => {}
                (Some(name), [place]) => place.name.clone_from(&name.text),
                (Some(_), several) => {
                    let message = format!(
                        "this part of `{}` has {} outlines, and a `REGION` is one",
                        path.path,
                        several.len()
                    );
                    let help = "pick one of them, or make a place of each with `PLACES FILE … TAG name`";
                    diagnostics.push(Diagnostic::error("bad-plan", path.span, message).help(help));
                    continue;
                }
            }
            scripts.places.insert(request.name_span(), places.parts);
        } else {
            scripts.plans.insert(path.span, sketch);
        }
    }
    // Places that are missing could have had any name.
    let lacks_places = |it: &Request| scripts.places.get(&it.name_span()).is_none_or(Vec::is_empty);
    scripts.incomplete |= requests.iter().filter(|it| it.purpose == Purpose::Places).any(lacks_places);
}

/// Gives the places of all plans different names. Its keys are in lower case.
#[derive(Default)]
struct Namer {
    taken: FxHashSet<String>,
    /// The last number that has been put after each name.
    numbers: FxHashMap<String, usize>,
}

impl Namer {
    /// Places with no name, or with one name between them, are numbered as in `exits_1`.
    fn name(&mut self, places: &mut [DrawnPlace], stem: &str) {
        let mut counts = FxHashMap::<String, usize>::default();
        for place in places.iter_mut().filter(|it| !it.name.is_empty()) {
            if !place.name.starts_with(|first: char| first.is_alphabetic() || first == '_') {
                place.name = format!("{stem}_{}", place.name);
            }
            *counts.entry(place.name.to_lowercase()).or_default() += 1;
        }
        let mut unsettled = Vec::new();
        for place in places {
            let key = place.name.to_lowercase();
            if counts.get(&key) != Some(&1) || !self.taken.insert(key) {
                unsettled.push(place);
            }
        }
        for place in unsettled {
            let base = if place.name.is_empty() { stem.into() } else { place.name.clone() };
            let number = self.numbers.entry(base.to_lowercase()).or_default();
            loop {
                *number += 1;
                place.name = format!("{base}_{number}");
                if self.taken.insert(place.name.to_lowercase()) {
                    break;
                }
            }
        }
    }
}

pub fn mesh_error(file: &FilePath, FileError { code, message, help }: FileError) -> Diagnostic {
    Diagnostic::error(code, file.span, format!("`{}` {message}", file.path)).help(help)
}
