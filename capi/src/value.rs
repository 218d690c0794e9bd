//! Values, and the host's functions.

use std::ffi::{CStr, CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr;

use crate::status::{Failure, Outcome, Status, items, lend_text, text};

/// No type nests deeper, and a list that holds itself must end.
const MOST_DEPTH: usize = 256;

/// Which field of a value counts.
#[repr(C)]
pub enum Kind {
    /// `none`, an agent that has left, or no result.
    None = 0,
    /// It may stand for a `float` too.
    Integer = 1,
    Float = 2,
    Boolean = 3,
    Vec = 4,
    Agent = 5,
    /// A `string`, or the name of an enum's value, a place, object, group, event, tag, emotion or status.
    Text = 6,
    /// An array, a list, or the fields of a struct in order. `integer` counts the items; see crowdc_list and crowdc_item.
    List = 7,
}

/// A value of a script.
#[repr(C)]
#[derive(Copy, Clone)]
pub struct Value {
    /// A CrowdcKind.
    pub kind: u32,
    pub boolean: bool,
    pub integer: i64,
    /// For CROWDC_KIND_FLOAT.
    pub number: f64,
    pub vec: [f64; 2],
    pub agent: u64,
    pub text: *const c_char,
}

/// An EXTERN FUNCTION. It writes its result, if it has one, and gives null; or else it gives a message, which makes a
/// run-time error. The arguments last for the call, and crowdc copies any text or list as soon as it has returned, so that may
/// be static or thread-local. It must not throw or jump out, and a call on its own world is refused.
///
/// A function with a result runs on several of the world's threads at once. For a run to be repeatable it must change
/// nothing, and answer alike throughout a step. A `void` function is called after the agents have decided, on one of
/// those threads, one call at a time and in the order of the agents' ids.
pub type Function = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        arguments: *const Value,
        count: usize,
        result: *mut Value,
    ) -> *const c_char,
>;

/// The memory that values point to.
#[derive(Default)]
pub(crate) struct Contents {
    texts: Vec<CString>,
    lists: Vec<Vec<Value>>,
}

impl Contents {
    pub fn clear(&mut self) {
        self.texts.clear();
        self.lists.clear();
    }

    fn list<'v>(&mut self, items: impl Iterator<Item = &'v crowdc::Value<'v>>) -> Value {
        let items: Vec<_> = items.map(|item| Value::of(item, self)).collect();
        let list = crowdc_list(items.as_ptr(), items.len());
        self.lists.push(items);
        list
    }
}

/// The value for an array, a list or a struct. It points to the items, which must last while it is used.
#[unsafe(no_mangle)]
pub extern "C" fn crowdc_list(items: *const Value, count: usize) -> Value {
    Value { kind: Kind::List as u32, integer: count as i64, text: items.cast(), ..Value::NONE }
}

/// An item of a list, which lasts as long as the list does. It is null if there is no such item.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_item(list: *const Value, index: usize) -> *const Value {
    match list.as_ref() {
        Some(list) if list.kind == Kind::List as u32 && index < list.integer as usize => {
            list.text.cast::<Value>().add(index)
        }
        _ => ptr::null(),
    }
}

impl Value {
    const NONE: Value = Value {
        kind: 0,
        boolean: false,
        integer: 0,
        number: 0.0,
        vec: [0.0; 2],
        agent: 0,
        text: ptr::null(),
    };

    pub(crate) fn of(value: &crowdc::Value, contents: &mut Contents) -> Value {
        let of_kind = |kind: Kind| Value { kind: kind as u32, ..Value::NONE };
        match *value {
            crowdc::Value::Integer(integer) => Value { integer, ..of_kind(Kind::Integer) },
            crowdc::Value::Float(number) => Value { number, ..of_kind(Kind::Float) },
            crowdc::Value::Boolean(boolean) => Value { boolean, ..of_kind(Kind::Boolean) },
            crowdc::Value::Vec(vec) => Value { vec, ..of_kind(Kind::Vec) },
            crowdc::Value::Agent(agent) => Value { agent, ..of_kind(Kind::Agent) },
            crowdc::Value::Text(ref text) => {
                Value { text: lend_text(&mut contents.texts, text), ..of_kind(Kind::Text) }
            }
            crowdc::Value::List(ref items) => contents.list(items.iter()),
            crowdc::Value::Struct(ref fields) => contents.list(fields.iter().map(|(_, value)| value)),
            _ => of_kind(Kind::None),
        }
    }

    /// It reads no field but the one that counts, since C may have left the others unset.
    pub(crate) unsafe fn read(value: *const Value) -> Outcome<crowdc::Value<'static>> {
        Value::read_at_depth(value, 0)
    }

    pub(crate) unsafe fn read_all(
        first: *const Value,
        count: usize,
        depth: usize,
    ) -> Outcome<Vec<crowdc::Value<'static>>> {
        let all = items(first.cast::<MaybeUninit<Value>>(), count, "items")?;
        all.iter().map(|item| Value::read_at_depth(item.as_ptr(), depth)).collect()
    }

    unsafe fn read_at_depth(value: *const Value, depth: usize) -> Outcome<crowdc::Value<'static>> {
        Ok(match (*value).kind {
            0 => crowdc::Value::None,
            1 => (*value).integer.into(),
            2 => (*value).number.into(),
            3 => (*value).boolean.into(),
            4 => (*value).vec.into(),
            5 => crowdc::Value::Agent((*value).agent),
            6 => text((*value).text, "text")?.to_string().into(),
            7 if depth == MOST_DEPTH || (*value).integer < 0 => {
                return Err(Failure::new(Status::Argument, "the list holds itself, or has a negative count"));
            }
            7 => Value::read_all((*value).text.cast(), (*value).integer as usize, depth + 1)?.into(),
            other => return Err(Failure::new(Status::Argument, format!("{other} is no kind of value"))),
        })
    }
}

pub(crate) struct Callback {
    pub function: unsafe extern "C" fn(*mut c_void, *const Value, usize, *mut Value) -> *const c_char,
    pub user: *mut c_void,
}

// SAFETY: the header tells the host that its function runs on the world's threads, with that pointer.
unsafe impl Send for Callback {}
// SAFETY: the header tells the host that a function with a result runs on several threads at once.
unsafe impl Sync for Callback {}

impl Callback {
    /// A call with at most this many arguments needs no allocation.
    const FEW: usize = 6;

    pub unsafe fn call(&self, arguments: &[crowdc::Value]) -> Result<crowdc::Value<'static>, String> {
        let mut few = [Value::NONE; Callback::FEW];
        let mut many = Vec::new();
        let mut contents = Contents::default();
        let mut result = Value::NONE;
        let given = few.get_mut(..arguments.len()).unwrap_or_else(|| {
            many.resize(arguments.len(), Value::NONE);
            &mut many
        });
        for (slot, argument) in given.iter_mut().zip(arguments) {
            *slot = Value::of(argument, &mut contents);
        }
        let message = (self.function)(self.user, given.as_ptr(), given.len(), &mut result);
        if !message.is_null() {
            return Err(CStr::from_ptr(message).to_string_lossy().into());
        }
        Value::read(&result).map_err(Failure::into_message)
    }
}
