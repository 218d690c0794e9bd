//! Gaze, posture and what the hands hold.

use crate::builtins::objects::spot_of;
use crate::builtins::types::{Fallible, Object, Target, Text};
use crate::engine::context::Context;
use crate::state::body_language::Gaze;
use crate::state::handle::{Destination, Handle};
use crate::text::Decimal;

builtins!(
    /// Turns the head to a point that far above the target's ground, and follows it. `none` ends that.
    #[effect(Acts)]
    #[defaults(height = 1.5)]
    fn look_at(context: &mut Context, to: Target, height: f64) -> Fallible {
        context.body()?;
        if !(..=crowdc_compiler::limits::COORDINATE).contains(&height.abs()) {
            return Err(format!("nobody can look at a height of {}", Decimal(height)));
        }
        let gaze = match to {
            Target::Agent(agent) if agent != Handle::NONE => Some(Gaze::Agent(agent, height)),
            Target::Object(Object(Some(object))) => Some(Gaze::Object(object, height)),
            Target::Place(Some(_)) => Some(Gaze::Point(spot_of(context, to)? + glam::DVec3::Z * height)),
            Target::Point(_) => {
                let Destination::Point(at) = context.destination(to)? else { return Ok(()) };
                let ground = context.shared.motion.height_at(at);
                Some(Gaze::Point(at.position.extend(ground + height)))
            }
            _ => None,
        };
        context.agent_state.change_body_language(|it| it.gaze = gaze);
        Ok(())
    }

    /// Takes a posture, such as `"seated"`, until the next one. `""` ends it.
    #[effect(Acts)]
    fn set_posture(context: &mut Context, posture: Text) -> Fallible {
        context.body()?;
        if posture.range().is_some() {
            return Err("a posture cannot be a joined string, which lasts only for one step".into());
        }
        context.agent_state.change_body_language(|it| it.posture = posture.0 as u32);
        Ok(())
    }

    /// Whether either hand holds a part of that name, which an object has handed over.
    #[effect(Reads)]
    fn holds(context: &Context, part: Text) -> Fallible<bool> {
        context.body()?;
        let hands = context.agent_state.body_language.iter().flat_map(|it| it.hands);
        let mut names =
            hands.filter_map(|hand| Some(&context.shared.program.strings[hand.holds?.name as usize]));
        Ok(names.any(|name| name.eq_ignore_ascii_case(context.text(part))))
    }

    /// Is rid of whatever its hands hold.
    #[effect(Acts)]
    fn empty_hands(context: &mut Context) -> Fallible {
        context.body()?;
        context.agent_state.change_body_language(|it| it.hands.iter_mut().for_each(|hand| hand.holds = None));
        Ok(())
    }
);
