//! Finding and using smart objects, and the calls of their processes.

use crowdc_compiler::ir::{Aim, Ask, Site};
use crowdc_compiler::limits;
use glam::{DVec2, DVec3};

use crate::builtins::caller::usable;
use crate::builtins::costs::ITEM;
use crate::builtins::lists::list;
use crate::builtins::places::nearest_on_foot;
use crate::builtins::types::{Fallible, List, Object, Tag, Target};
use crate::builtins::walking::order;
use crate::engine::context::Context;
use crate::engine::effects::Effect;
use crate::state::handle::Destination;
use crate::state::orders::Wish;
use crate::state::shared::Shared;
use crate::text::Decimal;

builtins!(
    /// The objects with the tag, in the order written.
    #[effect(Reads)]
    fn objects(context: &mut Context, t: Tag) -> List<Object> {
        list(context, tagged(context.shared, t).iter().map(|&object| Object(Some(object))))
    }

    /// The nearest one by walking; `none` if none can be reached.
    #[effect(Reads)]
    fn nearest_object(context: &Context, t: Tag) -> Fallible<Object> {
        let from = context.location()?.position;
        let Some(tag) = t.0 else { return Ok(Object(None)) };
        context.charge(ITEM * context.shared.count_movable(tag) as u64);
        let objects = context.shared.objects_by_distance(tag, from, context.radius());
        nearest_on_foot(context, objects, |it| context.approach(it)).map(Object)
    }
);

fn tagged(shared: &Shared, tag: Tag) -> &[u32] {
    tag.0.map_or(&[], |tag| &shared.program.scene.tags[tag as usize].objects)
}

pub fn position_of(context: &Context, target: Target) -> Fallible<DVec2> {
    Ok(spot_of(context, target)?.truncate())
}

pub fn height_of(context: &Context, target: Target) -> Fallible<f64> {
    Ok(spot_of(context, target)?.z)
}

/// The x, y and height of a target. `none` stands for the process's object, and a vec takes that object's height.
pub fn spot_of(context: &Context, target: Target) -> Fallible<DVec3> {
    let shared = context.shared;
    let own = context.object.map_or(DVec3::ZERO, |object| shared.object_spot(object));
    Ok(match target {
        Target::Point(point) => usable(point)?.extend(own.z),
        Target::Object(Object(Some(object))) => shared.object_spot(object),
        Target::Place(Some(place)) => {
            let location = shared.motion.place_location(place);
            location.position.extend(shared.program.scene.height_at(location.floor, location.position))
        }
        Target::Agent(agent) if shared.resident(agent).is_some() => {
            shared.motion.position(agent.slot()).extend(shared.motion.height(agent.slot()))
        }
        _ => own,
    })
}

pub fn interact(context: &mut Context, object: Object, request: u32, arguments: &[u64]) -> Fallible {
    context.on_foot()?;
    context.body()?;
    let wish = match object.0 {
        Some(object) => context.agent_state.wish_to_use(object, request, arguments),
        None => Wish::Reach(Destination::Nowhere),
    };
    order(context, wish)
}

pub fn operate(context: &mut Context, object: Object, request: u32, arguments: &[u64], site: Site) {
    let Some(object) = object.0 else { return };
    let arguments = context.keep_words(arguments);
    context.effect(Effect::Operate { object, request, arguments, origin: context.origin(site) });
}

pub fn ask(context: &mut Context, ask: Ask, words: &[u64]) -> Fallible {
    let spot = match ask {
        Ask::GoTo | Ask::MoveTo => Some(words),
        Ask::Reach if Aim::from_code(words[3]) == Aim::Point => Some(&words[4..]),
        _ => None,
    };
    if let Some(spot) = spot {
        let [x, y, height] = [0, 1, 2].map(|index| f64::from_bits(spot[index]));
        usable(DVec2::new(x, y))?;
        if !(..=limits::COORDINATE).contains(&height.abs()) {
            return Err(format!("motion cannot use a height of {}", Decimal(height)));
        }
    }
    let words = context.keep_words(words);
    context.effect(Effect::Ask(ask, words));
    Ok(())
}
