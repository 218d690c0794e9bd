//! Hashes whatever serde can serialise, so that a new field of the state is hashed with no further code.
//!
//! The hash follows values, and not the numbers that the compiler gave to names. `meaning_of` lists the exceptions.

use std::fmt;

use crowdc_compiler::frame::{Content, LayoutId};
use crowdc_compiler::objects::RoutineId;
use crowdc_compiler::{Program, Type};
use serde::ser::{self, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// How the integers inside a field are hashed.
#[derive(Copy, Clone, PartialEq)]
enum Meaning {
    Plain,
    /// Not at all, nor is anything else in the field.
    Ignored,
    /// The rest are numbers that depend on the order of the scripts' text. Each is hashed by its name or its text.
    Event,
    String,
    Status,
    Request,
    Routine,
    Interaction,
    Draw,
}

/// `part` is a field of a struct or a variant, or a variant of an enum.
#[inline(always)]
fn meaning_of(owner: &str, part: &str) -> Meaning {
    match (owner, part) {
        // `World::hash` takes frames by their layouts, tables row by row, and backlogs with their machines.
        ("Sendings", "backlogs")
        | ("SharedState", "globals" | "object_words")
        | ("State", "tables")
        | ("Crowd", "frames" | "frame_size")
        | ("Process", "frame")
        | ("Newcomer", "machine" | "arguments")
        | ("Direction", "running" | "next") => Meaning::Ignored,
        // These say where the compiler has put something, or hold words whose types only the code knows.
        ("Resident", "table" | "row")
        | ("Order" | "Action", "machine" | "owner")
        | ("Sending", "values")
        | ("Subgroup", "pattern")
        | ("Objects", "frame_bytes")
        | ("AgentState" | "Process" | "Uses", "arguments") => Meaning::Ignored,
        // These differ between an agent who has slept and one who has not.
        ("AgentState", "unread_from" | "orders_changed") => Meaning::Ignored,
        ("SentEvent", "event") | ("Broadcasts", "arriving") | ("Crowd", "activated") => Meaning::Event,
        ("Line", "Activate") | ("Recollection", "Event") => Meaning::Event,
        ("Action" | "Keyframe" | "Timed", "name") | ("Conduct", "posture") => Meaning::String,
        ("BodyLanguage", "posture" | "gesture_posture") | ("PartName", "name") => Meaning::String,
        ("Line", "Posture") | ("Awaiting", "Gesture") => Meaning::String,
        ("Group", "status") | ("Trait", "Status") => Meaning::Status,
        ("Use", "request") | ("Cause", "Operated") => Meaning::Request,
        ("Process", "routines") => Meaning::Routine,
        ("Task", "Interact") => Meaning::Interaction,
        ("Amount", "Drawn") => Meaning::Draw,
        _ => Meaning::Plain,
    }
}

const BLOCK: usize = 128;

pub struct Hasher<'p> {
    program: &'p Program,
    /// The words that are yet to be digested, since xxh3 is many times quicker on a block than on a word.
    block: [[u8; 8]; BLOCK],
    filled: usize,
    digest: u64,
    meaning: Meaning,
}

