//! What a host adds to the level, moves in it, and takes out of it.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use crowdc_runtime::Piece;

use super::{Error, ErrorKind};

/// Pieces, obstacles and objects that come, move or go together, at the step that [`World::schedule`](crate::World::schedule)
/// names. They share one set of names. Whatever is put under a name replaces what had that name.
///
/// ```
/// let change = crowdc::LevelChange::new()
///     .piece("yard", r#"WALKABLE FILE "yard.wkt"  well POSITION (25 5)"#)
///     .file("yard", "yard.wkt", "POLYGON ((20 0, 30 0, 30 10, 20 10, 20 0))")
///     .obstacle("cart", &[[4.0, 4.0], [6.0, 5.0]], 0.0)
///     .object("seat", "bench", [8.0, 1.0, 0.0], [0.0, 1.0])
///     .remove("cellar");
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct LevelChange {
    edits: Vec<Edit>,
    /// What was wrong with the first call that had a mistake.
    mistake: Option<String>,
}

#[derive(Clone)]
enum Edit {
    Put(Piece),
    Remove(String),
}

impl LevelChange {
    /// A change of nothing.
    pub fn new() -> LevelChange {
        LevelChange::default()
    }

    /// Puts a piece of the level, written as a `.vic` file. It can use all that the scripts and the other pieces declare.
    pub fn piece(mut self, name: &str, text: &str) -> LevelChange {
        let is_fit = |letter: char| !letter.is_control() && !"/\\:<>".contains(letter);
        if name.is_empty() || !name.chars().all(is_fit) {
            return self
                .mistaken(format!("{name:?} is no name for a piece: it is empty, or has one of / \\ : < >"));
        }
        self.edits.push(Edit::Put(Piece { name: name.into(), text: text.into(), files: BTreeMap::new() }));
        self
    }

    /// Gives a file to a piece that this change has put: a plan, a table, a shape or a script to import. A piece reads
    /// nothing else but the library.
    pub fn file(mut self, piece: &str, name: &str, bytes: impl AsRef<[u8]>) -> LevelChange {
        let found = self.edits.iter_mut().rev().find_map(|edit| match edit {
            Edit::Put(own) if own.name == piece => Some(own),
            _ => None,
        });
        let Some(own) = found else {
            return self.mistaken(format!("put the piece `{piece}` before its file `{name}`"));
        };
        own.files.insert(name.into(), bytes.as_ref().into());
        self
    }

    /// Puts an obstacle on the floor nearest to that height. Its outline is a polygon, or two corners of a box.
    pub fn obstacle(self, name: &str, outline: &[[f64; 2]], height: f64) -> LevelChange {
        if outline.len() < 2 || !outline.as_flattened().iter().chain([&height]).all(|it| it.is_finite()) {
            return self
                .mistaken(format!("the obstacle `{name}` needs two corners or more, and finite numbers"));
        }
        let mut text = String::from("OBSTACLE");
        for [x, y] in outline {
            _ = write!(text, " ({x} {height} {y})");
        }
        self.piece(name, &text)
    }

    /// Puts a smart object of a type that the scripts or a piece import, with its x axis along `axis`. Scripts know it by
    /// that name. If it was there already, it keeps its variables, and its processes begin again.
    pub fn object(self, name: &str, ty: &str, position: [f64; 3], axis: [f64; 2]) -> LevelChange {
        let is_word =
            |word: &str| !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || it == '_');
        if !is_word(name) || !is_word(ty) {
            return self.mistaken(format!(
                "the name and the type of an object are single words, not {name:?} and {ty:?}"
            ));
        }
        if !position.iter().chain(&axis).all(|it| it.is_finite()) {
            return self.mistaken(format!("the position and the axis of `{name}` must be finite"));
        }
        let ([x, y, height], [along, across]) = (position, axis);
        self.piece(
            name,
            &format!("SOBJ {name} OF {ty} POSITION ({x} {height} {y}) ORIENTATION ({along} {across})"),
        )
    }

    /// Takes out a piece, an obstacle or an object that a change has put.
    pub fn remove(mut self, name: &str) -> LevelChange {
        self.edits.push(Edit::Remove(name.into()));
        self
    }

    fn mistaken(mut self, why: String) -> LevelChange {
        self.mistake.get_or_insert(why);
        self
    }

    /// The level after this change. A new piece comes last, so that the others' places and objects keep their numbers.
    pub(super) fn applied_to(&self, pieces: &[Piece]) -> Result<Vec<Piece>, Error> {
        if let Some(why) = &self.mistake {
            return Err(Error::new(ErrorKind::Argument, why));
        }
        let mut pieces = pieces.to_vec();
        for edit in &self.edits {
            let (Edit::Put(Piece { name, .. }) | Edit::Remove(name)) = edit;
            match (edit, pieces.iter().position(|piece| piece.name == *name)) {
                (Edit::Put(piece), Some(index)) => pieces[index] = piece.clone(),
                (Edit::Put(piece), None) => pieces.push(piece.clone()),
                (Edit::Remove(_), Some(index)) => _ = pieces.remove(index),
                (Edit::Remove(_), None) => {
                    let why = format!("no change has put a piece, an obstacle or an object called `{name}`");
                    return Err(Error::new(ErrorKind::NoName, why));
                }
            }
        }
        Ok(pieces)
    }
}

impl fmt::Debug for LevelChange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let edits = self.edits.iter().map(|edit| match edit {
            Edit::Put(piece) => ("put", &piece.name),
            Edit::Remove(name) => ("remove", name),
        });
        f.debug_list().entries(edits).finish()
    }
}
