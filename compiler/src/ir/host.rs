//! The calls by which code reaches the world, and the codes that their arguments use.

use crate::builtins::Builtin;

/// A function of the runtime. It takes words, and leaves its result in `Register::First` and `Second`.
///
/// A target is three words: a [`TargetKind`] and the value. A list is given as its start and its end.
#[derive(Copy, Clone, Debug, PartialEq)]
pub enum Host {
    /// One that scripts call by name. It takes their arguments, after the agent type (from 1, or 0) if it `takes_type`.
    Builtin(&'static Builtin),
    /// A random float from 0 up to 1.
    Draw,
    /// `(recollection, value)`
    Remembers,
    /// `(agent, machine, its arguments…)`
    Direct,
    /// `(agent, type)`
    Is,
    /// `(agent, attribute, word)`: that word of it, and the next.
    Attribute,
    /// `(agent, attribute, word, how, value)`
    WriteAttribute,
    /// `(role)`: its member, for the body of a pattern's line.
    Role,
    /// `(uses, claim, priority, parts…)`: whether the running machine can have those resources. If not, it
    /// waits for them. Each part is the first and the end of a child in its frame that would be killed.
    Request,
    /// `(uses, claim)`: the running machine has just those resources.
    Hold,
    /// The running machine waits for no resource.
    Withdraw,
    /// `(resources, priority)`
    Wanted,
    /// `(object, request, arguments…)`: gives the owner an order to use the object.
    Interact,
    /// `(object, request, arguments…)`
    Operate,
    /// `(object)`: where its state begins, and the index of its type.
    ObjectState,
    ObjectPosition,
    ObjectFloor,
    /// `(target)`: its position. For a process, `none` is its object.
    Whereabouts,
    /// `(target)`: its height. For a process, a vec and `none` have that of its object.
    Height,
    /// `(ask, words…)`: a process asks the runtime for something.
    Ask,
    /// `(target, target, range)`, where a target may be a group too.
    Near,
    /// `(target)`: as `go_to`, but the order ends for good when there is no way, unless `WalkProgress` has it wait.
    MoveTo,
    /// The owner takes the body, for `ApproachMark`.
    AwaitCue,
    /// `(target, second)`: takes the body a step on toward its mark, and gives the walk's [`Progress`].
    ApproachMark,
    /// `(machine, target, group, speed, radius, the machine's arguments…)`
    Spawn,
    /// `(event, audience, an agent or a range, values…)`
    Send,
    /// `(machine, event, whether it is pending)`: the sendings with values that have arrived become pending.
    PostSendings,
    /// `(machine, event, index)`: how many are pending, and who sent that one. Its values go to `Area::Results`.
    ReadSending,
    /// As `ReadSending`, but that one is pending no longer.
    TakeSending,
    /// `(format, values…)`, where the format is an index into `Program::formats`.
    Print,
    /// As `Print`, but it gives the values as one string, with nothing between them.
    Join,
    /// `(format, start, count)`: as `Join`, for one value or for the items of an open list, in `Area::Lists`.
    Show,
    /// `(function, arguments…)`, where the first is an index into `Program::externs`.
    Extern,
    /// `(offset, how, value)`
    WriteGlobal,
    /// `(agent or 0, attribute, offset, capacity, edit, index, item…)`: changes a list in an attribute or a global.
    EditList,
    /// `(words)`: where so many more words of `Area::Lists` begin.
    ReserveList,
    /// `(start)`: forgets that list and all later ones.
    DropList,
    /// `(a, b)`: negative, zero or positive.
    CompareStrings,
    /// `(agent)`: the same agent, or `none` if it has left.
    Present,
    AgentId,
    AgentPosition,
    AgentVelocity,
    AgentSpeed,
    AgentHeading,
    AgentRadius,
    AgentFloor,
    AgentGroup,
    AgentParent,
    PlacePosition,
    PlaceFloor,
    GroupPosition,
    GroupFloor,
    GroupSize,
    GroupLeader,
    GroupEmotion,
    GroupStatus,
    /// `(target, whether it waits for a way)`: the [`Progress`] of the owner's walk to it.
    WalkProgress,
    /// `(first, end)`: stops the walk of any owner in that part of the root's frame.
    CancelWalk,
    /// `(owner)`: that owner's order now belongs to the present owner.
    InheritWalk,
    /// These three act on the running machine's order.
    PauseWalk,
    ResumeWalk,
    DropPausedWalk,
    /// `(machine, from, to)`
    TraceTransition,
    /// `(name, whether it begins, owner, its steps or 0)`
    NoteAction,
    /// `(state, whether it is the first)`: for the message of `FailCycle`.
    NoteState,
    /// `(operation, left, right)`: an engine reports a `Checked` operation that failed.
    FailOperation,
    /// As `Print`.
    FailAssertion,
    /// `(object, name)`
    FailVariable,
    /// `(what, value)`, where the first is a string that says what the value must be.
    FailValue,
    /// A joined string would be stored.
    FailJoined,
    FailFuel,
    FailDepth,
    /// `(machine)`
    FailCycle,
}

impl Host {
    pub(crate) fn needs_own_group(self) -> bool {
        match self {
            Host::Builtin(builtin) => builtin.needs_own_group,
            other => other == Host::Remembers,
        }
    }

