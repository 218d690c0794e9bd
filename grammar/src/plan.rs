//! Floor plans in WKT.
//!
//! The `wkt` crate reads one geometry, recurses on collections and does not say where it failed. So
//! the text is first cut into its single geometries, each of which the crate then reads.

use std::ops::Range;
use std::str::FromStr;

use logos::Logos;
use wkt::Wkt;

use crate::diagnostic::Report;
use crate::parsing::wording::{decimal_comma, quoted};
use crate::{Diagnostic, FileId, Span, crossing};

/// The greatest magnitude of a coordinate.
pub const MAX_COORDINATE: f64 = 1e9;
/// The deepest nesting of collections.
pub const MAX_NESTING: usize = 64;

const EXAMPLE: &str = "a plan is made of polygons such as `POLYGON ((0 0, 8 0, 8 5, 0 5, 0 0))`";

/// Rings are open, have no point twice in a row, and keep the winding that they were written in.
#[derive(Clone, Debug, PartialEq)]
pub struct Polygon {
    pub outline: Vec<[f64; 2]>,
    pub holes: Vec<Vec<[f64; 2]>>,
}

/// Reads the polygons of one file. Its mistakes are added to `diagnostics`.
pub fn parse(file: FileId, text: &str, diagnostics: &mut Vec<Diagnostic>) -> Vec<Polygon> {
    let pieces = Piece::lexer(text).spanned().map(|(piece, at)| (piece.unwrap_or(Piece::Atom), at)).collect();
    let mut reader = Reader { file, text, pieces, polygons: Vec::new(), report: Report::default() };
    if let Err(error) = reader.read() {
        reader.report.add(*error);
    }
    if reader.polygons.is_empty() && reader.report.errors().is_empty() {
        reader.report.add(reader.error(0, "this plan has no polygon").help(EXAMPLE));
    }
    reader.report.deliver(diagnostics);
    reader.polygons
}

#[derive(Logos, Copy, Clone, PartialEq)]
#[logos(skip r"[\s\u{FEFF}\u{200B}\u{2060}]+")]
enum Piece {
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[regex(r#"[,;|"]"#)]
    Separator,
    /// A word or a number.
    #[regex(r#"[^\s\u{FEFF}\u{200B}\u{2060}(),;|"]+"#)]
    Atom,
}

struct Reader<'a> {
    file: FileId,
    text: &'a str,
    pieces: Vec<(Piece, Range<usize>)>,
    polygons: Vec<Polygon>,
    report: Report,
}

type Outcome<T> = Result<T, Box<Diagnostic>>;

impl<'a> Reader<'a> {
    fn piece(&self, at: usize) -> Option<Piece> {
        self.pieces.get(at).map(|&(piece, _)| piece)
    }

    fn spelling(&self, at: usize) -> &'a str {
        self.pieces.get(at).map_or("", |(_, range)| &self.text[range.clone()])
    }

    fn span(&self, at: usize) -> Span {
        let range = self.pieces.get(at).or(self.pieces.last()).map_or(0..0, |(_, range)| range.clone());
        Span { file: self.file, start: range.start as u32, end: range.end as u32 }
    }

    fn error(&self, at: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error("bad-plan", self.span(at), message)
    }

    fn unclosed(&self, at: usize) -> Box<Diagnostic> {
        Diagnostic::error("unclosed", self.span(at), "this `(` is never closed").help("add `)`").into()
    }

    /// Stops at a mistake after which the geometries cannot be told apart.
    fn read(&mut self) -> Outcome<()> {
        let (mut collections, is_table) = (Vec::new(), self.is_table());
        let mut at = 0;
        while let Some(piece) = self.piece(at) {
            let word = self.spelling(at).to_ascii_uppercase();
            let mut next = at + 1;
            if is_table && collections.is_empty() && !self.begins_geometry(at) {
            } else if piece == Piece::Close {
                collections
                    .pop()
                    .ok_or_else(|| self.error(at, "this `)` closes nothing").help("remove it"))?;
            } else if piece != Piece::Separator && !word.starts_with("SRID=") {
                let shape = word.trim_end_matches('M').trim_end_matches('Z');
                let open = next + usize::from(self.is_tag(next));
                next = open + 1;
                if self.spelling(open).eq_ignore_ascii_case("EMPTY") {
                } else if piece != Piece::Atom || self.piece(open) != Some(Piece::Open) {
                    let message = format!("expected a geometry, found {}", quoted(self.spelling(at)));
                    return Err(self.error(at, message).help(EXAMPLE).into());
                } else if shape != "GEOMETRYCOLLECTION" {
                    next = self.closer(open)? + 1;
                    match self.geometry(shape, at, open..next) {
                        Ok(polygons) => self.polygons.extend(polygons),
                        Err(error) => self.report.add(*error),
                    }
                } else if collections.len() < MAX_NESTING {
                    collections.push(open);
                } else {
                    let message = format!("collections are nested more than {MAX_NESTING} deep");
                    return Err(Diagnostic::error("too-deep", self.span(at), message)
                        .help("list the polygons in one")
                        .into());
                }
            }
            at = next;
        }
        collections.pop().map_or(Ok(()), |open| Err(self.unclosed(open)))
    }

