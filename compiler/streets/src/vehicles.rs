//! The kinds of vehicle, and their measures.

use std::ops::{BitAnd, BitOr, RangeInclusive};

use serde::{Deserialize, Serialize};

#[derive(Copy, Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    Car,
    Lorry,
    Bicycle,
    Bus,
    Tram,
}

/// A set of kinds.
#[derive(Copy, Clone, Debug, Default, PartialEq, Eq)]
pub struct Kinds(u8);

/// The ground that vehicles sweep is worked out for two sizes.
#[derive(Copy, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Size {
    Small,
    Large,
}

/// In metres and seconds.
#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measures {
    pub kind: Kind,
    pub length: f64,
    pub width: f64,
    pub acceleration: f64,
    /// The deceleration that its driver finds comfortable.
    pub braking: f64,
    /// The time gap that its driver keeps to the vehicle ahead.
    pub headway: f64,
    /// How many passengers it takes.
    pub capacity: u32,
}

impl Kind {
    pub const ALL: [Kind; 5] = [Kind::Car, Kind::Lorry, Kind::Bicycle, Kind::Bus, Kind::Tram];

    pub fn name(self) -> &'static str {
        ["car", "lorry", "bicycle", "bus", "tram"][self as usize]
    }

    pub fn named(name: &str) -> Option<Kind> {
        Kind::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name))
    }

    pub fn size(self) -> Size {
        if matches!(self, Kind::Car | Kind::Bicycle) { Size::Small } else { Size::Large }
    }

    pub fn usual_measures(self) -> Measures {
        let ([length, width, acceleration, braking, headway], capacity) = match self {
            Kind::Car => ([4.5, 1.8, 2.3, 3.5, 1.1], 4),
            Kind::Lorry => ([8.0, 2.5, 1.2, 2.5, 1.5], 2),
            Kind::Bicycle => ([1.8, 0.6, 1.2, 2.5, 1.0], 0),
            Kind::Bus => ([12.0, 2.5, 1.2, 2.0, 1.5], 80),
            Kind::Tram => ([30.0, 2.4, 1.0, 1.5, 2.0], 200),
        };
        Measures { kind: self, length, width, acceleration, braking, headway, capacity }
    }

    /// The top speed, in metres a second.
    pub fn usual_speed(self) -> f64 {
        [45.0, 25.0, 5.0, 22.0, 19.0][self as usize]
    }

    pub fn lengths(self) -> RangeInclusive<f64> {
        match self {
            Kind::Car => 2.0..=Size::Small.length(),
            Kind::Bicycle => 1.0..=2.5,
            Kind::Lorry | Kind::Bus | Kind::Tram => 4.0..=Measures::LONGEST,
        }
    }

    pub fn widths(self) -> RangeInclusive<f64> {
        if self == Kind::Bicycle { 0.4..=0.8 } else { 0.8..=self.size().width() }
    }
}

impl Kinds {
    pub const NONE: Kinds = Kinds(0);
    pub const MOTOR: Kinds = Kinds::of(&[Kind::Car, Kind::Lorry, Kind::Bus]);
    pub const LARGE: Kinds = Kinds::of(&[Kind::Lorry, Kind::Bus, Kind::Tram]);
    pub const BICYCLES: Kinds = Kinds::of(&[Kind::Bicycle]);
    pub const TRAMS: Kinds = Kinds::of(&[Kind::Tram]);
    /// All that need no rails.
    pub const ROAD: Kinds = Kinds(Kinds::MOTOR.0 | Kinds::BICYCLES.0);

    pub const fn of(kinds: &[Kind]) -> Kinds {
        match kinds {
            [] => Kinds::NONE,
            [first, rest @ ..] => Kinds(1 << *first as u8 | Kinds::of(rest).0),
        }
    }

    #[inline]
    pub fn has(self, kind: Kind) -> bool {
        self.0 >> kind as u8 & 1 != 0
    }

    pub fn meets(self, other: Kinds) -> bool {
        self & other != Kinds::NONE
    }

    pub fn without(self, other: Kinds) -> Kinds {
        Kinds(self.0 & !other.0)
    }
}

impl BitAnd for Kinds {
    type Output = Kinds;

    fn bitand(self, other: Kinds) -> Kinds {
        Kinds(self.0 & other.0)
    }
}

impl BitOr for Kinds {
    type Output = Kinds;

    fn bitor(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }
}

impl Size {
    pub const BOTH: [Size; 2] = [Size::Small, Size::Large];

    /// The longest rigid body of this size.
    pub const fn length(self) -> f64 {
        [5.2, 12.0][self as usize]
    }

    pub const fn width(self) -> f64 {
        [2.0, 2.6][self as usize]
    }
}

impl Measures {
    pub const LONGEST: f64 = 60.0;
    /// The gap between two sections of a vehicle that bends.
    pub const JOINT: f64 = 0.9;

    /// How many rigid sections it has.
    pub fn sections(&self) -> u32 {
        (self.length / Size::Large.length()).ceil().max(1.0) as u32
    }

    /// How far a corner can reach beyond the front or the rear, along the path, on the tightest turn.
    pub fn overhang(&self) -> f64 {
        match self.kind {
            Kind::Bicycle => 0.25,
            Kind::Car => 0.75,
            Kind::Lorry | Kind::Bus | Kind::Tram => 1.75,
        }
    }

    /// The length of lane that it takes up in a queue.
    pub fn room(&self) -> f64 {
        self.length + 2.0 * self.overhang() + 1.0
    }
}
