//! The way to one goal from everywhere on a floor, which all who head there share.

use glam::DVec2;

use super::channel::Channel;
use super::search::Search;
use super::window::Window;
use crate::plan::clearance::Clearance;
use crate::plan::mesh::Mesh;

/// How many portals ahead a walker reads. It reads again long before it has passed them.
const LOOKAHEAD: u8 = 20;

pub struct SharedWay {
    /// By triangle.
    windows: Vec<Window>,
    starts: Vec<u32>,
}

impl SharedWay {
    pub fn new(mesh: &Mesh, clearance: Clearance, seeds: Vec<Window>) -> SharedWay {
        let mut search = Search::default();
        search.start(mesh, clearance, None);
        seeds.into_iter().for_each(|seed| search.push(seed));
        let mut kept: Vec<u32> = std::iter::from_fn(|| search.advance(mesh)).collect();
        kept.sort_by_key(|&index| search.windows[index as usize].entry.triangle());

        let mut numbers = vec![u32::MAX; search.windows.len()];
        let mut starts = vec![0; mesh.triangles.len() + 1];
        for (number, &index) in kept.iter().enumerate() {
            numbers[index as usize] = number as u32;
            starts[search.windows[index as usize].entry.triangle() as usize + 1] += 1;
        }
        for triangle in 0..mesh.triangles.len() {
            starts[triangle + 1] += starts[triangle];
        }
        let renumber = |index: u32| {
            let window = search.windows[index as usize];
            Window { parent: numbers.get(window.parent as usize).copied().unwrap_or(u32::MAX), ..window }
        };
        SharedWay { windows: kept.into_iter().map(renumber).collect(), starts }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.windows[..]) + size_of_val(&self.starts[..])
    }

    pub fn reaches(&self, triangle: u32) -> bool {
        self.starts[triangle as usize] < self.starts[triangle as usize + 1]
    }

    pub fn length(&self, triangle: u32, from: DVec2) -> Option<f64> {
        self.best(triangle, from).map(|(best, cost)| cost - f64::from(self.windows[best as usize].toll))
    }

    pub fn channel(&self, triangle: u32, from: DVec2) -> Option<Channel> {
        self.best(triangle, from).map(|(first, _)| Channel::along(&self.windows, first, from, LOOKAHEAD))
    }

    fn best(&self, triangle: u32, from: DVec2) -> Option<(u32, f64)> {
        (self.starts[triangle as usize]..self.starts[triangle as usize + 1])
            .map(|index| (index, self.windows[index as usize].cost_from(from)))
            .reduce(|best, other| if other.1 < best.1 { other } else { best })
    }
}
