//! Which floor a body that the host moves is on.

use glam::DVec2;

use crate::state::shared::Shared;

/// Feet that have sunk no further into a floor than this, in metres, are on it.
const SINKING: f64 = 0.5;

impl Shared {
    /// The highest floor or stairs with ground under a point. Below all of them, it is the lowest with ground over the
    /// point. An obstacle counts as ground, since one can stand on it. It is `None` where no floor has any.
    pub fn floor_under(&self, point: DVec2, height: f64) -> Option<u32> {
        let scene = &self.program.scene;
        if scene.is_flat() {
            return Some(0);
        }
        if let Some(stairs) = self.motion.stairs_at(point, height) {
            return Some(stairs);
        }
        let rank = |level: f64| (level - height > SINKING, (level - height).abs().to_bits());
        let floors = 0..(scene.floors.len() + scene.stairs.len()) as u32;
        let mut best =
            floors.filter_map(|floor| Some((rank(self.motion.ground_height(floor, point)?), floor))).min();
        for (index, floor) in (0..).zip(&scene.floors) {
            let own = (rank(floor.height_at(point.into())), index);
            if best.is_none_or(|best| own.0 < best.0)
                && floor.obstacles.iter().any(|it| encloses(&it.outline, point))
            {
                best = Some(own);
            }
        }
        best.map(|(_, floor)| floor)
    }
}

/// By the even-odd rule.
fn encloses(ring: &[[f64; 2]], point: DVec2) -> bool {
    let edges = ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&a, &b)| (DVec2::from(a), DVec2::from(b)));
    let crossed = edges.filter(|(a, b)| {
        (a.y > point.y) != (b.y > point.y) && ((*b - *a).perp_dot(point - *a) > 0.0) == (b.y > a.y)
    });
    crossed.count() % 2 == 1
}
