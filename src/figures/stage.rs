//! The space in which figures are posed and drawn. As in glTF, y is up and −z is the plan's y.

use glam::{DQuat, DVec2, DVec3, Quat, Vec3};

use crate::World;

/// A scene that lies further out than this many metres, as on a map, is drawn about a nearer origin.
const FAR: f64 = 2000.0;

#[derive(Copy, Clone, Debug)]
pub struct Stage {
    /// The point of the plan that lies at the stage's origin. Single precision is exact enough only near that.
    pub origin: DVec2,
}

impl Stage {
    pub fn of(world: &World) -> Stage {
        let corners = landmarks(world);
        let middle = corners.map_or(DVec2::ZERO, |[least, most]| least.midpoint(most));
        Stage { origin: if middle.length() > FAR { (middle / 100.0).round() * 100.0 } else { DVec2::ZERO } }
    }

    #[inline]
    pub fn point(self, world: impl Into<DVec3>) -> Vec3 {
        direction(world.into() - self.origin.extend(0.0))
    }

    #[inline]
    pub fn in_world(self, point: Vec3) -> DVec3 {
        DVec3::new(point.x.into(), (-point.z).into(), point.y.into()) + self.origin.extend(0.0)
    }
}

/// A direction, or a point of an object's own coordinates, with y up.
#[inline]
pub fn direction(world: impl Into<DVec3>) -> Vec3 {
    let DVec3 { x, y, z } = world.into();
    Vec3::new(x as f32, z as f32, -y as f32)
}

pub fn rotation(world: DQuat) -> Quat {
    Quat::from_vec4(direction(world.xyz()).extend(world.w as f32))
}

/// The corners of a box round the plan, the places, the objects and the people, if there are any.
pub fn landmarks(world: &World) -> Option<[DVec2; 2]> {
    let scene = world.scene();
    let mut points: Vec<[f64; 2]> = scene.places().flat_map(|place| place.bounds()).collect();
    for floor in scene.floors() {
        points.extend(floor.walkable.iter().chain(&floor.obstacles).flat_map(|polygon| polygon.outline));
    }
    let spots = world.objects().map(|it| it.position).chain(world.agents().map(|it| it.position));
    let points = points.into_iter().chain(spots.map(|[x, y, _]| [x, y])).map(|point| [DVec2::from(point); 2]);
    points.reduce(|all, it| [all[0].min(it[0]), all[1].max(it[1])])
}
