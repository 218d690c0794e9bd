//! Reads the map that `STREETS FILE` names.

use std::sync::Arc;

use crowdc_grammar::expression::FilePath;
use crowdc_grammar::plan::Projection;
use crowdc_grammar::{Diagnostic, source};
use crowdc_levels::Recent;
use crowdc_streets::osm::{Error, Extract, MOST_NODES};
use xxhash_rust::xxh3::xxh3_128;

use crate::limits;

/// What PBF has after the length and the tag of its first block.
const PBF_SIGNATURE: (usize, &[u8]) = (6, b"OSMHeader");
const SMALLER: &str = "cut out the part that you need, as with `osmium extract`";

pub struct MapFile {
    /// That of its bytes.
    pub hash: u128,
    pub extract: Extract,
    /// About the south-west corner of its roads.
    pub projection: Projection,
}

/// Reading a map is slow beside an edit, so it is kept for as long as a program holds it.
pub fn read_map(written: &FilePath, bytes: &[u8]) -> Result<Arc<MapFile>, Box<Diagnostic>> {
    static RECENT: Recent<MapFile> = Recent::new();
    let error = |code, why: String, help: &str| {
        Box::new(Diagnostic::error(code, written.span, format!("`{}` {why}", written.path)).help(help))
    };
    if bytes.len() > limits::FILE_BYTES {
        return Err(error("too-large", format!("is larger than {} MB", limits::FILE_BYTES >> 20), SMALLER));
    }
    let hash = xxh3_128(bytes);
    RECENT.get_or_make(hash, || {
        let extract = if bytes.get(PBF_SIGNATURE.0..).is_some_and(|rest| rest.starts_with(PBF_SIGNATURE.1)) {
            Extract::from_pbf(bytes)
        } else {
            let text = source::decode(bytes).map_err(|why| Error::Unreadable(format!("is neither XML nor PBF: {why}")));
            text.and_then(|text| Extract::from_xml(&text))
        };
        let extract = extract.map_err(|why| match why {
            Error::TooLarge => error("too-large", format!("has more than {MOST_NODES} nodes"), SMALLER),
            Error::Unreadable(why) => error("bad-plan", why, "export it from OpenStreetMap again as `.osm` or `.osm.pbf`, and unpack it if it is compressed"),
        })?;
        let help = "see that the export has the ways that are tagged `highway`, with their nodes";
        let origin = extract.origin().ok_or_else(|| error("bad-plan", "has no roads".into(), help))?;
        Ok(MapFile { hash, extract, projection: Projection::about(origin) })
    })
}
