//! Names as C strings that last as long as their world.

use std::ffi::{CString, c_char};
use std::ptr;

use rustc_hash::FxHashMap;

use crate::status::c_text;

#[derive(Default)]
pub(crate) struct Names(FxHashMap<Box<str>, CString>);

impl Names {
    pub fn of(&mut self, name: &str) -> *const c_char {
        match self.0.get(name) {
            Some(known) => known.as_ptr(),
            None => self.0.entry(name.into()).or_insert(c_text(name)).as_ptr(),
        }
    }
}

const RECENT_BITS: u32 = 8;

/// Finds names by their addresses, which is quicker than by their text. They cannot move while they are borrowed.
pub(crate) struct RecentNames<'a> {
    names: &'a mut Names,
    recent: [Option<(&'a str, *const c_char)>; 1 << RECENT_BITS],
}

impl<'a> RecentNames<'a> {
    pub fn new(names: &'a mut Names) -> RecentNames<'a> {
        RecentNames { names, recent: [None; _] }
    }

    #[inline]
    pub fn of(&mut self, name: Option<&'a str>) -> *const c_char {
        let Some(name) = name else { return ptr::null() };
        let hash = (name.as_ptr().addr() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let entry = &mut self.recent[(hash >> (u64::BITS - RECENT_BITS)) as usize];
        match *entry {
            Some((known, text)) if ptr::eq(known, name) => text,
            _ => entry.insert((name, self.names.of(name))).1,
        }
    }
}
