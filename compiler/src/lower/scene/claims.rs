//! What must not lie across a seam, since it belongs to one floor.

use crowdc_geometry::Segment;
use crowdc_levels::Claim;
use glam::DVec2;

use super::floor_plan::samples_of;
use crate::scene::Point;
use crate::{Diagnostic, Program};

/// A thing is in the way of a seam within this many metres.
const NEAR: f64 = 0.75;

struct Thing<'p> {
    floor: u32,
    claim: Claim,
    /// An obstacle has none.
    name: Option<&'p str>,
}

/// The claims with which to lower the scene again, if anything lies by a seam.
pub fn claims_of(program: &Program) -> Option<Vec<Claim>> {
    let things = things(program);
    let is_needed =
        things.iter().any(|thing| seams_by(program, thing).any(|edge| thing.claim.is_near(edge, NEAR)));
    is_needed.then(|| things.into_iter().map(|thing| thing.claim).collect())
}

/// A warning for each thing that a seam still cuts.
pub fn straddlers(program: &Program) -> Vec<Diagnostic> {
    let warning = |thing: &Thing| {
        let at = seams_by(program, thing).find(|&edge| thing.claim.is_cut_by(edge))?.at(0.5);
        let what = thing.name.map_or("an obstacle".into(), |name| format!("`{name}`"));
        let height = program.scene.height_at(thing.floor, at);
        let message = format!(
            "{what} covers ground that lies over itself, so it ends at ({:.1} {height:.1} {:.1})",
            at.x, at.y
        );
        let help = "give each storey, and each turn of a winding ramp, one of its own";
        Some(Diagnostic::warning("passed-over", program.scene.floors[0].span, message).help(help))
    };
    things(program).iter().filter_map(warning).collect()
}

fn seams_by<'p>(program: &'p Program, thing: &Thing) -> impl Iterator<Item = Segment> + use<'p> {
    let (seams, floor) = (program.scene.level.iter().flat_map(|level| &level.seams), thing.floor);
    seams.filter(move |seam| seam.floors.contains(&floor)).map(|seam| seam.edge)
}

fn things(program: &Program) -> Vec<Thing<'_>> {
    let scene = &program.scene;
    let mut things = Vec::new();
    if scene.level.as_ref().is_none_or(|level| level.seams.is_empty()) {
        return things;
    }
    let mut add = |floor: u32, ring: &[Point], name| {
        let relief = scene.floors[floor as usize].relief.as_ref();
        let samples = samples_of(ring);
        let on_ground =
            samples.iter().find(|&&point| relief.is_some_and(|it| it.sample(point.into()).is_some()));
        let Some(&point) = on_ground.or(samples.first()) else { return };
        let at = DVec2::from(point).extend(scene.height_at(floor, point));
        things.push(Thing {
            floor,
            claim: Claim { ring: ring.iter().copied().map(DVec2::from).collect(), at },
            name,
        });
    };
    for place in &scene.places {
        let line = place.service.iter().map(|service| &service.line[..]);
        for ring in line.chain(place.region.as_deref()).chain([place.position.as_slice()]) {
            add(place.floor, ring, Some(&*place.name));
        }
    }
    for (index, floor) in (0..).zip(&scene.floors) {
        floor.obstacles.iter().for_each(|obstacle| add(index, &obstacle.outline, None));
    }
    for stairs in &scene.stairs {
        stairs.ends.iter().for_each(|end| add(end.floor, &[end.point], Some(&*stairs.name)));
    }
    for object in &program.objects.placed {
        let outlines = object.footprints.iter().map(|it| &it.outline);
        let outlines =
            outlines.chain(object.sensors.iter().map(|it| &it.0)).chain(object.lines.iter().map(|it| &it.0));
        for outline in outlines.filter(|outline| !outline.points.is_empty()) {
            add(scene.floor_at(outline.points[0], outline.height), &outline.points, Some(&*object.name));
        }
        for [x, y, height] in object.passages.iter().flat_map(|passage| passage.ends) {
            add(scene.floor_at([x, y], height), &[[x, y]], Some(&*object.name));
        }
    }
    things
}
