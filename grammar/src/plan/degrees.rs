//! Projects longitudes and latitudes to metres, on the plane that touches the WGS 84 ellipsoid at an origin.

use glam::DVec3;

use super::{Fault, Point};

/// The radius of the equator in metres, and the square of the ellipsoid's eccentricity.
pub(super) const RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_14e-3;

/// How far from the origin a point may lie, in metres. Lengths there are short by 0.05%.
const REACH: f64 = 200_000.0;

/// Its x axis points east, and its y axis north.
#[derive(Copy, Clone, Debug)]
pub struct Projection {
    origin: Point,
    centre: DVec3,
    east: DVec3,
    north: DVec3,
}

impl Projection {
    pub fn about(origin: Point) -> Projection {
        let [(sin_east, cos_east), (sin_north, cos_north)] =
            origin.map(|angle| libm::sincos(angle.to_radians()));
        Projection {
            origin,
            centre: geocentric(origin),
            east: DVec3::new(-sin_east, cos_east, 0.0),
            north: DVec3::new(-sin_north * cos_east, -sin_north * sin_east, cos_north),
        }
    }

    /// Gives `None` for a point that is too far from the origin.
    pub fn metres(self, degrees: Point) -> Option<Point> {
        self.to_metres(degrees).ok()
    }

    pub(super) fn to_metres(self, degrees: Point) -> Result<Point, Fault> {
        let offset = geocentric(degrees) - self.centre;
        if offset.length() > REACH {
            let ([x, y], [x0, y0]) = (degrees, self.origin);
            let message = format!(
                "has the point ({x} {y}), which lies more than {} km from the scene's origin at ({x0} {y0})",
                REACH / 1e3
            );
            let help = "leave stray features out with `WHERE`, and see that longitudes come before latitudes";
            return Err(Fault::new("bad-plan", message, help));
        }
        Ok([offset.dot(self.east), offset.dot(self.north)])
    }

    /// For messages. Each round corrects the guess as if the Earth were a sphere.
    pub(super) fn to_degrees(self, [x, y]: Point) -> Point {
        (0..4).fold(self.origin, |guess, _| {
            let Ok([x1, y1]) = self.to_metres(guess) else { return guess };
            let parallel = RADIUS * libm::cos(guess[1].to_radians());
            [guess[0] + ((x - x1) / parallel).to_degrees(), guess[1] + ((y - y1) / RADIUS).to_degrees()]
        })
    }
}

fn geocentric(degrees: Point) -> DVec3 {
    let [(sin_east, cos_east), (sin_north, cos_north)] =
        degrees.map(|angle| libm::sincos(angle.to_radians()));
    let normal = RADIUS / (1.0 - ECCENTRICITY_SQUARED * sin_north * sin_north).sqrt();
    normal * DVec3::new(cos_north * cos_east, cos_north * sin_east, (1.0 - ECCENTRICITY_SQUARED) * sin_north)
}
