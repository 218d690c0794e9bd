//! Counts vehicles at a line or in a region, as a loop in the road does.

use glam::DVec2;
use rustc_hash::FxHashSet;

use super::Row;
use super::subject::Region;
use crate::{Vehicle, World};

/// Below this many metres a second, a vehicle counts as queueing.
const CRAWL: f64 = 0.5;
/// A vehicle so many metres above or below the region is on another level.
const ONE_LEVEL: f64 = 2.0;

/// The ids of those that were over it at the last look.
#[derive(Debug, Default)]
pub struct Detector(FxHashSet<u64>);

impl Detector {
    /// Adds the last step to a row.
    pub fn count(&mut self, world: &World, region: &Region, row: &mut Row) {
        let level = world.scene().program().scene.floors[region.floor].height;
        let bounds = region.bounds();
        let mut present = FxHashSet::default();
        for vehicle in world.vehicles().filter(|it| (it.position[2] - level).abs() < ONE_LEVEL) {
            if has_touched(&vehicle, world.dt(), region, bounds) {
                present.insert(vehicle.id);
                row.entered += u64::from(!self.0.contains(&vehicle.id));
                row.inside += 1;
                row.speeds += vehicle.speed;
                row.queueing += u64::from(vehicle.speed < CRAWL);
            }
        }
        row.passed += self.0.difference(&present).count() as u64;
        self.0 = present;
    }
}

/// Whether the line along its middle has been over the region during the last step.
fn has_touched(vehicle: &Vehicle, dt: f64, region: &Region, [least, most]: [DVec2; 2]) -> bool {
    let (centre, heading) = (DVec2::from_slice(&vehicle.position), DVec2::from(vehicle.heading));
    let [front, rear] =
        [vehicle.length / 2.0, -vehicle.length / 2.0 - vehicle.speed * dt].map(|it| centre + heading * it);
    let parts = |(from, to): (DVec2, DVec2), [a, b]: [DVec2; 2]| {
        (to - from).perp_dot(a - from) * (to - from).perp_dot(b - from) <= 0.0
    };
    let crosses = |edge: (DVec2, DVec2)| parts(edge, [front, rear]) && parts((front, rear), edge.into());
    front.max(rear).cmpge(least).all()
        && front.min(rear).cmple(most).all()
        && (region.distance_to(front) == 0.0 || region.edges().any(crosses))
}
