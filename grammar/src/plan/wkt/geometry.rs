//! Reads geometries in WKT.
//!
//! The `wkt` crate reads one geometry, recurses on collections and does not say where it failed. So
//! the text is first cut into its single geometries, each of which the crate then reads.

use std::ops::Range;
use std::str::FromStr;

use logos::Logos;
use wkt::Wkt;

use super::EXAMPLE;
use crate::diagnostic::Report;
use crate::parsing::wording::{decimal_comma, quoted};
use crate::plan::{Feature, Figure, MAX_COORDINATE, MAX_NESTING, Polygon, widen};
use crate::source::bad_byte_in;
use crate::{Diagnostic, Span};

const AREAS: [&str; 8] = [
    "POLYGON",
    "MULTIPOLYGON",
    "GEOMETRYCOLLECTION",
    "MULTISURFACE",
    "CURVEPOLYGON",
    "POLYHEDRALSURFACE",
    "TIN",
    "TRIANGLE",
];
const LINES_AND_POINTS: [&str; 5] = ["POINT", "MULTIPOINT", "LINESTRING", "MULTILINESTRING", "LINEARRING"];
const CURVES: [&str; 3] = ["CIRCULARSTRING", "COMPOUNDCURVE", "MULTICURVE"];

/// What some text is, to judge by its start.
#[derive(Copy, Clone, PartialEq)]
pub enum Content {
    Area,
    /// A line or a point.
    Other,
    /// A geometry in hexadecimal WKB, as PostGIS writes a bare column.
    Hex,
    Text,
}

pub fn content_of(text: &str) -> Content {
    let mut words = Piece::lexer(text).spanned().map(|(_, at)| &text[at]).peekable();
    if words.next_if(|word| word.to_ascii_uppercase().starts_with("SRID=")).is_some() {
        words.next();
    }
    let first = words.next().unwrap_or_default();
    words.next_if(|word| is_tag(word));
    let is_geometry = words.next().is_some_and(|word| word == "(" || word.eq_ignore_ascii_case("EMPTY"));
    let is_listed = |word: &str| {
        let shape = shape_named(word);
        AREAS.iter().chain(&LINES_AND_POINTS).chain(&CURVES).any(|known| *known == shape)
    };
    // `Point (east)` is a name.
    let has_body = words
        .next()
        .is_none_or(|word| word == "(" || word.parse::<f64>().is_ok() || is_listed(word) || word == "EMPTY");
    match is_geometry && is_listed(first) && has_body {
        true if AREAS.contains(&&*shape_named(first)) => Content::Area,
        true => Content::Other,
        false if is_hex(first) => Content::Hex,
        false => Content::Text,
    }
}

/// Adds the geometries in that span to the features. Gives whether it holds nothing else.
pub fn read(text: &str, span: Span, features: &mut Vec<Feature>, report: &mut Report) -> bool {
    let start = span.start as usize;
    let pieces = Piece::lexer(&text[start..span.end as usize]).spanned();
    let pieces =
        pieces.map(|(piece, at)| (piece.unwrap_or(Piece::Atom), start + at.start..start + at.end)).collect();
    let mut reader = Reader { whole: span, text, pieces, features, report, has_other_text: false };
    if let Err(error) = reader.read() {
        reader.report.add(*error);
    }
    !reader.has_other_text
}

/// The shape that a word names. The word is in capitals, and without a `Z` or an `M` that is joined on.
fn shape_named(word: &str) -> String {
    word.to_ascii_uppercase().trim_end_matches('M').trim_end_matches('Z').into()
}

fn is_tag(word: &str) -> bool {
    ["Z", "M", "ZM"].iter().any(|tag| word.eq_ignore_ascii_case(tag))
}

