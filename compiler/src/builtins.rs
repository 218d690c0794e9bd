//! What the compiler knows of built-ins. The checker, lowering, the editor and the manual's reference all read it.
//!
//! The table here has the *intrinsics*, which lowering writes out itself. The runtime declares all others.

use std::f64::consts::PI;

use crate::Type;
use crate::ir::{Audience, Binary, Unary};
use crate::scene::Scene;

/// A float that scripts have by name, unless they declare that name themselves.
#[derive(Debug)]
pub struct Constant {
    pub name: &'static str,
    pub value: f64,
    pub about: &'static str,
}

pub const CONSTANTS: &[Constant] = &[Constant { name: "PI", value: PI, about: "Half a turn, in radians." }];

impl Constant {
    /// Only `.hpts` files heed the case of a built-in's name.
    pub fn named(word: &str, heeds_case: bool) -> Option<&'static Constant> {
        CONSTANTS.iter().find(|it| it.name == word || !heeds_case && it.name.eq_ignore_ascii_case(word))
    }

    /// As the manual and the editor show it: `float PI`.
    pub fn signature(&self) -> String {
        format!("float {}", self.name)
    }
}

/// All that scripts can call.
#[derive(Debug)]
pub struct Builtins(Vec<Builtin>);

#[derive(Debug, PartialEq)]
pub struct Builtin {
    pub name: &'static str,
    pub parameters: Vec<(&'static str, Parameter)>,
    pub result: Outcome,
    pub effect: Effect,
    pub(crate) form: Form,
    pub about: &'static str,
    /// Whether an agent type may come before its arguments.
    pub takes_type: bool,
    /// Whether it is about the group of the agent that decides, or the group that a rule tests.
    pub needs_own_group: bool,
}

#[derive(Copy, Clone, Debug, PartialEq)]
pub enum Parameter {
    Of(Type),
    /// A float that may be left out, with its default.
    Optional(f64),
    /// A value of that type that may be left out, and is then `none`.
    OrNone(Type),
    /// An integer or a float.
    Number,
    /// A number or a vec.
    Quantity,
    /// A place, vec, agent or object.
    Target,
    /// A target, or a tag that stands for the quickest of its places.
    Goal,
    /// Any number of values of any type.
    Values,
    /// `Machine(arguments)`
    Machine,
    /// A behaviour's name and its arguments, or nothing.
    Behavior,
    /// A place, group or event, an attribute, or an item of a list.
    Thing,
    /// An array or a list.
    Sequence,
}

#[derive(Copy, Clone, Debug, PartialEq)]
pub enum Outcome {
    Of(Type),
    /// An integer if all the arguments are, else a float.
    Number,
    /// A vec if the arguments are, else a float.
    Quantity,
    /// A list that lasts for one step.
    List(Type),
    /// An item of its first argument.
    Item,
}

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The result follows from the arguments.
    Pure,
    /// The result changes only with an event, an arrival or the agent's own code, so a machine
    /// that waits on it can sleep.
    Steady,
    /// Reads the world, and has the runtime wake the agent when the result would differ. So a machine that waits on
    /// it can sleep, though an object's process cannot.
    Senses,
    /// Reads the clock or the world.
    Reads,
    /// Draws from the random stream.
    Draws,
    Acts,
    /// Can span steps, so is for `DO` bodies only.
    Long,
}

/// How a call is lowered.
#[derive(Copy, Clone, Debug, PartialEq)]
pub(crate) enum Form {
    /// A call of the runtime's function with that number.
    Runtime(usize),
    Maths(Maths),
    Lerp,
    Step,
    Time,
    Dt,
    TimeInState,
    Size,
    Push,
    Pop,
    Remove,
    Clear,
    Remembers,
    Spawn,
    Direct,
    Redraw,
    Operate,
    Offers,
    LineLength,
    Send(Audience),
    Print,
    Assert,
    Long(Long),
}

#[derive(Copy, Clone, Debug, PartialEq)]
pub(crate) enum Maths {
    Unary(Unary),
    Binary(Binary),
    /// To an integer, after that rounding.
    Whole(Option<Unary>),
    /// The arguments' words as they are.
    Same,
    Abs,
    Min,
    Max,
    Clamp,
    Length,
    Normalize,
    Dot,
    Distance,
    Cross,
    Angle,
    Rotate,
    /// The argument times that factor.
    Scale(f64),
}

