//! `STREETS`, `ROAD` and what stands on them: builds the streets.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crowdc_grammar::expression::ExprId;
use crowdc_grammar::vic::tree::{self, Control, Item, RoadLayout, StreetSource};
use crowdc_grammar::{Diagnostic, Name, Span};
use crowdc_levels::Recent;
use crowdc_streets::osm::Notes;
use crowdc_streets::{
    Grid, Kinds, LandmarkKind, Line, MOST_LANE_KILOMETRES, Map, Mark, Marking, Profile, Side, Streets,
};
use glam::DVec2;
use xxhash_rust::xxh3::xxh3_128;

use super::landmarks::declare_landmarks;
use super::vehicles::resolve_kind;
use crate::input::maps::MapFile;
use crate::limits;
use crate::lower::code::Code;
use crate::lower::context::unit::Unit;
use crate::scene::Place;
use crate::streets::StreetPlan;

/// The radius of a roundabout's lane, in metres.
const USUAL_RADIUS: f64 = 14.0;
/// What stands `AT` a point belongs to a road that is within this many metres.
const ON_A_ROAD: f64 = 20.0;

pub fn has_streets(unit: &Unit) -> bool {
    unit.scripts.vic_items().any(|(_, item)| matches!(item, Item::Streets(_) | Item::Road(_)))
}

/// What the scene says, which is all that its streets follow from.
#[derive(Debug, Default)]
struct Description<'a> {
    side: Side,
    grid: Option<Grid>,
    map_hash: Option<u128>,
    roads: Vec<(&'a str, Vec<DVec2>, Profile)>,
    marks: Vec<(DVec2, Mark)>,
}

/// Builds the streets, and declares their places and tags. Code can name those, so this comes before it is lowered.
pub fn declare_streets(unit: &mut Unit) {
    let mut gathered = Gathered::default();
    for (script, item) in unit.scripts.vic_items() {
        gathered.add(&mut Code::new(unit, script), item);
    }
    let Some(span) = gathered.span else {
        if let Some(&(span, what)) = gathered.needing_streets.first() {
            // A syntax error may have hidden them.
            if !unit.reporter.may_hide_errors() {
                let error = Diagnostic::error(
                    "missing-part",
                    span,
                    format!("{what} needs streets, and the scene has none"),
                );
                unit.reporter.report(
                    error.help("add `STREETS GRID 4 BY 3 BLOCK 80`, `STREETS FILE \"town.osm\"` or a `ROAD`"),
                );
            }
            unit.reporter.suppress_all();
        }
        return;
    };
    for kind in LandmarkKind::ALL {
        unit.symbols.add_tag(&Name { text: kind.tag().into(), span }, &mut unit.program);
    }
    for (road, region) in std::mem::take(&mut gathered.regions) {
        let index = unit.program.scene.places.len();
        unit.program.scene.places.push(Place { region, ..Place::named(road.name.text.clone()) });
        if let Some(first) = unit.symbols.places.declare(&road.name, index) {
            unit.reporter.report_duplicate("a place", &road.name, first);
        }
        for tag in &road.tags {
            let tag = unit.symbols.declare_tag(tag, &mut unit.program, &mut unit.reporter);
            unit.program.scene.tags[tag].places.push(index as u32);
            unit.program.scene.tags[tag].places.dedup();
        }
    }
    match gathered.build(unit, span) {
        Some(streets) => {
            let first_place = unit.program.scene.places.len() as u32;
            declare_landmarks(unit, &streets, span);
            unit.program.scene.streets = Some(StreetPlan {
                streets,
                first_place,
                own_ground: Vec::new(),
                obstacles: 0..0,
                span,
                _map: gathered.file,
            });
        }
        // Any name may be that of a place in the streets.
        None => unit.reporter.suppress_all(),
    }
}

