//! Says whom an agent senses, or why it senses nobody.

use crate::state::handle::Handle;
use crate::state::senses::{Effort, Miss, Sense, Watch};
use crate::state::shared::Shared;
use crate::text::Decimal;

pub fn describe_watch(shared: &Shared, &Watch { sensing, answer }: &Watch) -> String {
    let verb = if let Sense::Sight { .. } = sensing.sense { "sees" } else { "touches" };
    if answer != Handle::NONE {
        return format!("it {verb} #{}", answer.id());
    }
    let from = shared.motion.position(sensing.agent.slot());
    let others = shared.people().map(|it| it.agent).filter(|other| sensing.is_about(shared, other.slot()));
    let distances = others.map(|other| (shared.motion.position(other.slot()).distance(from), other));
    let Some((distance, nearest)) = distances.min_by_key(|&(distance, other)| (distance.to_bits(), other))
    else {
        return format!("it {verb} nobody: there is no such agent");
    };
    let cause = match sensing.miss(shared, nearest.slot(), &mut Effort::default()) {
        Some(Miss::OutOfRange) => "out of range",
        Some(Miss::OutOfField) => "outside its field of view",
        Some(Miss::Hidden) | None => "hidden",
    };
    let metres = Decimal((distance * 100.0).round() / 100.0);
    format!("it {verb} nobody: the nearest, #{}, is {metres} m away and {cause}", nearest.id())
}
