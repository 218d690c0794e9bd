//! The Rust types of scripts' values, and how each lies in words.

use std::marker::PhantomData;
use std::ops::Range;

use crowdc_compiler::Type;
use crowdc_compiler::builtins::{Builtin, Outcome, Parameter};
use crowdc_compiler::ir::{Ask, Audience, GlobalWrite, ListEdit, Recollection, Register, Site, TargetKind};
use crowdc_compiler::program::MachineId;
use crowdc_motion::PlaceId;
use glam::DVec2;

use crate::builtins::costs::ITEM;
use crate::engine::context::Context;
use crate::state::handle::Handle;
use crate::state::population::SpawnOptions;
pub use crate::text::Text;

/// A result, or why the run must stop.
pub type Fallible<T = ()> = Result<T, String>;

pub type Place = Option<PlaceId>;

/// An index into the program's objects.
#[derive(Copy, Clone)]
pub struct Object(pub Option<u32>);

/// An index into the scene's tags.
#[derive(Copy, Clone)]
pub struct Tag(pub Option<u32>);

/// From 1, or 0 for `none`.
#[derive(Copy, Clone)]
pub struct Event(pub u32);

/// From 1, or 0 for `none`.
#[derive(Copy, Clone)]
pub struct Status(pub u32);

/// An emotion's level.
#[derive(Copy, Clone)]
pub struct Emotion(pub f64);

/// A group as scripts hold it. `Groups::slot_of` finds it, if it still exists.
#[derive(Copy, Clone)]
pub struct Group(pub u64);

/// What a script may give where it says where. Only `NEAR` takes a group.
#[derive(Copy, Clone)]
pub enum Target {
    Place(Place),
    Point(DVec2),
    Agent(Handle),
    Group(Group),
    Object(Object),
    /// Only a [`Goal`] can be one.
    Tag(Tag),
}

/// A target, or a tag that stands for the quickest of its places.
pub struct Goal(pub Target);

/// The agent type that a script may name before the other arguments.
#[derive(Copy, Clone)]
pub struct Among(pub Option<u32>);

/// The slot of the group that a rule tests, or else of the agent's. A script does not give it.
#[derive(Copy, Clone)]
pub struct OwnGroup(pub Option<u32>);

/// Any number of values of any type. They are a call's last arguments.
#[derive(Copy, Clone)]
pub struct Values<'w> {
    /// An index into `Program::formats`.
    pub format: usize,
    pub words: &'w [u64],
}

/// A range of `Scratch::lists`.
pub struct List<T>(pub Range<usize>, pub PhantomData<T>);

/// A value of one word.
pub trait Word: Copy {
    fn from_word(word: u64) -> Self;
    fn to_word(self) -> u64;
}

/// A value that scripts have a type for.
pub trait ScriptValue {
    const TYPE: Type;
}

macro_rules! words {
    ($($ty:ty $(as $script:ident)?: |$word:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Word for $ty {
            #[inline(always)]
            fn from_word($word: u64) -> Self {
                $from
            }

            #[inline(always)]
            fn to_word(self) -> u64 {
                let $value = self;
                $to
            }
        }

        $(impl ScriptValue for $ty {
            const TYPE: Type = Type::$script;
        })?
    )*};
}

/// A word counts from 1, so that 0 is `none`.
fn index_in(word: u64) -> Option<u32> {
    (word as u32).checked_sub(1)
}

fn word_for(index: Option<u32>) -> u64 {
    index.map_or(0, |index| u64::from(index) + 1)
}

