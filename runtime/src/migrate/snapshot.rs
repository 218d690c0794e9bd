//! Snapshots, and their bytes.
//!
//! A file is `MAGIC`, the format's version (4 bytes), the XXH3 of the rest (8 bytes), and an LZ4 frame that holds
//! MessagePack. Numbers are little-endian. Structs are maps, so the names of their fields are part of the format.

use std::collections::BTreeMap;
use std::io::{BufWriter, Read};
use std::sync::Arc;

use crowdc_compiler::typed::Typed;
use crowdc_compiler::{Language, Options, limits};
use lz4_flex::frame::{FrameDecoder, FrameEncoder};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::INCONSISTENT;
use crate::migrate::schema::Schema;
use crate::migrate::validation::is_consistent;
use crate::migrate::{format_1, messagepack};
use crate::state::Saved;

const MAGIC: &[u8] = b"crowdc snapshot\n";
const VERSION: u32 = 2;
const DAMAGED: &str = "it is cut short or damaged";

/// A world between two steps.
#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub(crate) schema: Schema,
    pub(crate) state: Saved,
    /// What the host has added to the level, in order. The world only goes on in a program that has it.
    #[serde(default)]
    pub pieces: Vec<Piece>,
}

/// A named part of a scene, with the files that it reads.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Piece {
    pub name: String,
    /// In the scene's language.
    pub text: Arc<str>,
    pub files: BTreeMap<String, Arc<[u8]>>,
}

impl Snapshot {
    /// The number of the next step.
    pub fn steps(&self) -> u64 {
        self.state.shared.step
    }

    /// Sets the options that the run needs to go on: its step, and no default machine if it had none.
    pub fn adapt(&self, options: &mut Options) {
        options.dt.get_or_insert(self.schema.dt);
        if self.schema.scenarios.is_empty() {
            options.is_hosted = true;
            options.must_run = false;
        }
    }

    /// The texts of the orders that may be underway. They go on bit for bit only in a program that has them.
    pub fn orders(&self) -> impl Iterator<Item = Typed> {
        self.schema.orders.iter().map(|text| Typed::Order(Language::Vic, text.clone()))
    }

    /// Whether a file that begins with these bytes is meant to be a snapshot.
    pub fn is_one(start: &[u8]) -> bool {
        start.starts_with(MAGIC)
    }

    /// The bytes of a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.encode(true)
    }

    /// Quicker and smaller than `to_bytes`, but only this very build can read them.
    pub fn to_fleeting_bytes(&self) -> Vec<u8> {
        self.encode(false)
    }

    /// Without names, fields go by their order, so none may be left out when it is empty.
    fn encode(&self, has_names: bool) -> Vec<u8> {
        let mut writer = BufWriter::with_capacity(1 << 16, FrameEncoder::new(Vec::new()));
        let written = if has_names {
            rmp_serde::encode::write_named(&mut writer, self)
        } else {
            rmp_serde::encode::write(&mut writer, self)
        };
        let body = written
            .ok()
            .and_then(|()| writer.into_inner().ok()?.finish().ok())
            .expect("writing to memory cannot fail");
        [MAGIC, &VERSION.to_le_bytes(), &xxh3_64(&body).to_le_bytes(), &body].concat()
    }

    /// The error says what is wrong with the bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Snapshot, String> {
        let Some(rest) = bytes.strip_prefix(MAGIC) else {
            return Err(if MAGIC.starts_with(bytes) { DAMAGED } else { "it is not a snapshot" }.into());
        };
        let (version, rest) = rest.split_first_chunk().ok_or(DAMAGED)?;
        let (checksum, body) = rest.split_first_chunk().ok_or(DAMAGED)?;
        let version = u32::from_le_bytes(*version);
        if version > VERSION {
            return Err(format!(
                "it has format {version}, from a newer crowdc; this one reads up to {VERSION}"
            ));
        }
        if version < 1 || u64::from_le_bytes(*checksum) != xxh3_64(body) {
            return Err(DAMAGED.into());
        }
        let mut unpacked = FrameDecoder::new(body).take(limits::SNAPSHOT_BYTES);
        let read = match version {
            1 => format_1::read(&mut unpacked).map(|(schema, state)| Snapshot {
                schema,
                state,
                pieces: Vec::new(),
            }),
            _ => messagepack::read(&mut unpacked).map_err(Into::into),
        };
        match read {
            Ok(snapshot) if is_consistent(&snapshot.schema, &snapshot.state) => Ok(snapshot),
            Ok(_) => Err(INCONSISTENT.into()),
            Err(_) if unpacked.limit() == 0 => Err("it unpacks to more than a snapshot can hold".into()),
            Err(error) => Err(format!("{DAMAGED}: {error}")),
        }
    }
}