    /// Whether it only looks its arguments up, whoever calls it, and burns no fuel.
    pub fn is_lookup(self) -> bool {
        use Host::*;
        matches!(
            self,
            DropList
                | Present
                | AgentId
                | AgentPosition
                | AgentVelocity
                | AgentHeading
                | AgentRadius
                | AgentFloor
                | PlacePosition
                | PlaceFloor
        )
    }

    pub fn always_fails(self) -> bool {
        use Host::*;
        matches!(
            self,
            FailOperation
                | FailAssertion
                | FailVariable
                | FailValue
                | FailJoined
                | FailFuel
                | FailDepth
                | FailCycle
        )
    }
}

/// Declares an enum that crosses between the code and the runtime as an integer.
macro_rules! codes {
    ($(#[$about:meta])* $name:ident { $(#[$first_about:meta])* $first:ident, $($(#[$each:meta])* $variant:ident),* }) => {
        $(#[$about])*
        #[derive(Copy, Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub enum $name { $(#[$first_about])* $first, $($(#[$each])* $variant),* }

        impl $name {
            #[doc(hidden)]
            pub fn from_code(code: u64) -> $name {
                $(if code == $name::$variant as u64 { return $name::$variant; })*
                $name::$first
            }
        }

        impl From<$name> for super::Expr {
            fn from(code: $name) -> super::Expr {
                super::Expr::Integer(code as i64)
            }
        }
    };
}

codes! {
    /// What the two words after it are.
    TargetKind { Place, Point, Agent, Group, Object, Tag }
}
codes! {
    /// The kinds of things that a group remembers.
    Recollection { Place, Group, Event }
}
codes! {
    /// Whom an event is sent to.
    Audience { Own, All, Group, Agent, Within }
}
codes! {
    /// How a value goes into a global. Additions by many agents in one step add up.
    GlobalWrite { Set, AddInteger, SubtractInteger, AddFloat }
}
codes! {
    /// What is done to a list that many may change in one step.
    ListEdit { Push, Remove }
}
codes! {
    /// How far a motion order has come.
    Progress { Walking, Arrived, Failed }
}
codes! {
    /// What a process asks for. *Things* are three words each: an offset, a stride and a count.
    Ask {
        /// `(steps)`
        Wait,
        /// `(whether it must poll)`: to go on when its object's state has changed.
        Watch,
        /// `(name, steps)`
        Gesture,
        /// `(spot, the offset of its POS or 0)`
        GoTo,
        /// `(the offset of a thing, or 0)`
        GoToLine,
        /// `(things…)`
        Acquire,
        /// `(things)`
        AcquireAny,
        /// `(offset, steps)`
        Command,
        /// `(offset, value, steps)`
        Deform,
        /// `(spot, steps)`, where the spot is a shift.
        MoveTo,
        /// `(things…)`. This and the rest are short.
        Release,
        Attach,
        Detach,
        Uninterrupted,
        /// `(hands, steps, shape, aim, three words)`, where the [`Aim`] says what those words are.
        Reach,
        /// `(name)`
        Posture,
        /// `(hands, name, offset)`: the agent holds that part, or nothing if the offset is 0.
        Hold,
        /// `(offset, old word, new word)`: it has written to a `VAR`.
        Wrote
    }
}

codes! {
    /// Which of an agent's hands are meant.
    Hands { Left, Right, Both }
}
codes! {
    /// Where a hand goes.
    Aim {
        /// Back to the agent's side.
        Side,
        /// In front of the agent, for a gesture that has no target.
        Ahead,
        Mouth,
        /// `(spot)`
        Point,
        /// `(name, offset)`
        Part
    }
}
codes! {
    /// How a hand holds its fingers.
    HandShape {
        /// Curled round something.
        Grasp,
        /// With the index finger out.
        Point,
        /// With the thumb on the index finger.
        Pinch,
        /// With all fingers straight.
        Flat,
        /// Closed.
        Fist
    }
}

codes! {
    /// What a process and the runtime tell each other about its next run.
    Cue {
        Run,
        /// It has asked for something long, and must end its run.
        Asked,
        /// It must only make the tests at its top, or that of its `WaitVar`, and leave `Pass` if they hold.
        Probe,
        /// The test of its `WaitVar` has held since its last turn.
        Pass
    }
}
codes! {
    /// How far a routine has come.
    Ending {
        Underway,
        Done,
        Failed,
        /// It is not on offer.
        Refused
    }
}
