//! Whom an agent sees or touches.

use crowdc_motion::Slot;
use smallvec::SmallVec;

use crate::state::handle::Handle;
use crate::state::shared::Shared;
use crate::state::sight::is_in_field;

/// With so few agents of a type, looking at each is quicker than looking around.
pub const FEW: usize = 16;
/// A search for the nearest takes these ranges in turn, in metres.
pub const SEARCH_RANGES: [f64; 7] = [2.0, 10.0, 42.0, 170.0, 682.0, 2730.0, f64::INFINITY];

#[derive(Copy, Clone, PartialEq)]
pub enum Sense {
    Sight {
        range: f64,
        degrees: f64,
    },
    /// Bodies touch if no more than `gap` metres lie between them.
    Touch {
        gap: f64,
    },
}

/// What an agent asks of its senses.
#[derive(Copy, Clone, PartialEq)]
pub struct Sensing {
    pub agent: Handle,
    /// The type that others must have.
    pub among: Option<u32>,
    pub sense: Sense,
}

/// A question that an agent has asked, with the nearest other that it sensed then.
#[derive(Copy, Clone, PartialEq)]
pub struct Watch {
    pub sensing: Sensing,
    pub answer: Handle,
}

/// What an answer has taken.
#[derive(Default)]
pub struct Effort {
    pub looks: u64,
    pub lines_of_sight: u64,
}

/// Why somebody is not sensed.
pub enum Miss {
    OutOfRange,
    OutOfField,
    Hidden,
}

impl Sensing {
    /// No centre that is further from the agent's is sensed.
    pub fn reach(self, shared: &Shared) -> f64 {
        match self.sense {
            Sense::Sight { range, .. } => range,
            Sense::Touch { gap } => 2.0 * shared.motion.largest_radius() + gap,
        }
    }

    /// The nearest other that is sensed, or `none`. Of equally near ones, it is the one with the lowest id.
    pub fn nearest(self, shared: &Shared, effort: &mut Effort) -> Handle {
        let reach = self.reach(shared);
        let first = if self.rare_type(shared).is_some() { SEARCH_RANGES.len() - 1 } else { 0 };
        let mut searched = -1.0;
        for &range in &SEARCH_RANGES[first..] {
            let range = if range < reach { range } else { reach };
            let others = self.others_within(shared, range, effort);
            let mut further = others.into_iter().filter(|&(squared, _)| squared > searched);
            if let Some((_, other)) =
                further.find(|&(_, other)| self.miss(shared, other.slot(), effort).is_none())
            {
                return other;
            }
            if range >= reach || reach.is_nan() {
                break;
            }
            searched = range * range;
        }
        Handle::NONE
    }

    /// All others that are sensed, the nearest first.
    pub fn all(self, shared: &Shared, effort: &mut Effort) -> impl Iterator<Item = Handle> {
        let others = self.others_within(shared, self.reach(shared), effort).into_iter();
        others.map(|(_, other)| other).filter(move |other| self.miss(shared, other.slot(), effort).is_none())
    }

    /// Why a body is not sensed, or `None` if it is. Its type is not looked at.
    pub fn miss(self, shared: &Shared, other: Slot, effort: &mut Effort) -> Option<Miss> {
        let (motion, own) = (&shared.motion, self.agent.slot());
        let offset = motion.position(other) - motion.position(own);
        let (range, degrees) = match self.sense {
            Sense::Sight { range, degrees } => (range, degrees),
            Sense::Touch { gap } => (motion.radius(own) + motion.radius(other) + gap, 360.0),
        };
        let is_in_range = range >= 0.0 && offset.length_squared() <= range * range;
        if !is_in_range {
            return Some(Miss::OutOfRange);
        }
        if !is_in_field(motion.heading(own), offset, degrees) {
            return Some(Miss::OutOfField);
        }
        effort.lines_of_sight += 1;
        (!shared.sees(motion.eye_of(own), motion.eye_of(other))).then_some(Miss::Hidden)
    }

    /// Whether an agent with a body is another, and of the type.
    pub fn is_about(self, shared: &Shared, other: Slot) -> bool {
        other != self.agent.slot() && self.among.is_none_or(|ty| shared.is_of(&shared.resident_in(other), ty))
    }

    fn rare_type(self, shared: &Shared) -> Option<u32> {
        self.among.filter(|&ty| shared.count_of(ty) <= FEW)
    }

    /// The others of the type that may be in view, with their squared distances, by distance and then by id.
    fn others_within(
        self,
        shared: &Shared,
        range: f64,
        effort: &mut Effort,
    ) -> SmallVec<[(f64, Handle); 32]> {
        let from = shared.motion.location(self.agent.slot());
        let mut found = SmallVec::new();
        let mut look = |other: Slot, squared: f64| {
            effort.looks += 1;
            if squared <= range * range && self.is_about(shared, other) {
                found.push((squared, shared.agent_in(other)));
            }
        };
        match self.rare_type(shared) {
            Some(ty) => {
                for other in shared.bodies_of(ty) {
                    look(other, shared.motion.position(other).distance_squared(from.position));
                }
            }
            None => shared.motion.within_view(from, range, look),
        }
        // Squares are ordered as their bits are.
        found.sort_unstable_by_key(|&(squared, other): &(f64, Handle)| (squared.to_bits(), other));
        found
    }
}

impl Shared {
    /// How many agents are of a type, with a body or without.
    pub fn count_of(&self, ty: u32) -> usize {
        self.rosters_of(ty).map(|roster| roster.agents.len()).sum()
    }

    pub fn bodies_of(&self, ty: u32) -> impl Iterator<Item = Slot> {
        let agents = self.rosters_of(ty).flat_map(|roster| &roster.agents);
        agents.filter(|&&agent| self.is_person(agent)).map(|agent| agent.slot())
    }
}
