//! The ground under a foot: a floor, a slope, or a tread of stairs.

use crowdc_figures::{Foothold, Ground};
use glam::{DVec2, DVec3, Vec3};

use super::stage::{Stage, direction};
use crate::{Scene, Stairs};

/// The height of a step, about.
const RISER: f64 = 0.17;
/// Ground that is further above or below a body than this is not what it walks on.
const REACH: f64 = 0.9;
/// A slope is measured over twice this many metres.
const SOLE: f64 = 0.1;

/// Stairs, from their lower end to their upper.
pub struct Flight {
    pub foot: DVec3,
    /// Along the level, of unit length.
    pub upward: DVec2,
    pub length: f64,
    pub rise: f64,
    pub half_width: f64,
    /// An escalator and a level strip have none. Bodies follow the line through the middles of the treads.
    pub treads: Option<u32>,
    /// The floors at the lower end and at the upper.
    pub floors: [usize; 2],
}

impl Flight {
    pub fn of(scene: Scene, stairs: Stairs) -> Flight {
        let mut ends = [0, 1].map(|end| {
            let (floor, point) = (stairs.floors[end], stairs.ends[end]);
            (floor, DVec2::from(point).extend(scene.height_at(floor, point)))
        });
        ends.sort_by(|a, b| a.1.z.total_cmp(&b.1.z));
        let climb = ends[1].1 - ends[0].1;
        let treads = (climb.z / RISER).round() as u32;
        Flight {
            foot: ends[0].1,
            upward: climb.truncate().normalize_or(DVec2::X),
            length: climb.truncate().length(),
            rise: climb.z,
            half_width: stairs.width / 2.0,
            treads: (treads > 0 && !stairs.is_escalator).then_some(treads),
            floors: ends.map(|end| end.0),
        }
    }

    /// The point that lies so many metres along the flight and to its left, at that height above its foot.
    pub fn point(&self, along: f64, left: f64, height: f64) -> DVec3 {
        self.foot + (self.upward * along + self.upward.perp() * left).extend(height)
    }

    /// The point of the flight that a foot takes, with the gradient there and the depth of its tread.
    fn foothold(&self, near: DVec3) -> Option<(DVec3, DVec2, Option<f32>)> {
        let from_foot = (near - self.foot).truncate();
        let (share, left) = (from_foot.dot(self.upward) / self.length, self.upward.perp_dot(from_foot));
        let is_on = (0.0..1.0).contains(&share) && left.abs() <= self.half_width;
        if !is_on || (self.foot.z + self.rise * share - near.z).abs() > REACH {
            return None;
        }
        let Some(treads) = self.treads.map(f64::from) else {
            return Some((
                near.with_z(self.foot.z + self.rise * share),
                self.upward * self.rise / self.length,
                None,
            ));
        };
        // A foot may be anywhere on a deep tread, as long as all of it is.
        let (depth, middle) = (self.length / treads, ((share * treads).floor() + 0.5) / treads);
        let room = (depth / 2.0 - 0.15).max(0.0);
        let along = middle * self.length + ((share - middle) * self.length).clamp(-room, room);
        Some((self.point(along, left, middle * self.rise), DVec2::ZERO, Some(depth as f32)))
    }
}

/// The ground around one body.
pub struct Terrain<'a> {
    pub scene: Scene<'a>,
    pub stage: Stage,
    pub flights: &'a [Flight],
    pub floor: usize,
}

impl Ground for Terrain<'_> {
    fn foothold(&self, point: Vec3) -> Foothold {
        let near = self.stage.in_world(point);
        if let Some((point, gradient, tread)) = self.flights.iter().find_map(|flight| flight.foothold(near)) {
            return Foothold {
                point: self.stage.point(point),
                gradient: direction(gradient.extend(0.0)),
                tread,
            };
        }
        let floor = &self.scene.program().scene.floors[self.floor];
        let height_at = |offset: DVec2| floor.height_at((near.truncate() + offset).into());
        let height = height_at(DVec2::ZERO);
        if (height - near.z).abs() > REACH {
            return Foothold { point, gradient: Vec3::ZERO, tread: None };
        }
        let rise = |axis: DVec2| (height_at(axis * SOLE) - height_at(-axis * SOLE)) / (2.0 * SOLE);
        let gradient =
            if floor.relief.is_some() { DVec2::new(rise(DVec2::X), rise(DVec2::Y)) } else { DVec2::ZERO };
        // A steeper one is the edge of a step.
        let gradient = if gradient.length() > 1.05 { DVec2::ZERO } else { gradient };
        Foothold {
            point: point.with_y(height as f32),
            gradient: direction(gradient.extend(0.0)),
            tread: None,
        }
    }
}