words! {
    i64 as Integer: |word| word as i64, |value| value as u64;
    f64 as Float: |word| f64::from_bits(word), |value| value.to_bits();
    bool as Boolean: |word| word != 0, |value| value.into();
    Text as Text: |word| Text(word), |text| text.0;
    Handle as Agent: |word| Handle(word), |agent| agent.0;
    Place as Place: |word| index_in(word).map(PlaceId), |place| word_for(place.map(|place| place.0));
    Object as Object: |word| Object(index_in(word)), |object| word_for(object.0);
    Tag as Tag: |word| Tag(index_in(word)), |tag| word_for(tag.0);
    Event as Event: |word| Event(word as u32), |event| event.0.into();
    Status as Status: |word| Status(word as u32), |status| status.0.into();
    Emotion as Emotion: |word| Emotion(f64::from_bits(word)), |emotion| emotion.0.to_bits();
    Group as Group: |word| Group(word), |group| group.0;
    Among: |word| Among(index_in(word)), |among| word_for(among.0);
    u64: |word| word, |value| value;
    u32: |word| word as u32, |value| value.into();
    usize: |word| word as usize, |value| value as u64;
    MachineId: |word| MachineId(word as u32), |machine| machine.0.into();
    ListEdit: |word| ListEdit::from_code(word), |code| code as u64;
    Ask: |word| Ask::from_code(word), |code| code as u64;
    Audience: |word| Audience::from_code(word), |code| code as u64;
    GlobalWrite: |word| GlobalWrite::from_code(word), |code| code as u64;
    Recollection: |word| Recollection::from_code(word), |code| code as u64;
}

impl ScriptValue for DVec2 {
    const TYPE: Type = Type::Vec;
}

/// A call that is underway, with the words that have not been read yet.
pub struct Call<'w> {
    pub words: &'w [u64],
    pub site: Site,
}

impl Call<'_> {
    #[inline(always)]
    fn next<const N: usize>(&mut self) -> [u64; N] {
        let (first, rest) = self.words.split_first_chunk().expect("lowering gives every argument");
        self.words = rest;
        *first
    }
}

pub trait Argument<'w> {
    fn read(call: &mut Call<'w>, context: &Context) -> Self;
}

impl<T: Word> Argument<'_> for T {
    #[inline(always)]
    fn read(call: &mut Call, _: &Context) -> T {
        let [word] = call.next();
        T::from_word(word)
    }
}

impl Argument<'_> for DVec2 {
    #[inline(always)]
    fn read(call: &mut Call, _: &Context) -> DVec2 {
        call.next::<2>().map(f64::from_bits).into()
    }
}

impl Argument<'_> for Target {
    #[inline(always)]
    fn read(call: &mut Call, _: &Context) -> Target {
        let [kind, first, second] = call.next();
        match TargetKind::from_code(kind) {
            TargetKind::Place => Target::Place(Word::from_word(first)),
            TargetKind::Point => Target::Point([first, second].map(f64::from_bits).into()),
            TargetKind::Agent => Target::Agent(Word::from_word(first)),
            TargetKind::Group => Target::Group(Word::from_word(first)),
            TargetKind::Object => Target::Object(Word::from_word(first)),
            TargetKind::Tag => Target::Tag(Word::from_word(first)),
        }
    }
}

impl Argument<'_> for Goal {
    #[inline(always)]
    fn read(call: &mut Call, context: &Context) -> Goal {
        Goal(Target::read(call, context))
    }
}

impl Argument<'_> for OwnGroup {
    fn read(_: &mut Call, context: &Context) -> OwnGroup {
        OwnGroup(context.tested_group.or_else(|| context.shared.group_of(context.agent_state.agent)))
    }
}

/// Where the call stands in the script, for a fault that shows later.
impl Argument<'_> for Site {
    fn read(call: &mut Call, _: &Context) -> Site {
        call.site
    }
}

/// All the words that are left.
impl<'w> Argument<'w> for &'w [u64] {
    fn read(call: &mut Call<'w>, _: &Context) -> &'w [u64] {
        call.words
    }
}

impl<'w> Argument<'w> for Values<'w> {
    fn read(call: &mut Call<'w>, context: &Context) -> Values<'w> {
        Values { format: usize::read(call, context), words: call.words }
    }
}

