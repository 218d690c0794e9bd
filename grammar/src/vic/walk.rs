//! Visits every name, value and span of an item, so that a copy of it can be made for each turn of a loop.

use super::tree::*;
use crate::expression::{Binding, ExprId, MachineCall};
use crate::{Name, Span};

pub trait Visitor {
    fn name(&mut self, name: &mut Name);
    fn value(&mut self, id: &mut ExprId);
    fn span(&mut self, span: &mut Span);
}

pub trait Walk {
    fn walk(&mut self, visitor: &mut impl Visitor);
}

impl Walk for Name {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        visitor.name(self);
    }
}

impl Walk for ExprId {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        visitor.value(self);
    }
}

impl Walk for Span {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        visitor.span(self);
    }
}

impl Walk for bool {
    fn walk(&mut self, _: &mut impl Visitor) {}
}

impl Walk for usize {
    fn walk(&mut self, _: &mut impl Visitor) {}
}

impl<T: Walk> Walk for Option<T> {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        if let Some(inner) = self {
            inner.walk(visitor);
        }
    }
}

impl<T: Walk> Walk for Box<T> {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        T::walk(self, visitor);
    }
}

impl<T: Walk> Walk for Vec<T> {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        for inner in self {
            inner.walk(visitor);
        }
    }
}

impl<A: Walk, B: Walk> Walk for (A, B) {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        self.0.walk(visitor);
        self.1.walk(visitor);
    }
}

/// Walks all the fields of structs. A field that is not listed is a compile error.
macro_rules! walk_fields {
    ($($ty:ty { $($field:ident)* })*) => {$(
        impl Walk for $ty {
            fn walk(&mut self, visitor: &mut impl Visitor) {
                let Self { $($field),* } = self;
                $($field.walk(visitor);)*
            }
        }
    )*};
}

walk_fields! {
    Points { points span }
    Place { name position orientation region tags speed_factor cost individual action line drawn broken }
    Drawn { index height thickness placement }
    Placement { rotation offset }
    Stairs { name from to width speed_factor up down belt tags broken }
    Object { name of position orientation tags with broken }
    Group {
        name is_crowd vehicles groups parties traits domination relationships memory size place at rate speed radius
        headway spacing avoids runs of with broken
    }
    Vehicles { kind length width acceleration braking capacity serves }
    Road { name is_rails points layout tags }
    RoadLayout { lanes limit pavement priority layer has_cycle_lanes is_one_way has_no_signals only }
    Rate { per_second poisson from until on reopens }
    Interaction { object behavior }
    Keyframe { name duration }
    Trait { kind span }
    Event { name who when }
    Reaction { name on lines broken }
    Binding { name value }
    MachineCall { machine arguments span }
    crate::sobj::tree::BehaviorCall { name arguments span }
}

impl Walk for Shape {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        // A file is read once, however many turns name it.
        match self {
            Shape::Points(points) => points.walk(visitor),
            Shape::File(file) => {
                file.thickness.walk(visitor);
                file.placement.walk(visitor);
            }
        }
    }
}

impl Walk for Item {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        match self {
            Item::Const { name, value } => {
                name.walk(visitor);
                value.walk(visitor);
            }
            Item::Simulation { step, duration, seed, span } => {
                step.walk(visitor);
                duration.walk(visitor);
                seed.walk(visitor);
                span.walk(visitor);
            }
            Item::Walkable(shape, height) => {
                shape.walk(visitor);
                height.walk(visitor);
            }
            Item::Obstacle { shape, height, tall } => {
                shape.walk(visitor);
                height.walk(visitor);
                tall.walk(visitor);
            }
            Item::Mesh(Mesh { slope, climb, headroom, placement, .. }) => {
                [slope, climb, headroom].into_iter().for_each(|value| value.walk(visitor));
                placement.walk(visitor);
            }
            Item::Character(Character { name, tall, plays, walks, .. }) => {
                name.walk(visitor);
                tall.walk(visitor);
                plays.walk(visitor);
                walks.iter_mut().for_each(|(_, speed)| speed.walk(visitor));
            }
            Item::Streets(Streets { span, source, layout }) => {
                span.walk(visitor);
                layout.walk(visitor);
                if let StreetSource::Grid { blocks: [across, up], spacing } = source {
                    [across, up, spacing].into_iter().for_each(|value| value.walk(visitor));
                }
            }
            Item::Road(road) => road.walk(visitor),
            Item::Keep { span, .. } => span.walk(visitor),
            Item::Controls { points, radius, .. } => {
                points.walk(visitor);
                radius.walk(visitor);
            }
            Item::Stairs(stairs) => stairs.walk(visitor),
            Item::Object(object) => object.walk(visitor),
            Item::Place(place) => place.walk(visitor),
            Item::Group(group) => group.walk(visitor),
            Item::Scenario(call) => call.walk(visitor),
            Item::Emotions(names) => names.walk(visitor),
            Item::Deal(share, given) => {
                share.walk(visitor);
                given.walk(visitor);
            }
            Item::Event(event) => event.walk(visitor),
            Item::Reaction(reaction) => reaction.walk(visitor),
            Item::Import(_) | Item::Units { .. } | Item::Sociology(_) => {}
            Item::Table { .. } | Item::Places(_) | Item::For(_) | Item::End(_) => {}
        }
    }
}