#[derive(Copy, Clone, Debug, PartialEq)]
pub(crate) enum Long {
    MoveToMark,
    MoveTo,
    Wait,
    WaitUntil,
    Play,
    Interact,
}

/// One row: `name(parameter: kind, …) -> result, effect, form, "about";`
macro_rules! table {
    ($($name:ident($($parameter:ident: $kind:expr),*) -> $result:expr, $effect:ident, $form:expr, $about:literal;)*) => {
        vec![$(Builtin {
            name: stringify!($name),
            parameters: vec![$((stringify!($parameter), $kind)),*],
            result: $result,
            effect: Effect::$effect,
            form: $form,
            about: $about,
            takes_type: false,
            needs_own_group: false,
        }),*]
    };
}

fn intrinsics() -> Vec<Builtin> {
    use Form::{Long as L, Maths as M};
    use Outcome::Of as Gives;
    use Parameter::{
        Behavior, Goal, Machine, Number, Of, Optional, OrNone, Quantity, Sequence, Target, Thing, Values,
    };
    use Type::{Agent, Boolean, Event, Float, Group, Integer, Object, Text, Vec, Void};
    table! {
        step() -> Gives(Integer), Reads, Form::Step, "The number of this step, from 0.";
        time() -> Gives(Float), Reads, Form::Time, "Seconds since step 0.";
        dt() -> Gives(Float), Reads, Form::Dt, "The length of a step, in seconds.";
        time_in_state() -> Gives(Float), Reads, Form::TimeInState, "Seconds since the running machine entered its state, less any suspension.";

        abs(x: Number) -> Outcome::Number, Pure, M(Maths::Abs), "`x` without its sign.";
        min(a: Number, b: Number) -> Outcome::Number, Pure, M(Maths::Min), "The lesser; of a number and NaN, the number.";
        max(a: Number, b: Number) -> Outcome::Number, Pure, M(Maths::Max), "The greater; of a number and NaN, the number.";
        clamp(x: Number, low: Number, high: Number) -> Outcome::Number, Pure, M(Maths::Clamp), "`min(max(x, low), high)`.";
        lerp(a: Quantity, b: Quantity, t: Of(Float)) -> Outcome::Quantity, Pure, Form::Lerp, "`a * (1 - t) + b * t`: `a` where `t` is 0, and `b` where it is 1.";
        int(x: Number) -> Gives(Integer), Pure, M(Maths::Whole(None)), "`x` without its fraction, or the position of an enum's value, from 0.";
        floor(x: Number) -> Gives(Integer), Pure, M(Maths::Whole(Some(Unary::Floor))), "Rounds down.";
        ceil(x: Number) -> Gives(Integer), Pure, M(Maths::Whole(Some(Unary::Ceil))), "Rounds up.";
        round(x: Number) -> Gives(Integer), Pure, M(Maths::Whole(Some(Unary::Round))), "Rounds to the nearest, and halves away from zero.";
        float(x: Of(Float)) -> Gives(Float), Pure, M(Maths::Same), "`x` as a float, so that `float(7) / 2` is 3.5.";
        sqrt(x: Of(Float)) -> Gives(Float), Pure, M(Maths::Unary(Unary::Sqrt)), "The square root.";
        pow(x: Of(Float), y: Of(Float)) -> Gives(Float), Pure, M(Maths::Binary(Binary::Pow)), "`x` to the power `y`.";
        exp(x: Of(Float)) -> Gives(Float), Pure, M(Maths::Unary(Unary::Exp)), "e to the power `x`.";
        log(x: Of(Float)) -> Gives(Float), Pure, M(Maths::Unary(Unary::Log)), "The natural logarithm.";
        sin(radians: Of(Float)) -> Gives(Float), Pure, M(Maths::Unary(Unary::Sin)), "The sine.";
        cos(radians: Of(Float)) -> Gives(Float), Pure, M(Maths::Unary(Unary::Cos)), "The cosine.";
        tan(radians: Of(Float)) -> Gives(Float), Pure, M(Maths::Unary(Unary::Tan)), "The tangent.";
        asin(x: Of(Float)) -> Gives(Float), Pure, M(Maths::Unary(Unary::Asin)), "The arcsine, in radians; NaN unless `x` is from -1 to 1.";
        acos(x: Of(Float)) -> Gives(Float), Pure, M(Maths::Unary(Unary::Acos)), "The arccosine, in radians; NaN unless `x` is from -1 to 1.";
        atan(x: Of(Float)) -> Gives(Float), Pure, M(Maths::Unary(Unary::Atan)), "The arctangent, in radians.";
        atan2(y: Of(Float), x: Of(Float)) -> Gives(Float), Pure, M(Maths::Binary(Binary::Atan2)), "The angle of `vec(x, y)`, in radians.";
        radians(degrees: Of(Float)) -> Gives(Float), Pure, M(Maths::Scale(PI / 180.0)), "The angle in radians.";
        degrees(radians: Of(Float)) -> Gives(Float), Pure, M(Maths::Scale(180.0 / PI)), "The angle in degrees.";
        vec(x: Of(Float), y: Of(Float)) -> Gives(Vec), Pure, M(Maths::Same), "A point or direction, in metres.";
        length(v: Of(Vec)) -> Gives(Float), Pure, M(Maths::Length), "The length of `v`.";
        normalize(v: Of(Vec)) -> Gives(Vec), Pure, M(Maths::Normalize), "`v` at length 1; zero stays zero.";
        dot(a: Of(Vec), b: Of(Vec)) -> Gives(Float), Pure, M(Maths::Dot), "The dot product.";
        cross(a: Of(Vec), b: Of(Vec)) -> Gives(Float), Pure, M(Maths::Cross), "`a.x * b.y - a.y * b.x`, which is positive if `b` points to the left of `a`.";
        angle(from: Of(Vec), to: Of(Vec)) -> Gives(Float), Pure, M(Maths::Angle), "The turn from one direction to the other, from `-PI` to `PI`. Anticlockwise is positive. It is 0 if either is zero.";
        rotate(v: Of(Vec), radians: Of(Float)) -> Gives(Vec), Pure, M(Maths::Rotate), "`v` turned anticlockwise.";
        distance(a: Of(Vec), b: Of(Vec)) -> Gives(Float), Pure, M(Maths::Distance), "The straight distance.";
        size(items: Sequence) -> Gives(Integer), Pure, Form::Size, "The number of items in an array or a list, or of values in an enum.";
        push(list: Sequence, item: Thing) -> Gives(Void), Acts, Form::Push, "Adds the item at the end. It is an error if the list is full.";
        pop(list: Sequence) -> Outcome::Item, Acts, Form::Pop, "Takes the last item out, and gives it.";
        remove(list: Sequence, index: Of(Integer)) -> Gives(Void), Acts, Form::Remove, "Takes the item at that index out. Those after it move up.";
        clear(list: Sequence) -> Gives(Void), Acts, Form::Clear, "Takes all items out.";

        offers(o: Of(Object), behavior: Behavior) -> Gives(Boolean), Reads, Form::Offers, "Whether `interact` would begin now. Arguments that are left out count as 0.";
        line_length(o: Of(Object)) -> Gives(Integer), Reads, Form::LineLength, "How many wait for something of the object.";
        operate(o: Of(Object), behavior: Behavior) -> Gives(Void), Acts, Form::Operate, "Starts a behaviour that moves no agent.";

        remembers(thing: Thing) -> Gives(Boolean), Reads, Form::Remembers, "Whether this agent's group remembers that place, group or event.";

        spawn(machine: Machine, at: Target, g: OrNone(Group), speed: Optional(Scene::DEFAULT_SPEED), radius: Optional(Scene::DEFAULT_RADIUS)) -> Gives(Void), Acts, Form::Spawn, "Adds an agent that runs the machine, or one of an agent type, at the nearest free spot. It joins `g`, and first decides in the next step.";
        direct(actor: Of(Agent), machine: Machine) -> Gives(Void), Acts, Form::Direct, "From the next step the actor runs that machine. Its own are suspended until that one ends.";
        redraw(attribute: Thing) -> Gives(Void), Acts, Form::Redraw, "Works out this agent's attribute afresh.";
        send(e: Of(Event)) -> Gives(Void), Acts, Form::Send(Audience::Own), "`SEND e`.";
        broadcast(e: Of(Event)) -> Gives(Void), Acts, Form::Send(Audience::All), "`SEND e TO ALL`.";
        assert(condition: Of(Boolean), message: Values) -> Gives(Void), Acts, Form::Assert, "Stops the run with the message unless the condition holds.";
        print(values: Values) -> Gives(Void), Acts, Form::Print, "Writes the values on one line, with a space between them.";

        move_to(to: Goal) -> Gives(Boolean), Long, L(Long::MoveTo), "Walks there. False if there is no way, or another motion call takes over. If nothing reads the result, it waits for a way.";
        move_to_mark(mark: Target, second: Of(Float)) -> Gives(Boolean), Long, L(Long::MoveToMark), "Walks so as to stop exactly there when `time()` is `second`. False if it comes late, there is no way, or another motion call takes over.";
        wait(seconds: Of(Float)) -> Gives(Void), Long, L(Long::Wait), "Goes on that much later, and no sooner than the next step.";
        wait_until(condition: Of(Boolean)) -> Gives(Void), Long, L(Long::WaitUntil), "Goes on when the condition holds; at once if it does now.";
        play(name: Of(Text), seconds: Of(Float)) -> Gives(Void), Long, L(Long::Play), "Waits, with that action in the trace.";
        interact(o: Of(Object), behavior: Behavior) -> Gives(Boolean), Long, L(Long::Interact), "Lets the object lead this agent through the behaviour, or its first on offer. False if that fails, or another motion call takes over.";
    }
}

