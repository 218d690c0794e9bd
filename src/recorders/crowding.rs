//! Finds the people who are held up, and the queues that they form.

use glam::{DVec2, I64Vec2};
use rustc_hash::FxHashMap;

use crate::{AgentView, World};

/// An agent is held up while it makes less than this share of its free progress.
const CRAWLING: f64 = 0.5;
/// Two who are held up within this many metres of each other stand in one queue.
const NEXT_TO: f64 = 1.2;

#[derive(Copy, Clone)]
pub struct HeldUp<'w> {
    pub agent: AgentView<'w>,
    pub position: DVec2,
    pub height: f64,
    /// The way that it wants to go, or zero.
    pub direction: DVec2,
}

impl<'w> HeldUp<'w> {
    /// Those who wait for their turn count as held up even while they step forward.
    pub fn of(agent: AgentView<'w>, world: &World) -> Option<HeldUp<'w>> {
        let is_waiting = || agent.attendance().is_some_and(|attendance| attendance.is_waiting);
        (agent.delay() > (1.0 - CRAWLING) * world.dt() || is_waiting()).then(|| {
            let [x, y, height] = agent.body().position;
            let direction = agent.direction().unwrap_or_default().map(f64::from).into();
            HeldUp { agent, position: DVec2::new(x, y), height, direction }
        })
    }

    /// Whether it stands, or heads for the point rather than away from it.
    pub fn is_behind(&self, point: DVec2) -> bool {
        self.direction.dot(point - self.position) >= 0.0
    }
}

/// Everybody who is held up, and has not been taken into a queue yet.
pub struct Crowding<'w>(FxHashMap<I64Vec2, Vec<HeldUp<'w>>>);

fn cell_of(position: DVec2) -> I64Vec2 {
    (position / NEXT_TO).floor().as_i64vec2()
}

impl<'w> Crowding<'w> {
    pub fn new(people: impl IntoIterator<Item = HeldUp<'w>>) -> Crowding<'w> {
        let mut cells = FxHashMap::<_, Vec<_>>::default();
        for person in people {
            cells.entry(cell_of(person.position)).or_default().push(person);
        }
        Crowding(cells)
    }

    /// Extends a queue by all who are next to a member, and that `joins` accepts for that member.
    pub fn extend(&mut self, queue: &mut Vec<HeldUp<'w>>, joins: impl Fn(&HeldUp, &HeldUp) -> bool) {
        let mut next = 0;
        while let Some(&member) = queue.get(next) {
            next += 1;
            for offset in (0..9).map(|index| I64Vec2::new(index % 3 - 1, index / 3 - 1)) {
                let Some(cell) = self.0.get_mut(&(cell_of(member.position) + offset)) else { continue };
                queue.extend(cell.extract_if(.., |other| {
                    let is_near = other.position.distance(member.position) <= NEXT_TO
                        && (other.height - member.height).abs() <= NEXT_TO;
                    is_near && joins(other, &member)
                }));
            }
        }
    }
}
