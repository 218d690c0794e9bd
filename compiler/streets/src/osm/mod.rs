//! Reads OpenStreetMap. What a map lacks or has wrong gets a default, and is counted in the [`Notes`].

mod convert;
#[cfg(feature = "maps")]
mod pbf;
mod tags;
#[cfg(feature = "maps")]
mod xml;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

pub use convert::Notes;

/// The most nodes that a file may have.
pub const MOST_NODES: usize = 2_000_000;

/// A longitude and a latitude.
pub type Degrees = [f64; 2];

/// Only those that are read are kept.
type Tags = BTreeMap<String, String>;

/// What a file has, as far as it is about streets.
#[derive(Default)]
pub struct Extract {
    /// Two opposite corners of the area that was asked for.
    bounds: Option<[Degrees; 2]>,
    positions: FxHashMap<i64, Degrees>,
    /// By id, so that the order of the file does not count.
    tagged_nodes: BTreeMap<i64, Tags>,
    ways: BTreeMap<i64, (Vec<i64>, Tags)>,
    relations: BTreeMap<i64, (Vec<Member>, Tags)>,
    /// How many nodes had no position that could be read.
    bad_nodes: usize,
}

struct Member {
    id: i64,
    is_way: bool,
    role: String,
}

#[derive(Debug)]
pub enum Error {
    TooLarge,
    /// The reason follows the name of the file.
    Unreadable(String),
}

#[cfg(not(feature = "maps"))]
impl Extract {
    pub fn from_xml(_: &str) -> Result<Extract, Error> {
        Err(Error::Unreadable("cannot be read: this build lacks the feature `maps`".into()))
    }

    pub fn from_pbf(_: &[u8]) -> Result<Extract, Error> {
        Extract::from_xml("")
    }
}

#[cfg(feature = "maps")]
impl Extract {
    pub fn from_xml(text: &str) -> Result<Extract, Error> {
        xml::read(text)
    }

    pub fn from_pbf(bytes: &[u8]) -> Result<Extract, Error> {
        pbf::read(bytes)
    }

    fn add_node(&mut self, id: i64, position: Option<Degrees>, tags: Tags) -> Result<(), Error> {
        match position.filter(|&[east, north]| east.abs() <= 180.0 && north.abs() <= 90.0) {
            Some(position) => _ = self.positions.insert(id, position),
            None => self.bad_nodes += 1,
        }
        if !tags.is_empty() {
            self.tagged_nodes.insert(id, tags);
        }
        if self.positions.len() > MOST_NODES { Err(Error::TooLarge) } else { Ok(()) }
    }

    fn add_way(&mut self, id: i64, nodes: Vec<i64>, tags: Tags) {
        self.ways.insert(id, (nodes, tags));
    }

    fn add_relation(&mut self, id: i64, members: Vec<Member>, tags: Tags) {
        if tags.contains_key("restriction") || tags.contains_key("building") {
            self.relations.insert(id, (members, tags));
        }
    }
}

#[cfg(feature = "maps")]
fn add_tag(tags: &mut Tags, key: &str, value: &str) {
    if tags::is_read(key) {
        tags.insert(key.into(), value.trim().into());
    }
}
