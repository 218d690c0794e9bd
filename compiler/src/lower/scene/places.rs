//! Places, and the action points among them.

use std::ops::RangeInclusive;

use crowdc_grammar::Diagnostic;
use crowdc_grammar::expression::ExprId;
use crowdc_grammar::plan::{Figure, region_of};
use crowdc_grammar::vic::tree;

use super::floor_plan::FloorPlan;
use super::parts::{heights_of, lay_region};
use super::plan_files::{placing, thickness_of};
use super::traits::lower_keyframe;
use crate::crowd::Service;
use crate::limits;
use crate::lower::code::Code;
use crate::lower::code::constants::corners;

/// The least side of a region that is a box, in metres: the width of an ordinary body.
const LEAST_SIDE: f64 = 0.4;

fn lower_service(code: &mut Code, tree: &tree::Place) -> Option<Service> {
    let is_individual = tree.individual.is_some_and(|(is_individual, _)| is_individual);
    let needless = match (&tree.action, &tree.line) {
        (None, _) => tree
            .individual
            .map(|(_, span)| (span, "a TYPE needs an action", "add `ACTION PARAMETERS KEYFRAME name`")),
        _ => None,
    };
    let line = tree.line.as_ref().filter(|_| !is_individual);
    let needless =
        needless.or(line.map(|list| (list.span, "nobody waits here in a LINE", "add `TYPE INDIVIDUAL`")));
    if let Some((span, message, help)) = needless.filter(|_| !tree.broken) {
        code.unit.reporter.report(Diagnostic::warning("no-effect", span, message).help(help));
    }
    let line =
        tree.line.iter().flat_map(|list| &list.points).filter_map(|&id| code.fixed_point(id)).collect();
    Some(Service { keyframe: lower_keyframe(code, tree.action.as_ref()?), is_individual, line })
}

/// The value of a `SPEED_FACTOR` or a `COST`.
fn surface(
    code: &mut Code,
    tree: &tree::Place,
    given: Option<ExprId>,
    word: &str,
    range: RangeInclusive<f64>,
) -> f64 {
    let Some(id) = given else { return 1.0 };
    let is_drawn_region = figure_of(code, tree).is_some_and(|it| !matches!(it, Figure::Point(_)));
    if tree.region.is_none() && !is_drawn_region && !tree.broken {
        let message = format!("`{}` has no REGION for its {word}", tree.name.text);
        let error = Diagnostic::error("missing-part", code.syntax(id).span, message);
        code.fail(error.help("give it one, as in `REGION (0 0) (4 2)`"));
    }
    code.number_in(id, word, range).unwrap_or(1.0)
}

/// What a place of a `PLACES` is in its plan.
fn figure_of<'a>(code: &Code<'_, 'a>, tree: &tree::Place) -> Option<&'a Figure> {
    let index = tree.drawn.as_ref()?.index;
    Some(&code.unit.scripts.places[&tree.name.span.as_written()][index].figure)
}

pub fn lower_place(code: &mut Code, plan: &FloorPlan, tree: &tree::Place, index: usize) {
    if tree.position.is_none() && tree.region.is_none() && tree.drawn.is_none() && !tree.broken {
        let error =
            Diagnostic::error("missing-part", tree.name.span, format!("`{}` lies nowhere", tree.name.text));
        code.fail(error.help("give it a POSITION or a REGION"));
    }
    let mut position = tree.position.and_then(|id| code.fixed_point(id));
    let orientation =
        tree.orientation.and_then(|id| code.fixed_point(id)).filter(|&direction| direction != [0.0; 2]);
    let mut region = tree.region.as_ref().and_then(|list| code.outline(list));
    let service = lower_service(code, tree);
    let points: Vec<_> =
        tree.position.iter().chain(tree.region.iter().flat_map(|list| &list.points)).copied().collect();
    let mut floor = plan.common_floor(code, &points, region.as_deref().unwrap_or(position.as_slice()));
    if let Some((drawn, figure)) = tree.drawn.as_ref().zip(figure_of(code, tree)) {
        region = region_of(figure, drawn.thickness.map_or(0.0, |id| thickness_of(code, id)));
        position = match figure {
            Figure::Point(point) => Some(*point),
            Figure::Line { points, .. } if region.is_none() => Some(points[0]),
            _ => None,
        };
        region.iter_mut().flatten().chain(&mut position).for_each(placing(code, drawn.placement));
        floor = plan.floor_at_height(code, drawn.height, region.as_deref().unwrap_or(position.as_slice()));
    }
    let speed_factor = surface(code, tree, tree.speed_factor, "SPEED_FACTOR", limits::SPEED_FACTOR);
    let cost = surface(code, tree, tree.cost, "COST", limits::COST);
    let level = plan.level.as_ref().map(|level| {
        let corners = tree.region.as_ref().map_or(&[][..], |list| &list.points);
        let own = heights_of(code, corners, tree.drawn.as_ref().and_then(|drawn| drawn.height));
        (level, if own.is_empty() { heights_of(code, tree.position.as_slice(), None) } else { own })
    });
    let place = &mut code.unit.program.scene.places[index];
    place.speed_factor = speed_factor;
    place.cost = cost;
    place.service = service;
    place.floor = floor;
    place.position = position;
    place.orientation = orientation;
    place.region = region;
    // People would step over a thinner box, or be kept out of it by the wall that it lies on.
    if let (Some(_), true, [least, most]) = (&place.region, place.is_box(), place.bounds()) {
        let [x, y] = [0, 1].map(|axis| (LEAST_SIDE - (most[axis] - least[axis])).max(0.0) / 2.0);
        if x.max(y) > 1e-6 {
            place.region = Some(corners([least[0] - x, least[1] - y], [most[0] + x, most[1] + y]));
        }
    }
    if let Some((level, heights)) = level {
        lay_region(place, level, &heights);
    }
}