impl<'p> Hasher<'p> {
    pub fn new(program: &'p Program) -> Hasher<'p> {
        Hasher { program, block: [[0; 8]; BLOCK], filled: 0, digest: 0, meaning: Meaning::Plain }
    }

    pub fn finish(&self) -> u64 {
        xxh3_64_with_seed(self.block[..self.filled].as_flattened(), self.digest)
    }

    pub fn add(&mut self, value: &(impl Serialize + ?Sized)) {
        self.add_as(Meaning::Plain, value);
    }

    fn add_as(&mut self, meaning: Meaning, value: &(impl Serialize + ?Sized)) {
        if meaning != Meaning::Ignored {
            let outer = std::mem::replace(&mut self.meaning, meaning);
            value.serialize(&mut *self).expect("the state can be serialised");
            self.meaning = outer;
        }
    }

    #[inline]
    fn add_word(&mut self, word: u64) {
        if self.filled >= BLOCK {
            self.digest = self.finish();
            self.filled = 0;
        }
        self.block[self.filled] = word.to_le_bytes();
        self.filled += 1;
    }

    pub fn add_frame(&mut self, layout: LayoutId, frame: &[u64]) {
        self.program.walk_frame(layout, frame, &mut |_, content, words| match content {
            Content::Events { .. } => {
                let pending =
                    (0..64 * words.len()).filter(|event| words[event / 64] >> (event % 64) & 1 == 1);
                self.add_word(
                    pending.fold(0, |sum, event| sum ^ self.canonical(Meaning::Event, event as u64)),
                );
            }
            Content::Values { ty: ty @ Type::Compound(_), .. } => {
                words.chunks(ty.words() as usize).for_each(|words| self.add_compound(ty, words));
            }
            Content::Values { ty, .. } => {
                for &word in words {
                    self.add_word(self.canonical_value(ty, word));
                }
            }
            _ => self.add(words),
        });
    }

    pub fn add_compound(&mut self, ty: Type, words: &[u64]) {
        let mut words = words.iter();
        self.program.compounds.for_each_word(ty, &mut |ty| {
            self.add_word(words.next().map_or(0, |&word| self.canonical_value(ty, word)))
        });
    }

    fn canonical_value(&self, ty: Type, word: u64) -> u64 {
        match ty {
            Type::Float | Type::Vec => float_bits(f64::from_bits(word)),
            Type::String => self.canonical(Meaning::String, word),
            Type::Status => self.canonical(Meaning::Status, word),
            Type::Event => self.canonical(Meaning::Event, word),
            _ => word,
        }
    }

    fn canonical(&self, meaning: Meaning, number: u64) -> u64 {
        let Program { strings, events, crowd, objects, .. } = self.program;
        let index = number as usize;
        let string = |index: u32| strings.get(index as usize).map_or(0, |text| xxh3_64(text.as_bytes()));
        // Events and statuses count from 1, and are the same in any case.
        let name = |names: &[String]| {
            names.get(index.wrapping_sub(1)).map_or(0, |it| xxh3_64(it.to_lowercase().as_bytes()))
        };
        match meaning {
            Meaning::Plain | Meaning::Ignored => number,
            Meaning::Event => name(events),
            Meaning::Status => name(&crowd.statuses),
            Meaning::String => string(number as u32),
            Meaning::Request => objects.requests.get(index).map_or(0, |request| string(request.name)),
            Meaning::Routine => string(objects.routine(RoutineId(number as u32)).name),
            Meaning::Interaction => objects.interactions.get(index).map_or(0, |it| it.object.into()),
            Meaning::Draw => {
                crowd.draws.iter().find(|draw| u64::from(draw.0.0) == number).map_or(0, |draw| draw.1)
            }
        }
    }

    #[inline(always)]
    fn open<'h>(&'h mut self, owner: &'static str, meaning: Meaning) -> Result<Compound<'h, 'p>, Impossible> {
        Ok(Compound { hasher: self, owner, meaning })
    }
}

/// Processors, and the two engines, may give a NaN different bits. No script can tell.
fn float_bits(value: f64) -> u64 {
    if value.is_nan() { u64::MAX } else { value.to_bits() }
}

/// Serde needs a type of error, though hashing has none.
#[derive(Debug)]
pub struct Impossible(String);

impl fmt::Display for Impossible {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Impossible {}

impl ser::Error for Impossible {
    fn custom<T: fmt::Display>(message: T) -> Impossible {
        Impossible(message.to_string())
    }
}

type Done = Result<(), Impossible>;

macro_rules! integers {
    ($($method:ident: $ty:ty),*) => {$(
        fn $method(self, value: $ty) -> Done {
            let is_plain = self.meaning == Meaning::Plain;
            self.add_word(if is_plain { value as u64 } else { self.canonical(self.meaning, value as u64) });
            Ok(())
        }
    )*};
}

impl<'h, 'p> ser::Serializer for &'h mut Hasher<'p> {
    type Ok = ();
    type Error = Impossible;
    type SerializeSeq = Compound<'h, 'p>;
    type SerializeTuple = Compound<'h, 'p>;
    type SerializeTupleStruct = Compound<'h, 'p>;
    type SerializeTupleVariant = Compound<'h, 'p>;
    type SerializeStruct = Compound<'h, 'p>;
    type SerializeStructVariant = Compound<'h, 'p>;
    type SerializeMap = Map<'h, 'p>;

