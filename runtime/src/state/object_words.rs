//! Reads the states of smart objects: where they are, and where to stand at them.

use std::sync::atomic::Ordering;

use crowdc_compiler::objects::{Object, Outline, RoutineId, state};
use crowdc_motion::Location;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::state::shared::Shared;

/// Between two of the points round a footprint at which one may stand, and from them to it, in metres.
const STANDS_APART: f64 = 0.5;
const BERTH: f64 = 0.05;
const MOST_STANDS_A_SIDE: usize = 64;

impl Shared {
    pub fn object(&self, object: u32) -> &Object {
        &self.program.objects.placed[object as usize]
    }

    pub fn word(&self, object: u32, offset: u32) -> u64 {
        self.state.object_words[(self.object(object).base + offset) as usize].load(Ordering::Relaxed)
    }

    pub fn set_word(&self, object: u32, offset: u32, word: u64) {
        self.state.object_words[(self.object(object).base + offset) as usize].store(word, Ordering::Relaxed);
    }

    pub fn float(&self, object: u32, offset: u32) -> f64 {
        f64::from_bits(self.word(object, offset))
    }

    /// Three floats: x, y and height.
    pub fn spot(&self, object: u32, offset: u32) -> DVec3 {
        DVec3::from([0, 1, 2].map(|axis| self.float(object, offset + axis)))
    }

    /// How far an object has moved since it was placed.
    pub fn shift(&self, object: u32) -> DVec3 {
        self.spot(object, state::SHIFT)
    }

    /// Where an object's x axis points.
    pub fn axis(&self, object: u32) -> DVec2 {
        DVec2::from([0, 1].map(|axis| self.float(object, state::AXIS + axis)))
    }

    pub fn object_spot(&self, object: u32) -> DVec3 {
        self.spot(object, state::ORIGIN) + self.shift(object)
    }

    /// Where the `POS` at that offset is now.
    pub fn position_spot(&self, object: u32, offset: u32) -> DVec3 {
        self.spot(object, offset) + self.shift(object) * self.float(object, offset + 3)
    }

    /// On the floor that its height picks.
    pub fn grounded(&self, spot: DVec3) -> Location {
        Location::new(self.program.scene.floor_at(spot.xy(), spot.z), spot.xy())
    }

    pub fn object_location(&self, object: u32) -> Location {
        self.grounded(self.object_spot(object))
    }

    /// How far an outline of an object has moved since that was placed.
    pub fn shift_of(&self, object: u32, outline: &Outline) -> DVec3 {
        if outline.is_fixed { DVec3::ZERO } else { self.shift(object) }
    }

    /// The points round an object's footprints at which a body of that radius would touch them.
    fn stands(&self, object: u32, radius: f64) -> impl Iterator<Item = Location> {
        self.object(object).footprints.iter().flat_map(move |footprint| {
            let outline = &footprint.outline;
            let shift = self.shift_of(object, &footprint.outline);
            let floor = crate::layout::floor_of(&self.program, outline, shift);
            let corners = outline.points.iter().map(move |&corner| DVec2::from(corner) + shift.xy());
            corners.clone().zip(corners.cycle().skip(1)).flat_map(move |(from, to)| {
                let count = ((from.distance(to) / STANDS_APART) as usize).clamp(1, MOST_STANDS_A_SIDE);
                let aside = (to - from).perp().normalize_or_zero() * (radius + BERTH);
                let along = (0..count).map(move |index| from.lerp(to, (index as f64 + 0.5) / count as f64));
                along.flat_map(move |point| [point + aside, point - aside].map(|it| Location::new(floor, it)))
            })
        })
    }

    /// Where an agent who comes from `from` has reached an object: at its position, or else at its nearest side.
    pub fn approach(&self, object: u32, from: DVec2, radius: f64) -> Location {
        let centre = self.object_location(object);
        if self.motion.fits(centre, radius) {
            return centre;
        }
        let mut best = (f64::INFINITY, centre);
        for stand in self.stands(object, radius) {
            let squared = stand.position.distance_squared(from);
            if squared < best.0 && self.motion.fits(stand, radius) {
                best = (squared, stand);
            }
        }
        best.1
    }

    /// No walk to an object is shorter than this.
    pub fn least_walk_to(&self, object: u32, from: DVec2, radius: f64) -> f64 {
        let centre = self.object_spot(object).xy();
        let extents = self.object(object).footprints.iter().flat_map(|footprint| {
            let shift = self.shift_of(object, &footprint.outline).xy();
            footprint.outline.points.iter().map(move |&corner| (DVec2::from(corner) + shift).distance(centre))
        });
        from.distance(centre) - extents.fold(0.0, f64::max) - radius - BERTH
    }
}

impl Shared {
    /// The routines of a request that belong to the object's type.
    pub fn routines_for(&self, object: u32, request: u32) -> Vec<RoutineId> {
        let objects = &self.program.objects;
        let ty = self.object(object).ty;
        let routines = objects.requests[request as usize].routines.iter().copied();
        routines.filter(|&routine| objects.routine(routine).ty == ty).collect()
    }
}
