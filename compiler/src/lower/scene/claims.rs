//! What must not lie across a seam, since it belongs to one floor: positions, lines and objects.

use crowdc_geometry::Segment;
use crowdc_grammar::vic::tree::Item;
use crowdc_levels::Claim;
use glam::DVec2;

use crate::analysis::Analysis;
use crate::program::floors::samples_of;
use crate::scene::{Point, Scene};
use crate::{Diagnostic, Span};

/// A thing is in the way of a seam within this many metres.
const NEAR: f64 = 0.75;

struct Thing<'p> {
    floor: u32,
    claim: Claim,
    name: &'p str,
    span: Span,
}

/// The claims with which to lower the scene again, if anything lies by a seam.
pub fn claims_of(analysis: &Analysis) -> Option<Vec<Claim>> {
    let (things, scene) = (things(analysis), &analysis.program.scene);
    let is_needed =
        things.iter().any(|thing| seams_by(scene, thing).any(|edge| thing.claim.is_near(edge, NEAR)));
    is_needed.then(|| things.into_iter().map(|thing| thing.claim).collect())
}

/// A warning for each thing that a seam still cuts.
pub fn straddlers(analysis: &Analysis) -> Vec<Diagnostic> {
    let scene = &analysis.program.scene;
    let warning = |thing: &Thing| {
        let at = seams_by(scene, thing).find(|&edge| thing.claim.is_cut_by(edge))?.at(0.5);
        let height = scene.height_at(thing.floor, at);
        let message = format!(
            "`{}` covers ground that lies over itself, so it ends at ({:.1} {height:.1} {:.1})",
            thing.name, at.x, at.y
        );
        let help = "make it shorter, or move it off the ramp";
        Some(Diagnostic::warning("passed-over", thing.span, message).help(help))
    };
    things(analysis).iter().filter_map(warning).collect()
}

fn seams_by<'s>(scene: &'s Scene, thing: &Thing) -> impl Iterator<Item = Segment> + use<'s> {
    let floor = thing.floor;
    scene.seams.iter().filter(move |seam| seam.floors.contains(&floor)).map(|seam| seam.edge)
}

/// It is held to the point of its ground that has the median height.
fn claim_of(scene: &Scene, floor: u32, ring: &[Point]) -> Option<Claim> {
    let own = &scene.floors[floor as usize];
    let mut samples = samples_of(ring);
    if samples.iter().any(|&point| own.has_ground_at(point)) {
        samples.retain(|&point| own.has_ground_at(point));
    }
    let mut spots: Vec<_> = samples.iter().map(|&it| DVec2::from(it).extend(own.height_at(it))).collect();
    spots.sort_by(|a, b| a.z.total_cmp(&b.z));
    Some(Claim { ring: ring.iter().copied().map(DVec2::from).collect(), at: *spots.get(spots.len() / 2)? })
}

fn things<'p>(analysis: &'p Analysis) -> Vec<Thing<'p>> {
    let scene = &analysis.program.scene;
    let mut things = Vec::new();
    if scene.seams.is_empty() {
        return things;
    }
    let mut add = |floor: u32, ring: &[Point], (name, span)| {
        things.extend(claim_of(scene, floor, ring).map(|claim| Thing { floor, claim, name, span }));
    };
    let spans = analysis.scripts.vic_items().filter_map(|(_, item)| match item {
        Item::Place(place) => Some(place.name.span),
        _ => None,
    });
    for (place, span) in scene.places.iter().zip(spans) {
        let line = place.service.iter().map(|service| &service.line[..]);
        line.chain([place.position.as_slice()]).for_each(|ring| add(place.floor, ring, (&*place.name, span)));
    }
    for stairs in &scene.stairs {
        stairs.ends.iter().for_each(|end| add(end.floor, &[end.point], (&*stairs.name, stairs.span)));
    }
    for object in &analysis.program.objects.placed {
        let label = (&*object.name, object.span);
        let outlines = object.footprints.iter().map(|it| &it.outline);
        let outlines =
            outlines.chain(object.sensors.iter().map(|it| &it.0)).chain(object.lines.iter().map(|it| &it.0));
        for outline in outlines {
            add(scene.floor_of(&outline.points, outline.height), &outline.points, label);
        }
        for [x, y, height] in object.passages.iter().flat_map(|passage| passage.ends) {
            add(scene.floor_at([x, y], height), &[[x, y]], label);
        }
    }
    things
}
