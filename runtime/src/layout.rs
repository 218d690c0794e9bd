//! Describes a program's plan to the motion crate.

use crowdc_compiler::objects::Outline;
use crowdc_compiler::scene::Point;
use crowdc_compiler::streets::LandmarkKind;
use crowdc_compiler::{Diagnostic, Program, scene};
use crowdc_motion::{
    Area, Floor, Footprint, Layout, Line, Location, Motion, Part, Passage, Place, PlaceId, PlanError,
    Polygon, Stairs, StreetLayout, Subject,
};
use glam::{DVec2, DVec3};

pub fn area_of(program: &Program, outline: &Outline, shift: DVec3) -> Area {
    Area {
        floor: floor_of(program, outline, shift),
        outline: outline.points.iter().map(|&point| DVec2::from(point) + shift.truncate()).collect(),
    }
}

pub fn floor_of(program: &Program, outline: &Outline, shift: DVec3) -> u32 {
    let points = outline.points.iter().filter(|_| program.scene.level.is_some());
    let points = Vec::from_iter(points.map(|&[x, y]| [x + shift.x, y + shift.y]));
    program.scene.floor_of(&points, outline.height + shift.z)
}

/// The objects' part of a layout.
pub fn layout_of_objects(program: &Program) -> Layout {
    let mut layout = Layout::default();
    for (owner, object) in (0..).zip(&program.objects.placed) {
        let moves = program.objects.type_of(owner).moves;
        layout.footprints.extend(object.footprints.iter().map(|it| Footprint {
            area: area_of(program, &it.outline, DVec3::ZERO),
            owner,
            is_solid:
                it.condition.is_none_or(|offset| program.objects.words[(object.base + offset) as usize] != 0),
            may_change: it.condition.is_some() || moves && !it.outline.is_fixed,
        }));
        layout.zones.extend(object.sensors.iter().map(|(outline, _)| area_of(program, outline, DVec3::ZERO)));
        layout.passages.extend(object.passages.iter().map(|it| {
            let is_walked = program.objects.is_walked(owner, it);
            let [from, to] = it.ends.map(|[x, y, height]| {
                Location::new(program.scene.floor_at([x, y], height), DVec2::new(x, y))
            });
            Passage { from, to, owner, cost: it.cost, is_walked }
        }));
    }
    layout
}

pub fn location_of(location: scene::Location) -> Location {
    Location::new(location.floor, location.point.into())
}

pub fn layout_of(program: &Program) -> Layout {
    let ring = |points: &Vec<Point>| points.iter().copied().map(DVec2::from).collect();
    let polygon = |it: &scene::Polygon| Polygon {
        outline: ring(&it.outline),
        holes: it.holes.iter().map(ring).collect(),
    };
    let floor = |it: &scene::Floor| {
        let [walkable, obstacles] =
            [&it.walkable, &it.obstacles].map(|list| list.iter().map(polygon).collect());
        Floor { height: it.height, walkable, obstacles, relief: it.relief.clone() }
    };
    let place = |it: &scene::Place| Place {
        floor: it.floor,
        position: it.position.map(DVec2::from),
        region: it.region.as_ref().map(ring),
        orientation: it.orientation.map(DVec2::from),
    };
    let stairs = |it: &scene::Stairs| {
        let [from, to] = it.ends.map(location_of);
        Stairs { from, to, width: it.width, speed_factors: it.speed_factors, belt: it.belt }
    };
    let part = |it: &scene::Part| Part {
        area: Area { floor: it.floor, outline: ring(&it.ring) },
        own_share: it.own_share,
    };
    let scene = &program.scene;
    let parted = (0..).zip(&scene.places).filter(|(_, place)| !place.parts.is_empty());
    Layout {
        floors: scene.floors.iter().map(floor).collect(),
        places: scene.places.iter().map(place).collect(),
        parts: parted.map(|(index, it)| (PlaceId(index), it.parts.iter().map(part).collect())).collect(),
        place_sets: scene.tags.iter().map(|tag| tag.places.iter().copied().map(PlaceId).collect()).collect(),
        stairs: scene.stairs.iter().map(stairs).collect(),
        seams: scene.seams.clone(),
        host_obstacles: scene.host_obstacles.iter().map(ring).collect(),
        solids: scene.level.as_ref().and_then(|level| level.solids.clone()),
        ..layout_of_objects(program)
    }
}

/// The plan with its streets, and with no bodies yet.
pub fn motion_of(program: &Program, layout: &Layout) -> Result<Motion, PlanError> {
    let streets = program.scene.streets.as_ref().map(|plan| {
        use LandmarkKind::*;
        let lines = program.scene.lines().map(|(_, group, vehicles)| Line {
            name: group.name.clone(),
            kind: vehicles.measures.kind,
            stops: vehicles.stops.iter().map(|&(place, after)| (PlaceId(place), after)).collect(),
            headway: group.rate.as_ref().map(|rate| 1.0 / rate.per_second),
            fleet: group.size.unwrap_or(0),
        });
        let destinations = [&[Doorway, Pavement][..], &[Street, Exit, RailEnd]]
            .map(|kinds| plan.places_of(kinds).map(PlaceId).collect());
        let obstacles = program.scene.floors[0].obstacles[..plan.obstacles.start].iter();
        let obstacles = obstacles.map(|it| it.outline.iter().copied().map(DVec2::from).collect()).collect();
        StreetLayout {
            network: plan.streets.network.clone(),
            lines: lines.collect(),
            destinations,
            obstacles,
        }
    });
    Motion::with_streets(layout, streets.as_ref(), program.scene.dt)
}

pub fn plan_problem(program: &Program, layout: &Layout, error: &PlanError) -> Diagnostic {
    let scene = &program.scene;
    let placed = &program.objects.placed;
    let object = |index: u32| (Some(&placed[index as usize].name), placed[index as usize].span);
    let (name, span) = match error.subject {
        Some(Subject::Stairs(index)) => {
            (Some(&scene.stairs[index as usize].name), scene.stairs[index as usize].span)
        }
        Some(Subject::Footprint(index)) => object(layout.footprints[index as usize].owner),
        Some(Subject::Passage(index)) => object(layout.passages[index as usize].owner),
        Some(Subject::Line(index)) => {
            let group = scene.lines().nth(index as usize).map(|line| line.1);
            (group.map(|group| &group.name), group.map_or(scene.floors[0].span, |group| group.span))
        }
        Some(Subject::Floor(index)) => (None, scene.floors[index as usize].span),
        None => (None, scene.floors[0].span),
    };
    Diagnostic::error("bad-plan", span, name.map_or(error.to_string(), |name| format!("`{name}`: {error}")))
}
