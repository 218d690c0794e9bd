//! Fruin's levels of service (Pedestrian Planning and Design, 1971).

pub struct Level {
    pub letter: char,
    pub colour: &'static str,
    pub meaning: &'static str,
}

pub const LEVELS: [Level; 6] = [
    Level { letter: 'A', colour: "#c6dbf0", meaning: "free" },
    Level { letter: 'B', colour: "#8fd0d6", meaning: "little hindrance" },
    Level { letter: 'C', colour: "#a9d86e", meaning: "hard to pass" },
    Level { letter: 'D', colour: "#fbd44b", meaning: "slowed" },
    Level { letter: 'E', colour: "#f28a30", meaning: "shuffling" },
    Level { letter: 'F', colour: "#c62828", meaning: "jammed" },
];

/// The square feet for each person at which each level ends.
pub struct Scale([f64; 5]);

pub const WALKWAYS: Scale = Scale([35.0, 25.0, 15.0, 10.0, 5.0]);
pub const STAIRWAYS: Scale = Scale([20.0, 15.0, 10.0, 7.0, 4.0]);

impl Scale {
    /// The people per square metre at which each level ends.
    pub fn limits(&self) -> [f64; 5] {
        self.0.map(|square_feet| 1.0 / (square_feet * 0.3048 * 0.3048))
    }

    /// An index into [`LEVELS`].
    pub fn level(&self, density: f64) -> usize {
        self.limits().partition_point(|&limit| limit < density)
    }
}