fn is_hex(word: &str) -> bool {
    /// The fewest digits that a point has.
    const FEWEST_DIGITS: usize = 42;
    let digits = word.trim_start_matches(['\\', 'x']);
    digits.len() >= FEWEST_DIGITS
        && ["00", "01"].iter().any(|order| digits.starts_with(order))
        && digits.bytes().all(|it| it.is_ascii_hexdigit())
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
    whole: Span,
    text: &'a str,
    pieces: Vec<(Piece, Range<usize>)>,
    features: &'a mut Vec<Feature>,
    report: &'a mut Report,
    has_other_text: bool,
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
        Span { start: range.start as u32, end: range.end as u32, ..self.whole }
    }

    fn error(&self, at: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error("bad-plan", self.span(at), message)
    }

    fn unclosed(&self, at: usize) -> Box<Diagnostic> {
        Diagnostic::error("unclosed", self.span(at), "this `(` is never closed").help("add `)`").into()
    }

    /// Stops at a mistake after which the geometries cannot be told apart.
    fn read(&mut self) -> Outcome<()> {
        let mut collections = Vec::new();
        let mut at = 0;
        while let Some(piece) = self.piece(at) {
            let mut next = at + 1;
            if piece == Piece::Close {
                collections
                    .pop()
                    .ok_or_else(|| self.error(at, "this `)` closes nothing").help("remove it"))?;
            } else if piece != Piece::Separator
                && !self.spelling(at).to_ascii_uppercase().starts_with("SRID=")
            {
                let shape = shape_named(self.spelling(at));
                let open = next + usize::from(is_tag(self.spelling(next)));
                next = open + 1;
                let is_collection =
                    shape == "GEOMETRYCOLLECTION" || shape == "MULTISURFACE" && self.is_coordinate(open + 1);
                if self.spelling(open).eq_ignore_ascii_case("EMPTY") {
                } else if piece != Piece::Atom || self.piece(open) != Some(Piece::Open) {
                    self.has_other_text = true;
                    return Err(self.no_geometry(at).into());
                } else if !is_collection {
                    next = self.closer(open)? + 1;
                    self.has_other_text |= content_of(&self.text[self.pieces[at].1.start..]) == Content::Text;
                    // Mending a polygon leaves such crumbs beside it.
                    let is_crumb = !collections.is_empty() && LINES_AND_POINTS.contains(&&*shape);
                    if !is_crumb && let Err(error) = self.add_geometry(&shape, at, open..next) {
                        self.report.add(*error);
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

    fn no_geometry(&self, at: usize) -> Diagnostic {
        if is_hex(self.spelling(at)) {
            let error = self.error(at, "this geometry is in hexadecimal EWKB, and a plan must be WKT");
            return error.help("export `ST_AsText(geom)` in place of the bare column");
        }
        bad_byte_in(self.spelling(at), self.span(at)).unwrap_or_else(|| {
            self.error(at, format!("expected a geometry, found {}", quoted(self.spelling(at)))).help(EXAMPLE)
        })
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
    fn add_geometry(&mut self, shape: &str, at: usize, body: Range<usize>) -> Outcome<()> {
        let name = quoted(self.spelling(at));
        let is_straight =
            !body.clone().any(|at| self.is_coordinate(at) && self.piece(at + 1) == Some(Piece::Open));
        let shape = match shape {
            "MULTISURFACE" if is_straight => "MULTIPOLYGON",
            "CURVEPOLYGON" if is_straight => "POLYGON",
            other => other,
        };
        match shape {
            "POLYGON" | "MULTIPOLYGON" => {}
            _ if LINES_AND_POINTS.contains(&shape) => {
                let error = self.error(at, format!("a {name} encloses no area"));
                return Err(error.help("remove it, or export the floor and its walls as polygons").into());
            }
            _ if CURVES.contains(&shape) || ["CURVEPOLYGON", "MULTISURFACE"].contains(&shape) => {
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
        let is_unset = |word: &str| word.parse().is_ok_and(|it: f64| !it.is_finite());
        let word = |at| Some(self.spelling(at)).filter(|it| !is_unset(it));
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
        let mut starts =
            body.clone().filter(|&at| self.piece(at) == Some(Piece::Open) && self.is_coordinate(at + 1));
        let mut read = Vec::new();
        for polygon in &polygons {
            let rings = polygon.rings().iter().filter(|ring| !ring.coords().is_empty());
            let rings = rings.map(|ring| self.ring(ring, starts.next().unwrap_or(at)));
            let mut rings = rings.collect::<Outcome<Vec<_>>>()?.into_iter();
            read.extend(
                rings.next().flatten().map(|outline| Polygon { outline, holes: rings.flatten().collect() }),
            );
        }
        let has_measure_only = [at, at + 1].iter().any(|&it| {
            let word = self.spelling(it).to_ascii_uppercase();
            word.ends_with('M') && !word.ends_with("ZM")
        });
        self.features.push(Feature {
            figures: read.into_iter().map(Figure::Area).collect(),
            properties: Vec::new(),
            heights: if tag.is_empty() || has_measure_only { None } else { self.heights(body) },
            span: Some(self.span(at)),
        });
        Ok(())
    }

    /// The range of the heights, which are the third numbers of the points.
    fn heights(&self, body: Range<usize>) -> Option<[f64; 2]> {
        let mut heights = None;
        for first in body.filter(|&at| self.is_coordinate(at) && !self.is_coordinate(at - 1)) {
            if let Some(height) =
                self.spelling(first + 2).parse().ok().filter(|it: &f64| it.abs() <= MAX_COORDINATE)
            {
                widen(&mut heights, height);
            }
        }
        heights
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
            Err(_) => Err(bad_byte_in(self.spelling(at), self.span(at))
                .unwrap_or_else(|| error(format!("expected a number, found {}", shown())))
                .into()),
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
        Ok(Some(points).filter(|points| points.len() >= 3))
    }
}
