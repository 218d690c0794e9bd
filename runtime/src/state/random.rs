//! Counter-based random streams: a draw depends only on whose it is and how many came before.

use serde::{Deserialize, Serialize};

const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// Whose stream it is.
#[derive(Copy, Clone)]
pub enum Drawer {
    Globals,
    /// By ordinal.
    Scenario(usize),
    /// By id.
    Agent(u64),
    /// The tests of rules.
    Rules,
    /// The shares of one kind of trait.
    Deal(usize),
    /// What the group with that value decides.
    Conduct(u64),
    /// What the agent of that id decides in its errands.
    Errands(u64),
    /// How much the agent of that id likes a group.
    Liking(u64, u64),
    /// Where in a place the agent of that id is spawned.
    Newcomer(u64),
    /// Where and when a group's members appear.
    Group(usize),
    /// The body of a group's member, which is drawn before it has an id.
    Member(usize, u64),
    /// What a source's member decides. It goes by the member's turn, as its id depends on when others found room.
    Arrival(usize, u64),
    /// The first values of that object, and its processes that have no agent.
    Object(usize),
    /// An order from outside, before that step.
    Order(u64),
}

#[derive(Copy, Clone, Default, Serialize, Deserialize)]
pub struct Stream {
    key: u64,
    pub drawn: u64,
}

/// The output function of SplitMix64.
fn mix(word: u64) -> u64 {
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

impl Stream {
    pub fn new(seed: u64, drawer: Drawer) -> Stream {
        let [kind, first, second] = match drawer {
            Drawer::Globals => [0, 0, 0],
            Drawer::Scenario(ordinal) => [1, ordinal as u64, 0],
            Drawer::Agent(id) => [2, id, 0],
            Drawer::Group(group) => [3, group as u64, 0],
            Drawer::Member(group, ordinal) => [4, group as u64, ordinal],
            Drawer::Newcomer(id) => [5, id, 0],
            Drawer::Rules => [6, 0, 0],
            Drawer::Deal(index) => [7, index as u64, 0],
            Drawer::Conduct(group) => [8, group, 0],
            Drawer::Errands(id) => [9, id, 0],
            Drawer::Liking(id, group) => [10, id, group],
            Drawer::Order(step) => [12, step, 0],
            Drawer::Arrival(group, ordinal) => [13, group as u64, ordinal],
            Drawer::Object(index) => [11, index as u64, 0],
        };
        let key = [seed, kind, first, second]
            .iter()
            .fold(0, |key: u64, part| mix(key.wrapping_add(GOLDEN_GAMMA) ^ part));
        Stream { key, drawn: 0 }
    }

    /// One of many further streams, which does not depend on what this one has drawn.
    pub fn branch(&self, index: u64) -> Stream {
        Stream { key: mix(!self.key ^ mix(index.wrapping_add(GOLDEN_GAMMA))), drawn: 0 }
    }

    fn bits(&mut self) -> u64 {
        self.drawn += 1;
        mix(self.key.wrapping_add(self.drawn.wrapping_mul(GOLDEN_GAMMA)))
    }

    /// From 0 up to, but not including, 1.
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// From 0 to `most`, both included.
    pub fn up_to(&mut self, most: u64) -> u64 {
        ((u128::from(self.bits()) * (u128::from(most) + 1)) >> 64) as u64
    }

    pub fn between(&mut self, [low, high]: [f64; 2]) -> f64 {
        low + (high - low) * self.unit()
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.up_to(last as u64) as usize);
        }
    }

    /// An exponential variate with mean 1.
    pub fn exponential(&mut self) -> f64 {
        0.0 - libm::log(1.0 - self.unit())
    }

    /// With mean 0 and standard deviation 1, by the Box–Muller transform.
    pub fn normal(&mut self) -> f64 {
        (2.0 * self.exponential()).sqrt() * libm::cos(std::f64::consts::TAU * self.unit())
    }
}
