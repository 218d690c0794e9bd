//! A floor's ground as square cells, each linked to the neighbours that no wall parts it from.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::plan::Point;

/// The side of a cell, in metres. With it, the centre of a person's cell is always on the person's side of a wall.
const FINEST: f64 = 0.25;
/// The cells grow until a floor has no more than this many.
const MOST_CELLS: f64 = 400_000.0;

#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub origin: Point,
    pub side: f64,
    pub columns: usize,
    pub rows: usize,
}

pub struct Grid {
    pub layout: Layout,
    /// By cell, row after row: whether its centre is on the ground.
    is_ground: Vec<bool>,
    links: Vec<[u32; 2]>,
    /// By cell: whether it is linked to the next cell of its row, and to that of its column.
    leads_on: Vec<[bool; 2]>,
}

impl Grid {
    pub fn new([least, most]: [Point; 2], rings: &[Vec<Point>]) -> Grid {
        let size = DVec2::from(most) - DVec2::from(least);
        let mut side = FINEST;
        while (size / side).ceil().element_product() > MOST_CELLS {
            side *= 2.0;
        }
        let [columns, rows] = (size / side).ceil().to_array().map(|count| count as usize);
        let layout = Layout { origin: least, side, columns, rows };
        let mut is_ground = vec![false; columns * rows];
        let mut links = Vec::new();
        for axis in [0, 1] {
            for (line, crossings) in crossings(&layout, rings, axis).into_iter().enumerate() {
                let cell =
                    |along: usize| if axis == 0 { line * columns + along } else { along * columns + line };
                for span in crossings.chunks_exact(2) {
                    let [first, end] =
                        [span[0], span[1]].map(|at| (at.ceil() as usize).min([columns, rows][axis]));
                    for along in first..end {
                        is_ground[cell(along)] |= axis == 0;
                        links.extend((along > first).then(|| [cell(along - 1) as u32, cell(along) as u32]));
                    }
                }
            }
        }
        links.retain(|link| link.iter().all(|&cell| is_ground[cell as usize]));
        let mut leads_on = vec![[false; 2]; is_ground.len()];
        for &[from, to] in &links {
            leads_on[from as usize][usize::from((to - from) as usize == columns)] = true;
        }
        Grid { layout, is_ground, links, leads_on }
    }

    pub fn neighbours(&self, cell: u32) -> impl Iterator<Item = u32> {
        [1, self.layout.columns as u32].into_iter().enumerate().flat_map(move |(axis, stride)| {
            let leads_on = |cell: u32| self.leads_on[cell as usize][axis];
            let before = cell.checked_sub(stride).filter(|&before| leads_on(before));
            before.into_iter().chain(leads_on(cell).then_some(cell + stride))
        })
    }

    pub fn len(&self) -> usize {
        self.is_ground.len()
    }

    /// The cell of the point, or else one beside it that is ground.
    pub fn cell_at(&self, point: DVec2) -> Option<usize> {
        let Layout { origin, side, columns, rows } = self.layout;
        let at = ((point - DVec2::from(origin)) / side).floor().as_i64vec2();
        [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)].into_iter().find_map(|(right, up)| {
            let column = usize::try_from(at.x + right).ok().filter(|&column| column < columns)?;
            let row = usize::try_from(at.y + up).ok().filter(|&row| row < rows)?;
            Some(row * columns + column).filter(|&cell| self.is_ground[cell])
        })
    }

    /// Spreads each cell's amount over the ground around it, by diffusion, with a standard deviation in metres. Nothing
    /// is lost, and nothing crosses a wall.
    pub fn spread(&self, amounts: &mut Vec<f32>, deviation: f64) {
        /// The share that flows along a link in each pass. It adds twice that many cells² to the variance.
        const FLOW: f32 = 0.2;
        let cells = deviation / self.layout.side;
        let mut next = amounts.clone();
        for _ in 0..(cells * cells / (2.0 * f64::from(FLOW))).round() as usize {
            for &[a, b] in &self.links {
                let flow = FLOW * (amounts[a as usize] - amounts[b as usize]);
                next[a as usize] -= flow;
                next[b as usize] += flow;
            }
            amounts.clone_from(&next);
        }
    }
}

/// For each row of centres, or each column if the axis is 1: where the rings cross it, in cells and in order.
fn crossings(layout: &Layout, rings: &[Vec<Point>], axis: usize) -> Vec<Vec<f64>> {
    let across = 1 - axis;
    let mut lines = vec![Vec::new(); [layout.columns, layout.rows][across]];
    let in_cells = |point: &Point| (DVec2::from(*point) - DVec2::from(layout.origin)) / layout.side - 0.5;
    for ring in rings {
        for (from, to) in ring.iter().map(in_cells).zip(ring.iter().cycle().skip(1).map(in_cells)) {
            let ends = [from[across].min(to[across]), from[across].max(to[across])];
            let [first, end] = ends.map(|at| (at.ceil() as usize).min(lines.len()));
            for (line, found) in lines.iter_mut().enumerate().take(end).skip(first) {
                let share = (line as f64 - from[across]) / (to[across] - from[across]);
                found.push(from[axis] + share * (to[axis] - from[axis]));
            }
        }
    }
    for line in &mut lines {
        line.sort_by(f64::total_cmp);
    }
    lines
}
