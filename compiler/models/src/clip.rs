//! Keyframed animation.

use glam::{Quat, Vec3};

#[derive(Clone, Debug, Default)]
pub struct Clip {
    pub name: String,
    pub seconds: f32,
    pub rotations: Vec<Track<Quat>>,
    pub offsets: Vec<Track<Vec3>>,
}

#[derive(Clone, Debug)]
pub struct Track<T> {
    pub joint: usize,
    pub keys: Keys<T>,
}

/// There is at least one key, and times do not fall.
#[derive(Clone, Debug)]
pub struct Keys<T> {
    pub times: Vec<f32>,
    pub values: Vec<T>,
    /// Whether each value holds until the next key.
    pub is_stepped: bool,
}

impl<T: Copy> Keys<T> {
    pub fn at(&self, time: f32, mix: impl Fn(T, T, f32) -> T) -> T {
        let next = self.times.partition_point(|&key| key <= time);
        let last = next.saturating_sub(1);
        if next == 0 || next == self.times.len() || self.is_stepped {
            return self.values[last];
        }
        let share = (time - self.times[last]) / (self.times[next] - self.times[last]);
        mix(self.values[last], self.values[next], share)
    }
}