impl Builtins {
    /// The intrinsics, and then the runtime's own.
    pub fn with(of_runtime: impl IntoIterator<Item = Builtin>) -> Builtins {
        let mut all = intrinsics();
        for (number, builtin) in of_runtime.into_iter().enumerate() {
            assert!(all.iter().all(|other| other.name != builtin.name), "`{}` is there twice", builtin.name);
            all.push(Builtin { form: Form::Runtime(number), ..builtin });
        }
        Builtins(all)
    }

    pub fn named(&self, name: &str) -> Option<&Builtin> {
        self.0.iter().find(|builtin| builtin.name == name)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Builtin> {
        self.0.iter()
    }
}

impl Builtin {
    /// A function of the runtime, with no parameters yet.
    pub fn new(name: &'static str, result: Outcome, effect: Effect, about: &'static str) -> Builtin {
        Builtin {
            name,
            parameters: Vec::new(),
            result,
            effect,
            form: Form::Runtime(0),
            about,
            takes_type: false,
            needs_own_group: false,
        }
    }

    pub fn with_parameter(mut self, name: &'static str, parameter: Parameter) -> Builtin {
        self.parameters.push((name, parameter));
        self
    }

    /// Lets scripts leave that float out.
    pub fn with_default(mut self, name: &str, default: f64) -> Builtin {
        let found = self.parameters.iter_mut().find(|(known, _)| *known == name);
        found.expect("a default is for a parameter").1 = Parameter::Optional(default);
        self
    }