    /// Whether the geometries are a column among others, as GIS tools and databases export them.
    fn is_table(&self) -> bool {
        let header = self.text.trim_start().lines().next().unwrap_or_default().to_ascii_lowercase();
        self.spelling(0) == "\""
            || !header.contains('(') && ["wkt", "geom", "astext"].iter().any(|it| header.contains(it))
    }

    /// In a table, where other columns may have any words and parentheses.
    fn begins_geometry(&self, at: usize) -> bool {
        let word = self.spelling(at).to_ascii_uppercase();
        let is_named = ["POLYGON", "STRING", "POINT", "CURVE", "SURFACE", "GEOMETRYCOLLECTION"]
            .iter()
            .any(|it| word.contains(it));
        let open = at + 1 + usize::from(self.is_tag(at + 1));
        is_named && self.piece(open) == Some(Piece::Open)
    }

    fn is_tag(&self, at: usize) -> bool {
        ["Z", "M", "ZM"].iter().any(|tag| self.spelling(at).eq_ignore_ascii_case(tag))
    }

    fn closer(&self, open: usize) -> Outcome<usize> {
        let mut depth = 0;
        let closer = (open..self.pieces.len()).find(|&at| {
            depth +=
                i32::from(self.pieces[at].0 == Piece::Open) - i32::from(self.pieces[at].0 == Piece::Close);
            depth == 0
        });
        closer.ok_or_else(|| self.unclosed(open))
    }

    /// Reads the geometry that is named at `at`, and whose parentheses are `body`.
    fn geometry(&self, shape: &str, at: usize, body: Range<usize>) -> Outcome<Vec<Polygon>> {
        let name = quoted(self.spelling(at));
        match shape {
            "POLYGON" | "MULTIPOLYGON" => {}
            "POINT" | "MULTIPOINT" | "LINESTRING" | "MULTILINESTRING" | "LINEARRING" => {
                let error = self.error(at, format!("a {name} encloses no area"));
                return Err(error.help("remove it, or export the floor and its walls as polygons").into());
            }
            "CURVEPOLYGON" | "MULTISURFACE" | "CIRCULARSTRING" | "COMPOUNDCURVE" | "MULTICURVE" => {
                let error = self.error(at, format!("a {name} has curves, which a plan cannot have"));
                return Err(error.help("export it as polygons with straight edges").into());
            }
            _ => {
                let error =
                    self.error(at, format!("{name} is not a geometry that a plan can hold")).help(EXAMPLE);
                return Err(error.suggest(shape, ["POLYGON", "MULTIPOLYGON", "GEOMETRYCOLLECTION"]).into());
            }
        }
        // Exporters often leave out the `Z` that the crate needs, so the points decide.
        let tag = ["", "Z", "ZM"][self.dimensions(body.clone())? - 2];
        // A height or a measure that is not set may be no finite number.
        let word = |at| Some(self.spelling(at)).filter(|it| !it.parse().is_ok_and(|it: f64| !it.is_finite()));
        let words: Vec<&str> =
            [shape, tag].into_iter().chain(body.clone().map(|at| word(at).unwrap_or("0"))).collect();
        let polygons = match Wkt::<f64>::from_str(&words.join(" ")) {
            Ok(Wkt::Polygon(polygon)) => vec![polygon],
            Ok(Wkt::MultiPolygon(polygons)) => polygons.into_inner().0,
            _ => {
                let help = match shape {
                    "POLYGON" => "write `POLYGON ((outline), (hole), …)`, with commas between the points",
                    _ => "write `MULTIPOLYGON (((outline), (hole), …), …)`, with commas between the points",
                };
                let message = format!("the parentheses or commas of this {name} are wrong");
                let culprit = body.skip(1).find(|&at| !self.may_follow(at)).unwrap_or(at);
                return Err(self.error(culprit, message).help(help).into());
            }
        };
        let mut starts = body.filter(|&at| self.piece(at) == Some(Piece::Open) && self.is_coordinate(at + 1));
        let mut read = Vec::new();
        for polygon in &polygons {
            let rings = polygon.rings().iter().filter(|ring| !ring.coords().is_empty());
            let rings = rings.map(|ring| self.ring(ring, starts.next().unwrap_or(at)));
            let mut rings = rings.collect::<Outcome<Vec<_>>>()?.into_iter();
            read.extend(
                rings.next().flatten().map(|outline| Polygon { outline, holes: rings.flatten().collect() }),
            );
        }
        Ok(read)
    }

