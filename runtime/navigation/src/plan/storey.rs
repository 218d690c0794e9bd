//! One floor, or one flight of stairs: its terrains, from the one as drawn to today's.

use std::sync::Arc;

use crowdc_geometry::{Bounds, BoxTree, Relief, Seam};
use glam::DVec2;

use super::footprints::PlacedFootprint;
use super::mouth_cuts::cut_mouths;
use super::stairs::{Flight, Mouth};
use super::terrain::Terrain;
use super::variants::{Barriers, Variants};
use crate::error::{PlanError, check_points};
use crate::layout::{Floor, PLAN_LIMIT, Polygon};
use crate::navmesh::outline::Outline;

pub struct Storey {
    pub height: f64,
    pub relief: Option<Arc<Relief>>,
    /// Each has this floor as its first.
    pub seams: Vec<Seam>,
    /// The outline of `all_open`.
    pub outline: Outline,
    /// The terrain with no footprints, if that differs from `all_open`.
    pub drawn: Option<Terrain>,
    /// The terrain with the footprints that are solid for good.
    pub all_open: Terrain,
    /// The gates, and the terrains that have them as walls too, but nothing closed.
    pub gates: Barriers,
    pub unbarred: Variants,
    /// All barriers, and the terrains that have more of them than the gates.
    pub barriers: Barriers,
    pub variants: Variants,
    /// The index of each flight that ends here, and which of its ends that is.
    pub mouths: Vec<(usize, usize)>,
    /// A box round the thresholds of all those mouths.
    pub thresholds: Bounds,
    /// The links that begin here.
    pub entries: Vec<u32>,
    /// The links that begin here and those that end here, by a box round that end which is as wide as the link.
    pub entry_tree: BoxTree,
    pub exit_tree: BoxTree,
}

impl Storey {
    pub fn new<'a>(
        floor: &Floor,
        mouths: &[(&Flight, &Mouth)],
        footprints: impl Iterator<Item = &'a PlacedFootprint>,
        sites: usize,
    ) -> Result<Storey, PlanError> {
        let mut outline = cut_mouths(drawn_outline(floor)?, mouths);
        let mut all_open = Terrain::new(&outline, sites, None)?;
        let mut drawn = None;
        let fixed: Vec<&[DVec2]> = footprints
            .filter(|footprint| footprint.is_fixed_wall())
            .map(|footprint| &footprint.shape.ring[..])
            .collect();
        if !fixed.is_empty() {
            outline = outline.without(&fixed);
            check_size(Bounds::of(outline.rings.iter().flatten()))?;
            drawn = Some(std::mem::replace(&mut all_open, Terrain::new(&outline, sites, None)?));
        }
        let corners = Vec::from_iter(mouths.iter().flat_map(|(_, mouth)| mouth.threshold_bounds().corners()));
        Ok(Storey {
            height: floor.height,
            relief: floor.relief.clone(),
            seams: Vec::new(),
            outline,
            drawn,
            all_open,
            gates: Barriers::default(),
            unbarred: Variants::default(),
            barriers: Barriers::default(),
            variants: Variants::default(),
            mouths: Vec::new(),
            thresholds: Bounds::of(&corners).grown(0.01),
            entries: Vec::new(),
            entry_tree: BoxTree::default(),
            exit_tree: BoxTree::default(),
        })
    }

    pub fn terrains(&self) -> impl Iterator<Item = &Terrain> {
        let unbarred = self.unbarred.terrains();
        self.drawn.iter().chain(unbarred).chain([&self.all_open]).chain(self.variants.terrains())
    }
}

/// The terrain of a floor with no footprints, which need not be one of the plan's.
pub fn terrain_of(floor: &Floor, mouths: &[(&Flight, &Mouth)]) -> Result<Terrain, PlanError> {
    Terrain::new(&cut_mouths(drawn_outline(floor)?, mouths), 0, None)
}

fn drawn_outline(floor: &Floor) -> Result<Outline, PlanError> {
    fn points(polygons: &[Polygon]) -> impl Iterator<Item = &DVec2> {
        polygons.iter().flat_map(Polygon::rings).flatten()
    }
    check_points(points(&floor.walkable).chain(points(&floor.obstacles)))?;
    let bounds =
        Bounds::of(points(if floor.walkable.is_empty() { &floor.obstacles } else { &floor.walkable }));
    check_size(bounds)?;
    let outline = Outline::new(floor, bounds);
    if outline.rings.is_empty() && !outline.is_open {
        return Err(PlanError::new(if floor.obstacles.is_empty() {
            "the walkable area is empty: its outline encloses nothing"
        } else {
            "the walkable area is empty once the obstacles are taken out"
        }));
    }
    Ok(outline)
}

fn check_size(bounds: Bounds) -> Result<(), PlanError> {
    let side = bounds.size().max_element();
    if side > PLAN_LIMIT {
        return Err(PlanError::new(format!(
            "the plan is {side:.0} m across, and the limit is {PLAN_LIMIT} m"
        )));
    }
    Ok(())
}
