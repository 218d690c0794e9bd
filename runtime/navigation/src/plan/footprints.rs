//! The ground that objects take up: where each footprint is, and whether it is solid.

use crowdc_geometry::{AreaIndex, Bounds, MAX_RADIUS, Shape};
use glam::DVec2;
use rustc_hash::FxHashSet;

use crate::error::{PlanError, Subject, check_floor, check_points};
use crate::layout::Layout;

/// Nobody asks for walls that are further away than this, in metres.
const FEEL: f64 = MAX_RADIUS + 0.5;

pub struct PlacedFootprint {
    pub shape: Shape,
    pub owner: u32,
    pub is_solid: bool,
    pub may_change: bool,
    /// Whether its owner has a passage. Paths treat a *gate* as solid even while it is open, so that routes use the
    /// passage.
    pub is_gate: bool,
}

impl PlacedFootprint {
    /// Whether it is a wall for good. Such a footprint is in every terrain of its floor, except the one as drawn.
    pub fn is_fixed_wall(&self) -> bool {
        self.is_solid && !self.may_change && !self.is_gate && !self.shape.ring.is_empty()
    }

    /// Whether it is a wall of today's terrain only, as a closed place is.
    pub fn is_wall_today(&self) -> bool {
        (self.is_gate || self.is_solid && self.may_change) && !self.shape.ring.is_empty()
    }

    fn is_open_gate(&self) -> bool {
        self.is_gate && !self.is_solid
    }
}

#[derive(Default)]
pub struct Footprints {
    pub list: Vec<PlacedFootprint>,
    all: AreaIndex,
    /// The open gates, each with its box grown by `FEEL`.
    open_gates: AreaIndex,
}

impl Footprints {
    pub fn new(layout: &Layout, floors: usize) -> Result<Footprints, PlanError> {
        let gatekeepers: FxHashSet<u32> = layout.passages.iter().map(|passage| passage.owner).collect();
        let mut footprints = Footprints::default();
        for (index, footprint) in (0..).zip(&layout.footprints) {
            let area = &footprint.area;
            check_points(&area.outline)
                .and_then(|()| check_floor("a footprint lies", area.floor, floors))
                .map_err(|error| error.about(Subject::Footprint(index)))?;
            footprints.list.push(PlacedFootprint {
                shape: Shape::new(area, floors),
                owner: footprint.owner,
                is_solid: footprint.is_solid,
                may_change: footprint.may_change,
                is_gate: gatekeepers.contains(&footprint.owner),
            });
            footprints.update_indexes(index, AreaIndex::insert);
        }
        Ok(footprints)
    }

    /// Without a shape, the footprint stays where it is and stops being solid.
    pub(super) fn set(&mut self, index: u32, shape: Option<Shape>) {
        self.update_indexes(index, AreaIndex::remove);
        let footprint = &mut self.list[index as usize];
        footprint.is_solid = shape.is_some();
        if let Some(shape) = shape {
            footprint.shape = shape;
        }
        self.update_indexes(index, AreaIndex::insert);
    }

    #[inline]
    pub fn has_open_gates(&self) -> bool {
        !self.open_gates.is_empty()
    }

    /// Whether an open gate is within `range`. It is a wall in today's terrain, but some travellers may cross it.
    #[inline]
    pub fn has_open_gate_near(&self, floor: u16, point: DVec2, range: f64) -> bool {
        if self.open_gates.is_empty() {
            return false;
        }
        let is_near = |&index: &u32| {
            let shape = &self.list[index as usize].shape;
            shape.floor == floor && shape.bounds.distance(point) <= range
        };
        let mut is_found = self.open_gates.large().iter().any(is_near);
        self.open_gates.visit_at(floor, point, |gate| is_found |= is_near(&gate));
        is_found
    }

    /// The footprints that touch a box of a few metres, solid or not.
    pub fn near(&self, floor: u16, bounds: Bounds) -> impl Iterator<Item = &PlacedFootprint> {
        (self.all.near(floor, bounds).into_iter().map(|index| &self.list[index as usize]))
            .filter(move |footprint| footprint.shape.floor == floor && footprint.shape.bounds.touches(bounds))
    }

    /// The indices of those footprints, and of some others.
    pub fn indices_near(&self, floor: u16, bounds: Bounds) -> Vec<u32> {
        self.all.near(floor, bounds)
    }

    pub fn of(&self, owner: u32) -> impl Iterator<Item = &PlacedFootprint> {
        self.list.iter().filter(move |footprint| footprint.owner == owner)
    }

    pub fn on(&self, floor: u16) -> impl Iterator<Item = &PlacedFootprint> {
        self.list.iter().filter(move |footprint| footprint.shape.floor == floor)
    }

    /// A hash of what one footprint adds to today's terrain. The hashes of a floor's footprints, XORed, identify that
    /// terrain.
    pub(super) fn digest(&self, index: u32) -> u128 {
        let footprint = &self.list[index as usize];
        let mix = |digest: u128, word: u64| {
            let mixed = (digest ^ u128::from(word)).wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645);
            (mixed ^ mixed >> 67).wrapping_mul(0xda94_2042_e4dd_58b5_9e37_79b9_7f4a_7c15).rotate_left(59)
        };
        if footprint.is_wall_today() {
            footprint.shape.words().fold(mix(1 << 64, index.into()), mix)
        } else {
            0
        }
    }

    fn update_indexes(&mut self, index: u32, change: fn(&mut AreaIndex, u32, u16, Bounds)) {
        let footprint = &self.list[index as usize];
        change(&mut self.all, index, footprint.shape.floor, footprint.shape.bounds);
        if footprint.is_open_gate() {
            change(&mut self.open_gates, index, footprint.shape.floor, footprint.shape.bounds.grown(FEEL));
        }
    }
}
