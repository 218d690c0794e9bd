//! A generated quarter of square blocks.

use glam::DVec2;

use crate::map::{Building, Map, Mark, Profile, Way};

/// Its first junction is at the origin.
#[derive(Copy, Clone, Debug)]
pub struct Grid {
    /// How many blocks it has along x and along y.
    pub blocks: [u32; 2],
    /// The metres from one junction to the next.
    pub spacing: f64,
    pub profile: Profile,
    /// Whether its crossroads have signals.
    pub has_signals: bool,
}

impl Grid {
    pub fn lane_kilometres(&self) -> f64 {
        let [across, up] = self.blocks.map(f64::from);
        let lanes = f64::from(self.profile.lanes[0] + self.profile.lanes[1]);
        (2.0 * across * up + across + up) * self.spacing * lanes / 1000.0
    }

    pub fn map(&self) -> Map {
        let [across, up] = self.blocks.map(|count| count as usize);
        let point = |x: usize, y: usize| DVec2::new(x as f64, y as f64) * self.spacing;
        let node = |x, y| y * (across + 1) + x;
        let mut map = Map::default();
        for y in 0..=up {
            for x in 0..=across {
                map.nodes.push(point(x, y));
                if self.has_signals && (1..across).contains(&x) && (1..up).contains(&y) {
                    map.marks.push((point(x, y), Mark::Signal));
                }
                if x < across && y < up {
                    self.build_block(&mut map, point(x, y), node(x, y));
                }
            }
        }
        let way = |name, nodes| Way {
            id: 0,
            name,
            nodes,
            profile: self.profile,
            arrows: <_>::default(),
            is_drawn: false,
        };
        map.ways
            .extend((0..=up).map(|y| way(format!("row_{y}"), (0..=across).map(|x| node(x, y)).collect())));
        map.ways
            .extend((0..=across).map(|x| way(format!("column_{x}"), (0..=up).map(|y| node(x, y)).collect())));
        map
    }

    /// Four houses, each with its door on another side of the block.
    fn build_block(&self, map: &mut Map, corner: DVec2, number: usize) {
        let half = self.spacing / 2.0 - self.profile.half_width() - self.profile.pavements[0];
        if half < 4.0 {
            return;
        }
        let middle = corner + self.spacing / 2.0;
        for (house, toward) in [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y].into_iter().enumerate() {
            let [out, along] = [toward * half, toward.perp() * half];
            let storeys = 2 + (number * 7 + house * 3 + number / 5) % 4;
            let outline = vec![middle, middle + out, middle + out + along, middle + along];
            map.buildings.push(Building { outline, height: 3.0 * storeys as f64 });
            map.entrances.push(middle + out + along * 0.3);
        }
    }
}