    /// Whether the piece at `at` can come after the one before it, in any polygon.
    fn may_follow(&self, at: usize) -> bool {
        match (self.piece(at - 1), self.piece(at)) {
            (_, Some(Piece::Separator)) if self.spelling(at) != "," => false,
            (Some(Piece::Open | Piece::Separator), next) => matches!(next, Some(Piece::Open | Piece::Atom)),
            (Some(Piece::Close), next) => matches!(next, Some(Piece::Close | Piece::Separator)),
            (_, next) => next != Some(Piece::Open),
        }
    }

    fn is_coordinate(&self, at: usize) -> bool {
        self.piece(at) == Some(Piece::Atom) && !self.spelling(at).eq_ignore_ascii_case("EMPTY")
    }

    /// How many numbers each point has, having checked them all.
    fn dimensions(&self, body: Range<usize>) -> Outcome<usize> {
        let mut dimensions = None;
        for first in body.clone().filter(|&at| self.is_coordinate(at) && !self.is_coordinate(at - 1)) {
            let count = (first..body.end).take_while(|&at| self.is_coordinate(at)).count();
            (first..first + count).try_for_each(|at| self.check_number(at, at < first + 2))?;
            if !(2..=4).contains(&count) || *dimensions.get_or_insert(count) != count {
                // A decimal comma always leaves one of its halves alone.
                let mut halves = [first, first.max(2) - 2].into_iter().filter(|_| count == 1);
                if let Some(error) = halves.find_map(|at| self.decimal_comma(at)) {
                    return Err(error.into());
                }
                let message =
                    format!("expected {} numbers in this point, found {count}", dimensions.unwrap_or(2));
                let span = self.span(first).to(self.span(first + count - 1));
                let help = "write `x y`, with a comma between one point and the next";
                return Err(Diagnostic::error("bad-point", span, message).help(help).into());
            }
        }
        Ok(dimensions.unwrap_or(2))
    }

    fn check_number(&self, at: usize, is_on_ground: bool) -> Outcome<()> {
        let shown = || quoted(self.spelling(at));
        let error = |message| Diagnostic::error("bad-number", self.span(at), message);
        match self.spelling(at).parse::<f64>() {
            Err(_) => Err(error(format!("expected a number, found {}", shown())).into()),
            Ok(value) if is_on_ground && !value.is_finite() => {
                Err(error(format!("{} is not a finite number", shown())).into())
            }
            Ok(value) if is_on_ground && value.abs() > MAX_COORDINATE => {
                let error = error(format!("the coordinate {} is too large", shown()));
                Err(error.help("coordinates lie within ±1e9; check the units of the export").into())
            }
            Ok(_) => Ok(()),
        }
    }

    /// The error, if the pieces from `at` are like `1,5`.
    fn decimal_comma(&self, at: usize) -> Option<Diagnostic> {
        let span = self.span(at).to(self.span(at + 2));
        let number = &self.text[span.start as usize..span.end as usize];
        let (whole, fraction) = number.split_once(',')?;
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        (is_digits(whole.trim_start_matches('-')) && is_digits(fraction)).then(|| decimal_comma(number, span))
    }

    /// Nothing, for a sliver that rounding has collapsed.
    fn ring(&self, ring: &wkt::types::LineString<f64>, at: usize) -> Outcome<Option<Vec<[f64; 2]>>> {
        let mut points: Vec<[f64; 2]> = ring.coords().iter().map(|point| [point.x, point.y]).collect();
        points.dedup();
        if points.first() == points.last() {
            points.pop();
        }
        if points.len() < 3 && ring.coords().len() < 4 {
            let error = self.error(at, "this ring has fewer than three corners, so it encloses no area");
            return Err(error.help("remove it, or add the corners that it lacks").into());
        }
        crossing::check(&points, 1.0, self.span(at))?;
        Ok(Some(points).filter(|points| points.len() >= 3))
    }
}