#[derive(Default)]
struct Gathered<'a> {
    description: Description<'a>,
    file: Option<Arc<MapFile>>,
    /// That of the `STREETS`, or else of the first road's points.
    span: Option<Span>,
    streets: Option<Span>,
    keep: Option<Span>,
    path: Option<&'a crowdc_grammar::expression::FilePath>,
    /// By mark, the span of its point.
    points: Vec<Span>,
    /// By road, the span of its points.
    road_spans: Vec<Span>,
    regions: Vec<(&'a tree::Road, Option<Vec<[f64; 2]>>)>,
    needing_streets: Vec<(Span, &'static str)>,
    has_mistake: bool,
}

impl<'a> Gathered<'a> {
    fn add(&mut self, code: &mut Code<'_, 'a>, item: &'a Item) {
        match item {
            Item::Streets(tree) => self.add_streets(code, tree),
            Item::Road(road) => self.add_road(code, road),
            Item::Keep { is_left, span } => {
                let side = if *is_left { Side::Left } else { Side::Right };
                if let Some(first) = self
                    .keep
                    .replace(*span)
                    .filter(|_| side != self.description.side && code.script.typed.is_none())
                {
                    let error =
                        Diagnostic::error("duplicate-name", *span, "traffic already keeps to the other side");
                    code.fail(error.related(first, "it is said here").help("take one out"));
                }
                self.description.side = side;
                self.needing_streets.push((*span, "`KEEP`"));
            }
            Item::Controls { control, points, radius } => {
                let radius = radius
                    .and_then(|id| code.number_in(id, "RADIUS", limits::ROUNDABOUT))
                    .unwrap_or(USUAL_RADIUS);
                let mark = match control {
                    Control::Signals => Mark::Signal,
                    Control::Zebra => Mark::Crossing(Marking::Zebra),
                    Control::GiveWay => Mark::GiveWay,
                    Control::Roundabout => Mark::Roundabout(radius),
                };
                for &id in &points.points {
                    if let Some(point) = code.fixed_point(id) {
                        self.description.marks.push((point.into(), mark));
                        self.points.push(code.syntax(id).span);
                    }
                }
                self.needing_streets.push((points.span, "this"));
            }
            Item::Group(tree::Group { name, vehicles: Some(_), .. }) => {
                self.needing_streets.push((name.span, "a `TRAFFIC`"))
            }
            _ => {}
        }
    }

    fn add_streets(&mut self, code: &mut Code<'_, 'a>, tree: &'a tree::Streets) {
        if let Some(first) = self.streets.replace(tree.span).filter(|_| code.script.typed.is_none()) {
            let error = Diagnostic::error("duplicate-name", tree.span, "the scene already has its STREETS");
            code.fail(error.related(first, "they are given here").help("add to them with `ROAD`"));
        }
        self.span = Some(tree.span);
        (self.file, self.path, self.description.grid) = (None, None, None);
        match &tree.source {
            StreetSource::File(path) => {
                (self.file, self.path) = (code.unit.scripts.maps.get(&path.span).cloned(), Some(path));
                self.has_mistake |= self.file.is_none();
            }
            StreetSource::Grid { blocks, spacing } => {
                let blocks = blocks.map(|id| code.count_in(id, "the number of blocks", limits::BLOCKS));
                let profile = profile_of(code, &tree.layout, Profile::STREET);
                let least = (2.0 * profile.half_width() + limits::ROAD_IN_A_BLOCK).ceil();
                let spacing = code.number_in(*spacing, "BLOCK", least..=limits::STREETS_ACROSS);
                let has_signals = !tree.layout.has_no_signals;
                if let ([Some(across), Some(up)], Some(spacing)) = (blocks, spacing) {
                    self.description.grid =
                        Some(Grid { blocks: [across as u32, up as u32], spacing, profile, has_signals });
                }
                self.has_mistake |= self.description.grid.is_none();
            }
        }
        self.description.map_hash = self.file.as_ref().map(|file| file.hash);
    }

    fn add_road(&mut self, code: &mut Code<'_, 'a>, road: &'a tree::Road) {
        self.span.get_or_insert(road.points.span);
        let profile =
            profile_of(code, &road.layout, if road.is_rails { Profile::RAILS } else { Profile::STREET });
        let points: Option<Vec<_>> =
            road.points.points.iter().map(|&id| code.fixed_point(id).map(DVec2::from)).collect();
        let line = points.clone().map(Line::new);
        let is_too_short = line.as_ref().is_some_and(|line| line.length() < limits::SHORTEST_ROAD);
        if is_too_short {
            let message = format!("`{}` is under {} m long", road.name.text, limits::SHORTEST_ROAD);
            let help = "give the points of its middle, from one end to the other";
            code.fail(Diagnostic::error("bad-value", road.points.span, message).help(help));
        }
        self.has_mistake |= is_too_short || line.is_none();
        self.regions
            .push((road, line.map(|line| profile.outline(&line).into_iter().map(Into::into).collect())));
        self.road_spans.push(road.points.span);
        self.description.roads.extend(points.map(|points| (road.name.text.as_str(), points, profile)));
    }

    /// Gives `None` after an error has been reported.
    fn build(&self, unit: &mut Unit, span: Span) -> Option<Arc<Streets>> {
        static RECENT: Recent<Streets> = Recent::new();
        let Description { side, grid, roads, marks, .. } = &self.description;
        let too_large = |unit: &mut Unit, why: String| {
            let help = "take a smaller part of the map, or fewer blocks";
            unit.reporter.report(Diagnostic::error("too-large", span, why).help(help));
            None
        };
        let too_long = || format!("the streets have more than {MOST_LANE_KILOMETRES} km of lanes");
        (!self.has_mistake).then_some(())?;
        if grid.is_some_and(|grid| grid.lane_kilometres() > MOST_LANE_KILOMETRES) {
            return too_large(unit, too_long());
        }
        let mut map = grid.map_or_else(Map::default, |grid| grid.map());
        if let Some((file, path)) = self.file.as_ref().zip(self.path) {
            let notes;
            (map, notes) = file.extract.map(*side, |degrees| file.projection.metres(degrees));
            if let Some(note) = note_of(&notes) {
                let warning =
                    Diagnostic::warning("passed-over", path.span, format!("`{}`: {note}", path.path));
                unit.reporter.report(warning.help("the rest of the map is used as it is"));
            }
        }
        map.side = *side;
        roads.iter().for_each(|(name, points, profile)| map.draw_road(name, points, *profile));
        if map.extent() > limits::STREETS_ACROSS {
            return too_large(
                unit,
                format!("the streets are more than {} km across", limits::STREETS_ACROSS / 1e3),
            );
        }
        if map.lane_kilometres() > MOST_LANE_KILOMETRES {
            return too_large(unit, too_long());
        }
        map.marks.extend(marks);
        let key = xxh3_128(format!("{:?}", self.description).as_bytes());
        let streets = RECENT.get_or_make(key, || Ok::<_, ()>(Streets::build(&map))).ok()?;
        if streets.network.lane_count == 0 {
            unit.reporter.report(
                Diagnostic::error("bad-plan", span, "no road is long enough to drive on")
                    .help("take a larger part of the map"),
            );
            return None;
        }
        self.warn_of_misses(unit, &map, &streets);
        Some(streets)
    }

    /// Of what does not stand on a road, or does not meet one.
    fn warn_of_misses(&self, unit: &mut Unit, map: &Map, streets: &Streets) {
        for (&(point, mark), &span) in self.description.marks.iter().zip(&self.points).take(limits::WARNINGS)
        {
            let message = if map.distance_to_road(point) > ON_A_ROAD {
                format!("no road is within {ON_A_ROAD} m of this point")
            } else if matches!(mark, Mark::Roundabout(_)) && !streets.roundabouts.contains(&point) {
                "a roundabout needs a junction here, whose roads are all longer than its radius".into()
            } else {
                continue;
            };
            unit.reporter.report(
                Diagnostic::warning("no-effect", span, message).help("`crowdc plan` draws the streets"),
            );
        }
        if self.road_spans.is_empty() {
            return;
        }
        let misses =
            self.road_spans.iter().zip(map.near_misses()).filter_map(|(&span, gap)| Some((span, gap?)));
        for (span, gap) in misses.take(limits::WARNINGS) {
            let message =
                format!("this ends {gap:.1} m short of another road, so its vehicles leave the map there");
            unit.reporter.report(
                Diagnostic::warning("no-effect", span, message)
                    .help("to make a junction, end it on the middle of that road"),
            );
        }
    }
}

fn note_of(Notes { broken_ways, bad_nodes, odd_values }: &Notes) -> Option<String> {
    let counted = |count: usize, one: &str, many: &str| {
        (count > 0).then(|| format!("{count} {}", if count == 1 { one } else { many }))
    };
    let odd = counted(odd_values.len(), "odd value has", "odd values have")
        .map(|it| format!("{it} a default instead, such as `{}`", odd_values[0]));
    let parts = [
        counted(
            *broken_ways,
            "way ends where its nodes are missing",
            "ways end where their nodes are missing",
        ),
        counted(*bad_nodes, "node has no position", "nodes have no position"),
        odd,
    ];
    parts.into_iter().flatten().reduce(|all, part| format!("{all}; {part}"))
}

fn profile_of(code: &mut Code, layout: &RoadLayout, usual: Profile) -> Profile {
    let mut whole = |id: Option<ExprId>, what: &str, range: RangeInclusive<u64>| {
        code.count_in(id?, what, range).map(|it| it as u8)
    };
    let lanes = whole(layout.lanes, "LANES", 1..=Profile::MOST_LANES.into()).unwrap_or(1);
    let rank = whole(layout.priority, "PRIORITY", limits::PRIORITY).unwrap_or(usual.rank);
    let pavement = layout.pavement.and_then(|id| code.number_in(id, "PAVEMENT", limits::PAVEMENT));
    let only = layout.only.iter().filter_map(|name| resolve_kind(name, &mut code.unit.reporter));
    let kinds = only.map(|kind| Kinds::of(&[kind])).reduce(|all, it| all | it).unwrap_or(usual.kinds);
    Profile {
        lanes: [lanes, if layout.is_one_way { 0 } else { lanes }],
        cycle_lanes: [layout.has_cycle_lanes, layout.has_cycle_lanes && !layout.is_one_way],
        pavements: pavement.map_or(usual.pavements, |width| [width; 2]),
        limit: layout
            .limit
            .and_then(|id| code.number_in(id, "LIMIT, which is in m/s,", limits::SPEED_LIMIT))
            .unwrap_or(usual.limit),
        layer: layout
            .layer
            .and_then(|id| code.number_in(id, "LAYER", limits::LAYER))
            .map_or(0, |it| it.round() as i8),
        kinds,
        rank,
        ..usual
    }
}