    /// Its index among those that the runtime gave to [`Builtins::with`]. An intrinsic has none.
    pub fn number(&self) -> Option<usize> {
        if let Form::Runtime(number) = self.form { Some(number) } else { None }
    }

    /// As the manual and messages show it: `float uniform(float a, float b)`.
    pub fn signature(&self) -> String {
        let parameters = self.parameters.iter().map(|(name, parameter)| match parameter {
            Parameter::Of(ty) => format!("{} {name}", ty.built_in_name()),
            Parameter::Optional(default) => format!("float {name} = {default}"),
            Parameter::OrNone(ty) => format!("{} {name} = none", ty.built_in_name()),
            Parameter::Number => format!("number {name}"),
            Parameter::Quantity => format!("quantity {name}"),
            Parameter::Target => format!("target {name}"),
            Parameter::Goal => format!("goal {name}"),
            Parameter::Values => format!("{name}…"),
            Parameter::Behavior => format!("{name}, arguments…"),
            Parameter::Machine => "Machine(…)".into(),
            Parameter::Sequence | Parameter::Thing => name.to_string(),
        });
        let only = self.takes_type.then(|| "[Type]".to_string());
        let result = match self.result {
            Outcome::Of(Type::Void) => String::new(),
            Outcome::Of(ty) => format!("{} ", ty.built_in_name()),
            Outcome::Number => "number ".into(),
            Outcome::Item => "item ".into(),
            Outcome::Quantity => "quantity ".into(),
            Outcome::List(ty) => format!("{}[] ", ty.built_in_name()),
        };
        format!(
            "{result}{}({})",
            self.name,
            only.into_iter().chain(parameters).collect::<Vec<_>>().join(", ")
        )
    }
}
