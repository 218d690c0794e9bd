//! Counts the bodies in areas. The work follows the bodies, so a zone with nobody near costs nothing.

use super::Crowd;
use super::grid::Key;
use super::walker::{Manners, Walker};
use crate::Area;
use crate::area_index::AreaIndex;
use crate::plan::shape::Shape;

#[derive(Default)]
pub struct Zones {
    shapes: Vec<Shape>,
    index: AreaIndex,
    counts: Vec<u32>,
    /// In rising order.
    changed: Vec<u32>,
    /// Those whose count is not zero.
    occupied: Vec<u32>,
    /// The counts while they are made, and otherwise all zero.
    tallies: Vec<u32>,
}

impl Zones {
    pub fn new(areas: &[Area], floors: usize) -> Zones {
        let shapes: Vec<Shape> = areas.iter().map(|area| Shape::new(area, floors)).collect();
        let mut index = AreaIndex::default();
        (0..).zip(&shapes).for_each(|(zone, shape)| index.insert(zone, shape.floor, shape.bounds));
        Zones {
            shapes,
            index,
            counts: vec![0; areas.len()],
            tallies: vec![0; areas.len()],
            ..Zones::default()
        }
    }

    pub fn set(&mut self, zone: u32, shape: Shape) {
        let Some(kept) = self.shapes.get_mut(zone as usize).filter(|kept| !kept.is_same(&shape)) else {
            return;
        };
        self.index.remove(zone, kept.floor, kept.bounds);
        self.index.insert(zone, shape.floor, shape.bounds);
        *kept = shape;
    }

    pub fn count(&self, zone: u32) -> u32 {
        self.counts.get(zone as usize).copied().unwrap_or(0)
    }

    pub fn changed(&self) -> &[u32] {
        &self.changed
    }

    /// The crowd must be settled.
    pub fn recount(&mut self, crowd: &Crowd) {
        let Zones { shapes, index, counts, changed, occupied, tallies } = self;
        let mut tally = |zone: u32, walker: &Walker| {
            if shapes[zone as usize].contains(walker.position) && !walker.manners.has(Manners::GHOST) {
                if tallies[zone as usize] == 0 && counts[zone as usize] == 0 {
                    occupied.push(zone);
                }
                tallies[zone as usize] += 1;
            }
        };
        let walker = |key: Key| &crowd.walkers[key.index()];
        index.look_up(&crowd.keys, |key| walker(key).position.y, |key, zone| tally(zone, walker(key)));
        for &zone in index.large() {
            let shape = &shapes[zone as usize];
            crowd.visit(shape.floor, shape.bounds, |walker| tally(zone, walker));
        }
        changed.clear();
        occupied.retain(|&zone| {
            let count = std::mem::take(&mut tallies[zone as usize]);
            if std::mem::replace(&mut counts[zone as usize], count) != count {
                changed.push(zone);
            }
            count > 0
        });
        changed.sort_unstable();
    }

    pub fn words(&self) -> impl Iterator<Item = u64> + '_ {
        let zones = self.shapes.iter().zip(&self.counts);
        zones.flat_map(|(shape, &count)| shape.words().chain([count.into()]))
    }
}