impl Argument<'_> for SpawnOptions {
    fn read(call: &mut Call, _: &Context) -> SpawnOptions {
        let [group, speed, radius] = call.next();
        SpawnOptions { group, speed: f64::from_bits(speed), radius: f64::from_bits(radius) }
    }
}

/// What a function returns.
pub trait Answer {
    fn give(self, context: &mut Context) -> Fallible;
}

/// A call with no result leaves the registers alone. A script's function sets its result and then calls `DropList`,
/// which must not overwrite that.
impl Answer for () {
    #[inline(always)]
    fn give(self, _: &mut Context) -> Fallible {
        Ok(())
    }
}

impl<T: Word> Answer for T {
    #[inline(always)]
    fn give(self, context: &mut Context) -> Fallible {
        context.set(Register::First, self.to_word());
        Ok(())
    }
}

impl Answer for [u64; 2] {
    #[inline(always)]
    fn give(self, context: &mut Context) -> Fallible {
        context.set(Register::First, self[0]);
        context.set(Register::Second, self[1]);
        Ok(())
    }
}

impl Answer for DVec2 {
    #[inline(always)]
    fn give(self, context: &mut Context) -> Fallible {
        self.to_array().map(f64::to_bits).give(context)
    }
}

impl<T> Answer for List<T> {
    #[inline(always)]
    fn give(self, context: &mut Context) -> Fallible {
        context.list_items = context.scratch.lists.as_mut_ptr();
        context.charge(ITEM * self.0.len() as u64);
        [self.0.start as u64, self.0.end as u64].give(context)
    }
}

impl<T: Answer> Answer for Fallible<T> {
    #[inline(always)]
    fn give(self, context: &mut Context) -> Fallible {
        self?.give(context)
    }
}

/// An argument of a function in `builtins!`.
pub trait DeclaredArgument {
    fn declare(builtin: Builtin, name: &'static str) -> Builtin;
}

impl<T: ScriptValue> DeclaredArgument for T {
    fn declare(builtin: Builtin, name: &'static str) -> Builtin {
        builtin.with_parameter(name, Parameter::Of(T::TYPE))
    }
}

impl DeclaredArgument for Target {
    fn declare(builtin: Builtin, name: &'static str) -> Builtin {
        builtin.with_parameter(name, Parameter::Target)
    }
}

impl DeclaredArgument for Goal {
    fn declare(builtin: Builtin, name: &'static str) -> Builtin {
        builtin.with_parameter(name, Parameter::Goal)
    }
}

impl DeclaredArgument for Values<'_> {
    fn declare(builtin: Builtin, name: &'static str) -> Builtin {
        builtin.with_parameter(name, Parameter::Values)
    }
}

impl DeclaredArgument for Among {
    fn declare(mut builtin: Builtin, _: &'static str) -> Builtin {
        assert!(builtin.parameters.is_empty(), "the type comes first");
        builtin.takes_type = true;
        builtin
    }
}

impl DeclaredArgument for OwnGroup {
    fn declare(mut builtin: Builtin, _: &'static str) -> Builtin {
        builtin.needs_own_group = true;
        builtin
    }
}

impl DeclaredArgument for Site {
    fn declare(builtin: Builtin, _: &'static str) -> Builtin {
        builtin
    }
}

/// The result of a function in `builtins!`.
pub trait DeclaredResult {
    const OUTCOME: Outcome;
}

impl DeclaredResult for () {
    const OUTCOME: Outcome = Outcome::Of(Type::Void);
}

impl<T: ScriptValue> DeclaredResult for T {
    const OUTCOME: Outcome = Outcome::Of(T::TYPE);
}

impl<T: ScriptValue> DeclaredResult for List<T> {
    const OUTCOME: Outcome = Outcome::List(T::TYPE);
}

impl<T: DeclaredResult> DeclaredResult for Fallible<T> {
    const OUTCOME: Outcome = T::OUTCOME;
}
