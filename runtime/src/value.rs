//! Values as a host sees them, and their words.

use std::borrow::Cow;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// `none`, an agent that has left, or the result of a `void` function.
    None,
    /// An `integer`. It may stand for a `float` too.
    Integer(i64),
    /// A `float`.
    Float(f64),
    /// A `boolean`.
    Boolean(bool),
    /// A `vec`: x and y.
    Vec([f64; 2]),
    /// An `agent`, by its id.
    Agent(u64),
    /// A `string`, or the name of an enum's value, a place, object, group, event, tag, emotion or status.
    Text(Cow<'a, str>),
    /// The items of an array or a list. It may stand for a struct too, with the fields in order.
    List(Vec<Value<'a>>),
    /// The fields of a struct, each with its name. Those that a host leaves out have their defaults.
    Struct(Vec<(Cow<'a, str>, Value<'a>)>),
}

macro_rules! conversions {
    ($($from:ty => $variant:ident),*) => {
        $(impl<'a> From<$from> for Value<'a> {
            fn from(value: $from) -> Value<'a> {
                Value::$variant(value.into())
            }
        })*
    };
}

conversions!(i64 => Integer, f64 => Float, bool => Boolean, [f64; 2] => Vec, &'a str => Text, String => Text, Vec<Value<'a>> => List);