impl Walk for Share {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        match self {
            Share::All => {}
            Share::Percentage(value) => value.walk(visitor),
            Share::Group(name) => name.walk(visitor),
        }
    }
}

impl Walk for TraitKind {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        match self {
            TraitKind::Emotion(name) | TraitKind::Status(name) => name.walk(visitor),
            TraitKind::Leader(member) => member.walk(visitor),
            TraitKind::Goals(goals) => goals.walk(visitor),
            TraitKind::Behaviour(behaviour, _) => behaviour.walk(visitor),
        }
    }
}

impl Walk for Goal {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        match self {
            Goal::GoesTo(name) | Goal::GoesToAny(name) | Goal::Applies(name) => name.walk(visitor),
            Goal::Interacts(interaction) => interaction.walk(visitor),
            Goal::Waits(seconds) => seconds.walk(visitor),
            Goal::DoesNothing | Goal::Leaves | Goal::Repeats => {}
        }
    }
}

impl Walk for Behaviour {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        use Behaviour::*;
        match self {
            Following { target, .. } | Repulsion { target } => target.walk(visitor),
            Attraction { target, look_at } => {
                target.walk(visitor);
                look_at.walk(visitor);
            }
            Flocking | GoalChanging | Split | Adaptability | SafeWandering | Formation(_) => {}
        }
    }
}

impl Walk for Test {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        use Test::*;
        match self {
            Invalid | AllGroups => {}
            All(parts) | Any(parts) => parts.walk(visitor),
            Not(inner) => inner.walk(visitor),
            Near { target, within } => {
                target.walk(visitor);
                within.walk(visitor);
            }
            Group(name) | Status(name) | Emotion(name) | Remembers(name) => name.walk(visitor),
            EventMatched(name) | ReactionMatched(name) | InteractionMatched(name) => name.walk(visitor),
            Time(value) | Every(value) | Random(value) | Condition(value) => value.walk(visitor),
        }
    }
}

impl Walk for Line {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        use Line::*;
        match self {
            GoTo(name) | GoToAny(name) | Attach(name) | Posture(name) | Activate(name) => name.walk(visitor),
            Keyframe(keyframe) => keyframe.walk(visitor),
            Interact(interaction) => interaction.walk(visitor),
            Change(given) => given.walk(visitor),
            Leave | Detach => {}
        }
    }
}

/// This visits the operands directly inside the expression, and the names that are no expressions.
impl Walk for crate::expression::ExprKind {
    fn walk(&mut self, visitor: &mut impl Visitor) {
        use crate::expression::ExprKind::*;
        match self {
            Invalid | Integer(_) | Float(_) | Boolean(_) | String(_) | None | Name(_) => {}
            Timeout | Done | EndedAny | EndedAll => {}
            Event(name) | Ended(name) | Wanted(name) => name.walk(visitor),
            Negate(only) | Not(only) | Increment { target: only, .. } => only.walk(visitor),
            Field { base: only, field: name } | Is { agent: only, ty: name } => {
                only.walk(visitor);
                name.walk(visitor);
            }
            Items(items) => items.walk(visitor),
            Call { callee, arguments } => {
                callee.walk(visitor);
                arguments.walk(visitor);
            }
            Index { base: left, index: right }
            | Binary { left, right, .. }
            | Assign { target: left, value: right, .. } => {
                left.walk(visitor);
                right.walk(visitor);
            }
            Point { x: left, y: right, height: third } | Near { left, right, range: third } => {
                left.walk(visitor);
                right.walk(visitor);
                third.walk(visitor);
            }
            Conditional { condition, then, otherwise } => {
                condition.walk(visitor);
                then.walk(visitor);
                otherwise.walk(visitor);
            }
        }
    }
}
