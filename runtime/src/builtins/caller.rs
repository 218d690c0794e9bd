//! What many built-ins need to know of the agent, scenario or object that calls them.

use std::ops::Range;

use crowdc_compiler::limits;
use crowdc_compiler::scene::Scene;
use crowdc_motion::{Location, PlaceId, PlaceSetId, Slot};
use glam::DVec2;

use crate::builtins::types::{Fallible, Object, Place, Tag, Target, Text};
use crate::engine::context::Context;
use crate::state::handle::{Destination, Handle};
use crate::text::Decimal;

impl Context<'_> {
    /// The body of the agent that decides.
    pub(super) fn body(&self) -> Fallible<Slot> {
        match self.agent_state.agent {
            Handle::NONE => Err(
                "this needs a body, and only an agent has one: let a GROUP run the machine, or `spawn` it"
                    .into(),
            ),
            agent => Ok(agent.slot()),
        }
    }

    /// Fails for a vehicle.
    pub(super) fn on_foot(&self) -> Fallible {
        match self.shared.is_vehicle(self.agent_state.agent) {
            true => {
                Err("a vehicle cannot do this, as it keeps to its lane: use `move_to`, `go_to` and `stop`"
                    .into())
            }
            false => Ok(()),
        }
    }

    pub(super) fn location(&self) -> Fallible<Location> {
        Ok(self.shared.motion.location(self.body()?))
    }

    /// A scenario asks on behalf of an ordinary body.
    pub(super) fn radius(&self) -> f64 {
        match self.agent_state.agent {
            Handle::NONE => Scene::DEFAULT_RADIUS,
            agent => self.shared.motion.radius(agent.slot()),
        }
    }

    /// Where the code runs: at its agent, or else at its object, or else on the ground floor.
    fn standpoint(&self) -> Location {
        match (self.agent_state.agent, self.object) {
            (Handle::NONE, Some(object)) => self.shared.object_location(object),
            (Handle::NONE, None) => Location::default(),
            (agent, _) => self.shared.motion.location(agent.slot()),
        }
    }

    /// Where the caller would walk to, to reach the target.
    pub(super) fn destination(&self, target: Target) -> Fallible<Destination> {
        Ok(match target {
            Target::Place(Some(place)) => Destination::Place(place),
            Target::Point(point) => {
                let point = usable(point)?;
                let drawn =
                    self.agent_state.drawn_point.as_deref().copied().filter(|drawn| drawn.position == point);
                Destination::Point(
                    drawn.unwrap_or_else(|| self.shared.motion.locate(self.standpoint(), point)),
                )
            }
            Target::Agent(agent) => Destination::Agent(agent),
            Target::Object(Object(Some(object))) => self.approach(object),
            Target::Tag(Tag(Some(tag))) => Destination::AnyOf(PlaceSetId(tag)),
            Target::Tag(Tag(None))
            | Target::Place(None)
            | Target::Object(Object(None))
            | Target::Group(_) => Destination::Nowhere,
        })
    }

    pub(super) fn approach(&self, object: u32) -> Destination {
        Destination::Point(self.shared.approach(object, self.standpoint().position, self.radius()))
    }

    pub(super) fn text(&self, text: Text) -> &str {
        text.read(self.shared, &self.scratch.effects.text)
    }

    /// Puts words aside for an effect.
    pub(super) fn keep_words(&mut self, words: &[u64]) -> Range<usize> {
        let kept = &mut self.scratch.effects.words;
        kept.extend(words);
        kept.len() - words.len()..kept.len()
    }
}

/// Checks a vec that is handed to motion.
pub fn usable(point: DVec2) -> Fallible<DVec2> {
    let DVec2 { x, y } = point;
    if !point.is_finite() {
        Err(format!("motion cannot use ({} {}): it is NaN or infinite", Decimal(x), Decimal(y)))
    } else if point.abs().max_element() > limits::COORDINATE {
        Err(format!("motion cannot use ({x:e} {y:e}): the limit is {:e} m", limits::COORDINATE))
    } else {
        Ok(point)
    }
}

pub fn needed(place: Place) -> Fallible<PlaceId> {
    place.ok_or_else(|| "the place is `none`".into())
}