    integers!(serialize_bool: bool, serialize_char: char);
    integers!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64);
    integers!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64);

    fn serialize_f32(self, value: f32) -> Done {
        self.serialize_f64(value.into())
    }

    fn serialize_f64(self, value: f64) -> Done {
        self.add_word(float_bits(value));
        Ok(())
    }

    fn serialize_str(self, text: &str) -> Done {
        self.serialize_bytes(text.as_bytes())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Done {
        self.add_word(xxh3_64(bytes));
        Ok(())
    }

    fn serialize_none(self) -> Done {
        self.add_word(0);
        Ok(())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        self.add_word(1);
        value.serialize(self)
    }

    fn serialize_unit(self) -> Done {
        Ok(())
    }

    fn serialize_unit_struct(self, _: &str) -> Done {
        Ok(())
    }

    /// It may say what the next item of its tuple means.
    fn serialize_unit_variant(self, owner: &str, index: u32, variant: &str) -> Done {
        self.add_word(index.into());
        self.meaning = meaning_of(owner, variant);
        Ok(())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Done {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        owner: &str,
        index: u32,
        variant: &str,
        value: &T,
    ) -> Done {
        self.add_word(index.into());
        self.add_as(meaning_of(owner, variant), value);
        Ok(())
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Compound<'h, 'p>, Impossible> {
        self.add_word(length.unwrap_or(0) as u64);
        self.open("", self.meaning)
    }

    fn serialize_tuple(self, _: usize) -> Result<Compound<'h, 'p>, Impossible> {
        self.open("", self.meaning)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Compound<'h, 'p>, Impossible> {
        self.open("", self.meaning)
    }

    fn serialize_tuple_variant(
        self,
        owner: &str,
        index: u32,
        variant: &str,
        _: usize,
    ) -> Result<Compound<'h, 'p>, Impossible> {
        self.add_word(index.into());
        self.open("", meaning_of(owner, variant))
    }

    #[inline(always)]
    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Compound<'h, 'p>, Impossible> {
        self.open(name, Meaning::Plain)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        index: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Compound<'h, 'p>, Impossible> {
        self.add_word(index.into());
        self.open(variant, Meaning::Plain)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Map<'h, 'p>, Impossible> {
        Ok(Map { entry: Hasher::new(self.program), hasher: self, sum: 0 })
    }
}

/// A list, a tuple or a struct whose parts are being hashed.
pub struct Compound<'h, 'p> {
    hasher: &'h mut Hasher<'p>,
    /// The name of a struct or of a variant.
    owner: &'static str,
    /// That of the items of a list.
    meaning: Meaning,
}

macro_rules! lists {
    ($($kind:ident: $method:ident),*) => {$(
        impl ser::$kind for Compound<'_, '_> {
            type Ok = ();
            type Error = Impossible;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
                self.hasher.add_as(self.meaning, value);
                Ok(())
            }

            fn end(self) -> Done {
                Ok(())
            }
        }
    )*};
}

lists!(SerializeSeq: serialize_element, SerializeTupleStruct: serialize_field, SerializeTupleVariant: serialize_field);

impl ser::SerializeTuple for Compound<'_, '_> {
    type Ok = ();
    type Error = Impossible;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        value.serialize(&mut *self.hasher)
    }

    fn end(self) -> Done {
        Ok(())
    }
}

macro_rules! structs {
    ($($kind:ident),*) => {$(
        impl ser::$kind for Compound<'_, '_> {
            type Ok = ();
            type Error = Impossible;

            // Inlined, so that `meaning_of` is worked out while this is compiled.
            #[inline(always)]
            fn serialize_field<T: Serialize + ?Sized>(&mut self, field: &'static str, value: &T) -> Done {
                self.hasher.add_as(meaning_of(self.owner, field), value);
                Ok(())
            }

            fn end(self) -> Done {
                Ok(())
            }
        }
    )*};
}

structs!(SerializeStruct, SerializeStructVariant);

/// Each entry is hashed by itself and the results are added, because the order of a hash map means nothing.
pub struct Map<'h, 'p> {
    hasher: &'h mut Hasher<'p>,
    entry: Hasher<'p>,
    sum: u64,
}

impl ser::SerializeMap for Map<'_, '_> {
    type Ok = ();
    type Error = Impossible;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Done {
        self.entry.filled = 0;
        self.entry.digest = 0;
        self.entry.add(key);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        self.entry.add(value);
        self.sum = self.sum.wrapping_add(self.entry.finish());
        Ok(())
    }

    fn end(self) -> Done {
        self.hasher.add_word(self.sum);
        Ok(())
    }
}
