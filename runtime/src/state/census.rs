//! How many agents are in each place. A count is made once, however many ask for it before anybody moves.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use crowdc_compiler::Program;
use crowdc_motion::PlaceId;

use crate::state::shared::Shared;

/// By place, a count of everybody and then one for each agent type.
#[derive(Default)]
pub struct Census(Vec<OnceLock<Box<[Count]>>>);

/// Threads that count at the same time store the same numbers.
#[derive(Default)]
struct Count {
    /// The revision of motion that it holds for.
    revision: AtomicU64,
    agents: AtomicU32,
}

impl Census {
    pub fn new(program: &Program) -> Census {
        Census(program.scene.places.iter().map(|_| OnceLock::new()).collect())
    }
}

impl Shared {
    /// How many agents are in the place: of one type, or of any.
    pub fn count_in(&self, place: PlaceId, ty: Option<u32>) -> u32 {
        let types = self.program.agents.breeds_of.len();
        let counts =
            self.census.0[place.0 as usize].get_or_init(|| (0..=types).map(|_| Count::default()).collect());
        let count = &counts[ty.map_or(0, |ty| ty as usize + 1)];
        if count.revision.load(Ordering::Acquire) != self.motion.revision() {
            let mut agents = 0;
            self.motion.in_place(place, |body| {
                agents += u32::from(ty.is_none_or(|ty| self.is_of(&self.resident_in(body), ty)));
            });
            count.agents.store(agents, Ordering::Relaxed);
            count.revision.store(self.motion.revision(), Ordering::Release);
        }
        count.agents.load(Ordering::Relaxed)
    }
}
