//! The large crowds on which speed is judged: the crossing, the town and the party.

use std::fmt::Write;

use crowdc_runtime::{Settings, World};

use crate::load_with;

pub const SIZE: usize = 100_000;
/// In metres.
const BLOCK: usize = 40;
const STREET: usize = 12;
const STREET_FOR_EACH: usize = 5;
const SHOPS: usize = 200;

#[derive(Copy, Clone, Debug, PartialEq)]
pub enum Crowd {
    Crossing,
    Town,
    Party,
}

impl Crowd {
    pub const ALL: [Crowd; 3] = [Crowd::Crossing, Crowd::Town, Crowd::Party];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn load(self, settings: &Settings) -> World {
        match self {
            Crowd::Crossing => crate::crossing::crossing_with(SIZE, settings),
            Crowd::Town => load_with(
                &[("town.vic", &town(SIZE)), ("citizen.hpts", include_str!("../scenes/citizen.hpts"))],
                settings,
            ),
            Crowd::Party => load_with(&[("party.vic", &party(SIZE))], settings),
        }
    }
}

/// Square blocks, with shops and cafés on the pavements.
fn town(people: usize) -> String {
    let pitch = BLOCK + STREET;
    let blocks = (people * STREET_FOR_EACH).div_ceil(pitch * pitch - BLOCK * BLOCK).isqrt() + 1;
    let corner = |block: usize| [block % blocks, block / blocks].map(|index| STREET + pitch * index);
    let side = blocks * pitch + STREET;
    let mut text = format!("IMPORT \"citizen.hpts\"\nWALKABLE (0 0) ({side} {side})\n");
    for [x, y] in (0..blocks * blocks).map(corner) {
        _ = writeln!(text, "OBSTACLE ({x} {y}) ({} {})", x + BLOCK, y + BLOCK);
    }
    let mut random = fastrand::Rng::with_seed(1);
    for shop in 0..SHOPS {
        let [west, y] = corner(random.usize(..blocks * blocks));
        let x = west + random.usize(..30);
        let tag = if shop % 4 == 0 { "cafe" } else { "shop" };
        _ = writeln!(text, "p{shop} REGION ({x} {}) ({} {y}) TAG {tag}", y - STREET / 2, x + 10);
    }
    text + &format!("GROUP citizens SIZE {people} SPEED normal(1.34, 0.15) RUNS Citizen\n")
}

/// Flocks of five go round nine places, change groups, and react to two events.
fn party(guests: usize) -> String {
    let crowd = format!("CROWD SIZE {guests} GROUPS {} FLOCKING GOAL_CHANGING", guests / 5);
    let rules = "CROWD_STATUS PERCENTAGE 70 hungry PERCENTAGE 30 social
        SET SOCIOLOGICAL_EFFECTS ON
        event appetite WHO GROUP_STATUS hungry WHEN RANDOM 10
        reaction eat MOTION GO TO floor ACTION KEYFRAME eat DURATION 3 GROUP_STATUS social
        event song WHO NEAR door WHEN EVERY 10
        reaction dance ACTION KEYFRAME dance DURATION 1";
    [&crate::party::hall(guests), &crowd, rules].join("\n")
}
