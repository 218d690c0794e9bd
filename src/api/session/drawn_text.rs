//! Writes a drawing as `.vic` text.

use std::collections::BTreeMap;

use crowdc_compiler::{FileId, Files, Program, normalised};
use crowdc_grammar::token::Kind;
use crowdc_grammar::{sobj, vic};

use super::Drawing;
use crate::disk::Disk;
use crate::{Error, ErrorKind};

/// The file under `std/` of each of the library's object types.
pub fn library_types() -> BTreeMap<String, String> {
    let mut types = BTreeMap::new();
    for (file, text) in Disk.library().into_iter().filter(|(file, _)| file.ends_with(".sobj")) {
        for item in sobj::parse(FileId::default(), text, &mut Vec::new()).items {
            if let sobj::tree::Item::Object(object) = item {
                types.insert(object.name.text, file.into());
            }
        }
    }
    types
}

pub fn is_same(name: &str, other: &str) -> bool {
    normalised(name).to_lowercase() == normalised(other).to_lowercase()
}

/// Writes a drawing as `.vic`. Every name in it is either declared already or a single word.
pub struct Writer<'p> {
    pub program: &'p Program,
    /// The world's present time.
    pub seconds: f64,
    /// How many of the units of the scene's file make a metre.
    pub per_metre: f64,
    /// Whether the text is for the session to declare, and not for that file.
    pub is_in_metres: bool,
}

impl Writer<'_> {
    pub fn lines(&self, drawing: &Drawing) -> Result<Vec<String>, Error> {
        let Program { scene, objects, .. } = self.program;
        let places = || scene.places.iter().map(|place| &*place.name);
        Ok(match drawing {
            Drawing::Place { name, floor, corners } => {
                require_free("a place", name, places())?;
                vec![format!("{name} REGION {}", self.points(corners, *floor)?)]
            }
            Drawing::Obstacle { floor, corners } => {
                vec![format!("OBSTACLE {}", self.points(corners, *floor)?)]
            }
            Drawing::Object { name, type_name, floor, position, orientation, settings } => {
                require_free("an object", name, objects.placed.iter().map(|object| &*object.name))?;
                let position = self.points(&[*position], *floor)?;
                // A direction has no unit, but its file scales it all the same.
                let [x, y] = orientation.map(|part| self.number(part));
                let mut lines = Vec::from_iter(self.import_of(type_name)?);
                let with = with_clause(settings)?;
                lines.push(format!(
                    "SOBJ {name} OF {type_name} POSITION {position} ORIENTATION ({x} {y}){with}"
                ));
                lines
            }
            Drawing::Send { group, place, leaves } => {
                require_known("group", group, scene.groups.iter().map(|it| &*it.name))?;
                require_known("place", place, places())?;
                let name = self.free_rule_name(&format!("{group}_to_{place}"));
                let then = if *leaves { " MOTION LEAVE" } else { "" };
                vec![
                    format!("EVENT {name} WHO {group} WHEN TIME {}", self.seconds),
                    format!("REACTION {name} ON {name} MOTION GO TO {place}{then}"),
                ]
            }
        })
    }

    /// The `IMPORT` that an object of that type needs, if the scripts lack the type.
    fn import_of(&self, type_name: &str) -> Result<Option<String>, Error> {
        if self.program.objects.types.iter().any(|ty| is_same(&ty.name, type_name)) {
            return Ok(None);
        }
        let library = library_types();
        let file = library.get(&type_name.to_lowercase()).ok_or_else(|| unknown("object type", type_name))?;
        Ok(Some(format!("IMPORT \"std/{file}\"")))
    }

    fn free_rule_name(&self, stem: &str) -> String {
        let Program { events, crowd, .. } = self.program;
        let taken = || events.iter().chain(crowd.reactions.iter().map(|reaction| &reaction.name));
        let (mut name, mut count) = (stem.to_string(), 1);
        while taken().any(|other| is_same(other, &name)) {
            count += 1;
            name = format!("{stem}_{count}");
        }
        name
    }

    fn points(&self, points: &[[f64; 2]], floor: usize) -> Result<String, Error> {
        let Some(level) = self.program.scene.floors.get(floor) else {
            return Err(Error::new(ErrorKind::Argument, format!("there is no floor with the index {floor}")));
        };
        let length = |metres: f64| self.number(metres * self.per_metre);
        let height = |point: [f64; 2]| match &level.relief {
            None if floor == 0 => String::new(),
            None => format!(" {}", length(level.height)),
            Some(_) => format!(" {}", length((level.height_at(point) * 10.0).round() / 10.0)),
        };
        let point = |&[x, y]: &[f64; 2]| format!("({}{} {})", length(x), height([x, y]), length(y));
        Ok(points.iter().map(point).collect::<Vec<_>>().join(" "))
    }

    /// Rounds a number of the file's units to a micrometre. In metres, it has the very bits that the file would give.
    fn number(&self, units: f64) -> f64 {
        let steps = 1e6 / self.per_metre;
        // Adding zero turns -0 into 0.
        let written = (units * steps).round() / steps + 0.0;
        if self.is_in_metres { written / self.per_metre } else { written }
    }
}

fn is_word(text: &str) -> bool {
    let [token] = vic::tokens(text)[..] else { return false };
    matches!(token.kind, Kind::Word | Kind::Keyword(_)) && token.spelling(text) == text
}

/// It takes no points, whose meaning would depend on the file's units.
fn with_clause(settings: &str) -> Result<String, Error> {
    let mut bindings = Vec::new();
    for setting in settings.split(',').map(str::trim).filter(|setting| !setting.is_empty()) {
        let (name, value) = setting.split_once('=').unwrap_or_default();
        let (name, value) = (name.trim(), value.trim());
        if !is_word(name) || value.parse::<f64>().is_err() && value.parse::<bool>().is_err() {
            let why = format!("{setting:?} is no setting: write them as in `width = 1.5, locked = true`");
            return Err(Error::new(ErrorKind::Argument, why));
        }
        bindings.push(format!("{name} = {value}"));
    }
    Ok(if bindings.is_empty() { String::new() } else { format!(" WITH {}", bindings.join(", ")) })
}

fn require_free<'n>(what: &str, name: &str, mut taken: impl Iterator<Item = &'n str>) -> Result<(), Error> {
    let why = if !is_word(name) {
        format!("{name:?} is no name: write one word of letters, digits and `_`, with no digit first")
    } else if taken.any(|other| is_same(other, name)) {
        format!("there is already {what} `{name}`; choose another name")
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::Argument, why))
}

fn require_known<'n>(what: &str, name: &str, mut known: impl Iterator<Item = &'n str>) -> Result<(), Error> {
    if known.any(|other| is_same(other, name)) { Ok(()) } else { Err(unknown(what, name)) }
}

fn unknown(what: &str, name: &str) -> Error {
    Error::new(ErrorKind::NoName, format!("there is no {what} `{}`", name.escape_debug()))
}
