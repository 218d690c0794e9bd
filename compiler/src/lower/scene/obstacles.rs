//! Obstacles: how tall they are, and where they divide the seams.

use std::path::Path;

use crowdc_geometry::{Bounds, BoxTree, Seam, Segment, Span, edges};
use crowdc_grammar::expression::ExprId;
use crowdc_grammar::vic::tree::Shape;
use glam::DVec2;

use super::floor_plan::FloorPlan;
use crate::limits;
use crate::lower::code::Code;
use crate::scene::Scene;

/// No piece of a seam is shorter than this, in metres.
const SHORTEST_PIECE: f64 = 0.02;

impl FloorPlan {
    pub fn add_obstacle(
        &mut self,
        code: &mut Code,
        shape: &Shape,
        height: Option<ExprId>,
        tall: Option<ExprId>,
    ) {
        let tall = tall.and_then(|id| code.number_in(id, "TALL", limits::TALL));
        let file = Path::new(&code.unit.sources[code.script.file.0 as usize].name);
        let is_from_host = code.unit.options.pieces.iter().any(|piece| piece == file);
        let counts: Vec<_> = self.floors.iter().map(|floor| floor.obstacles.len()).collect();
        self.add_shape(code, shape, height, false);
        for (floor, first) in self.floors.iter_mut().zip(counts) {
            floor
                .low_obstacles
                .extend((first..floor.obstacles.len()).filter_map(|index| Some((index, tall?))));
            if is_from_host {
                let outlines = floor.obstacles[first..].iter().map(|it| it.outline.clone());
                code.unit.program.scene.host_obstacles.extend(outlines);
            }
        }
    }
}

/// The seams of the level, in pieces that end at the sides of obstacles.
pub fn divided_seams(scene: &Scene) -> Vec<Seam> {
    let Some(level) = scene.level.as_ref().filter(|level| !level.seams.is_empty()) else { return Vec::new() };
    let mut sides = Vec::new();
    for (number, floor) in (0..).zip(&scene.floors) {
        for ring in floor.obstacles.iter().flat_map(|it| std::iter::once(&it.outline).chain(&it.holes)) {
            let ring = Vec::from_iter(ring.iter().copied().map(DVec2::from));
            sides.extend(edges(&ring).map(|side| (number, side)));
        }
    }
    let tree = BoxTree::new((0..).zip(&sides).map(|(at, (_, side))| (at, Bounds::of(&[side.from, side.to]))));
    level.seams.iter().flat_map(|&seam| pieces_of(seam, &sides, &tree)).collect()
}

/// A route enters a seam anywhere and goes on from its middle, so no wall may lie between those two.
fn pieces_of(seam: Seam, sides: &[(u32, Segment)], tree: &BoxTree) -> Vec<Seam> {
    let length = seam.edge.along().length();
    let mut shares = Vec::new();
    tree.search(seam.edge.at(0.5), length, |index| {
        let (floor, side) = sides[index as usize];
        let [from, to] = [seam.edge.from, seam.edge.to].map(|end| side.side(end));
        shares.extend((seam.floors.contains(&floor) && side.crosses(seam.edge)).then(|| from / (from - to)));
        length
    });
    shares.sort_by(f64::total_cmp);
    shares.retain(|share| (1.0 - share) * length >= SHORTEST_PIECE);
    shares.insert(0, 0.0);
    shares.dedup_by(|later, earlier| (*later - *earlier) * length < SHORTEST_PIECE);
    shares.push(1.0);
    let piece = |ends: &[f64]| Seam { edge: seam.edge.part(Span { start: ends[0], end: ends[1] }), ..seam };
    shares.windows(2).map(piece).collect()
}
