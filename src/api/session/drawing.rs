//! Edits that are drawn on the plan, and the `.vic` lines that keep them.

use std::collections::BTreeMap;
use std::path::Path;

use crowdc_compiler::typed::Typed;
use crowdc_compiler::{FileId, Source};
use crowdc_grammar::token::Kind;
use crowdc_grammar::vic;
use serde::Deserialize;

use super::Session;
use super::drawn_text::{Writer, is_same, library_types};
use crate::api::project::Compiled;
use crate::{Error, Language, Report};

/// Something to add to a scene with [`Session::draw`]. Points are in metres, and a floor is an index into
/// [`Scene::floors`](crate::Scene::floors).
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum Drawing {
    /// A place with a `REGION`.
    Place {
        /// A name that no place has.
        name: String,
        /// The floor that it lies on.
        floor: usize,
        /// Two make a box, and more a polygon.
        corners: Vec<[f64; 2]>,
    },
    /// An `OBSTACLE`.
    Obstacle {
        /// The floor that it stands on.
        floor: usize,
        /// Two make a box, and more a polygon.
        corners: Vec<[f64; 2]>,
    },
    /// A smart object. A type from the library is imported with it.
    Object {
        /// A name that no object has.
        name: String,
        /// One of [`Session::object_types`].
        type_name: String,
        /// The floor that it stands on.
        floor: usize,
        /// Where it stands.
        position: [f64; 2],
        /// The direction of its x axis.
        orientation: [f64; 2],
        /// Numbers and booleans for its `WITH`, as in `width = 2, locked = true`. It may be empty.
        settings: String,
    },
    /// An event at the present time, and a reaction to it that sends a group to a place.
    Send {
        /// The name of a declared group.
        group: String,
        /// The name of the place.
        place: String,
        /// Whether each member leaves the world on arriving.
        leaves: bool,
    },
}

/// The line for the scene's file, by the text that was declared for it. They differ if the file has `UNITS`,
/// because typed text is always in metres.
pub(super) type DrawnLines = BTreeMap<String, String>;

impl Session {
    /// Adds a drawing as an ordinary edit. Returns the lines that make the same addition to the
    /// [`scene_file`](Session::scene_file), in that file's `UNITS`. A drawing never replaces a declaration.
    ///
    /// ```
    /// # use crowdc::{Drawing, Scripts, Session, Settings};
    /// let scripts = Scripts::new().text("a.vic", "UNITS CM  WALKABLE (0 0) (900 600)");
    /// let (mut session, _report) = Session::new(&scripts, &Settings::new())?;
    /// let (lines, _report) = session.draw(&Drawing::Obstacle { floor: 0, corners: vec![[1.0, 1.0], [2.5, 3.0]] })?;
    /// assert_eq!(lines, ["OBSTACLE (100 100) (250 300)"]);
    /// # Ok::<(), crowdc::Error>(())
    /// ```
    pub fn draw(&mut self, drawing: &Drawing) -> Result<(Vec<String>, Report), Error> {
        let Compiled { program, sources, .. } = self.draft().compile_edit().try_into()?;
        let per_metre = self.scene_file().map_or(1.0, |path| units_of(path, &sources));
        let seconds = self.world.scene().seconds_in(self.world.steps());
        let write =
            |is_in_metres| Writer { program: &program, seconds, per_metre, is_in_metres }.lines(drawing);
        let (declared, lines) = (write(true)?, write(false)?);
        let report = self.declare(&Vec::from_iter(declared.iter().map(|text| (Language::Vic, text))))?;
        self.drawn.extend(declared.into_iter().zip(lines.clone()));
        Ok((lines, report))
    }

    /// The lines of the drawings that are in force and in no file, oldest first.
    pub fn drawn_lines(&self) -> Vec<String> {
        self.latest
            .options
            .typed
            .iter()
            .filter_map(|typed| self.drawn_line(typed))
            .map(String::from)
            .collect()
    }

    /// The file that drawn lines are written for. Of the `.vic` files that the session was started with, it is the one
    /// that is named after its folder, or else the first.
    pub fn scene_file(&self) -> Option<&Path> {
        let is_scene = |path: &&Path| Language::of(path) == Some(Language::Vic);
        let mut scenes = self.latest.entries().iter().map(AsRef::as_ref).filter(is_scene);
        let namesake =
            scenes.clone().find(|path| path.file_stem() == path.parent().and_then(Path::file_name));
        namesake.or(scenes.next()).or(self.files().find(is_scene))
    }

    /// The names of the object types that can be drawn: those of the scripts, and then the rest of the library's.
    pub fn object_types(&self) -> Vec<String> {
        let types = &self.world.runtime.program().objects.types;
        let mut names: Vec<_> = types.iter().map(|ty| ty.name.clone()).collect();
        let others =
            library_types().into_keys().filter(|name| !types.iter().any(|ty| is_same(&ty.name, name)));
        names.extend(others);
        names
    }

    pub(super) fn drawn_line(&self, typed: &Typed) -> Option<&str> {
        let Typed::Declarations(_, text) = typed else { return None };
        self.drawn.get(&**text).map(String::as_str)
    }
}

/// Whether a scene's text has that line, in any layout and case.
pub(super) fn has_line(scene: &str, line: &str) -> bool {
    let words_of = |text: &str| -> Vec<_> {
        let code = vic::tokens(text).into_iter().filter(|it| !matches!(it.kind, Kind::Comment | Kind::Comma));
        code.map(|token| token.spelling(text).to_lowercase()).collect()
    };
    let (words, wanted) = (words_of(scene), words_of(line));
    // With one more point, it would be another shape.
    let ends_at = |end: usize| words.get(end).is_none_or(|next| next != "(");
    words.windows(wanted.len()).enumerate().any(|(at, run)| run == wanted && ends_at(at + run.len()))
}

/// How many of a scene file's units make a metre.
fn units_of(path: &Path, sources: &[Source]) -> f64 {
    let Some(source) = sources.iter().find(|source| Path::new(&source.name) == path) else { return 1.0 };
    for item in vic::parse(FileId::default(), &source.text, &mut Vec::new()).items {
        if let vic::tree::Item::Units { per_metre, .. } = item {
            return per_metre;
        }
    }
    1.0
}
