//! Makes a map of an extract: projects it, and cuts it to the area that it is about.

use crowdc_geometry::{Bounds, BoxTree, Segment, Span};
use glam::DVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::tags::Reading;
use super::{Degrees, Extract};
use crate::map::{Building, Map, Mark, Restriction, Side, Stop, Way};
use crate::network::Marking;

/// Ways are cut off this many metres beyond the file's bounds, or beyond its roads if it has none.
const BORDER: f64 = 60.0;

/// What was wrong with a file.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// The ways that lack nodes.
    pub broken_ways: usize,
    /// The nodes whose position cannot be read, or is far from all others.
    pub bad_nodes: usize,
    /// The tags that make no sense, each as `key=value`.
    pub odd_values: Vec<String>,
}

struct Converter<'a, P> {
    extract: &'a Extract,
    project: P,
    area: Bounds,
    /// By id, the indices of the nodes on roads.
    indices: FxHashMap<i64, usize>,
    map: Map,
    notes: Notes,
}

impl Extract {
    /// The ways that vehicles drive on. Byways count only if there is nothing else.
    fn roads(&self) -> Vec<i64> {
        let roads = self.ways.iter().filter(|(_, (_, tags))| Reading::new(tags).profile().is_some());
        let (byways, streets): (Vec<_>, Vec<_>) =
            roads.partition(|(_, (_, tags))| Reading::new(tags).is_byway());
        if streets.is_empty() { byways } else { streets }.into_iter().map(|(&id, _)| id).collect()
    }

    /// The positions on roads. Rails count only if there is nothing else, since they run far off a map.
    fn road_positions(&self) -> Vec<Degrees> {
        let roads = self.roads().into_iter().map(|id| &self.ways[&id]);
        let (streets, rails): (Vec<_>, Vec<_>) = roads.partition(|(_, tags)| tags.contains_key("highway"));
        let nodes = if streets.is_empty() { rails } else { streets }.into_iter().flat_map(|(nodes, _)| nodes);
        let mut positions: Vec<_> = nodes.filter_map(|id| self.positions.get(id).copied()).collect();
        // A node whose position was lost may lie at 0, 0.
        let middle = [0, 1].map(|axis| {
            positions.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
            positions.get(positions.len() / 2).map_or(0.0, |it| it[axis])
        });
        positions.retain(|it| (it[0] - middle[0]).abs() < 1.0 && (it[1] - middle[1]).abs() < 0.7);
        positions
    }

    /// The file's bounds, unless they miss its roads.
    fn stated_area(&self, positions: &[Degrees]) -> Option<Bounds> {
        let bounds = Bounds::of(&self.bounds?.map(DVec2::from));
        positions.iter().any(|&it| bounds.contains(it.into())).then_some(bounds)
    }

    /// The south-west corner of its roads, if it has any.
    pub fn origin(&self) -> Option<Degrees> {
        let positions = self.road_positions();
        let corner = positions.iter().copied().map(DVec2::from).reduce(DVec2::min)?;
        Some(self.stated_area(&positions).map_or(corner, |area| corner.max(area.min)).into())
    }

    /// `project` gives metres, or `None` for a point that is too far off.
    pub fn map(&self, side: Side, project: impl Fn(Degrees) -> Option<[f64; 2]>) -> (Map, Notes) {
        let positions = self.road_positions();
        let stated = self.stated_area(&positions);
        let clamped = positions
            .iter()
            .map(|&it| stated.map_or(it, |area| DVec2::from(it).clamp(area.min, area.max).into()));
        let area =
            clamped.filter_map(&project).map(DVec2::from).fold(Bounds::EMPTY, Bounds::with).grown(BORDER);
        let notes = Notes { bad_nodes: self.bad_nodes, ..Notes::default() };
        let map = Map { side, ..Map::default() };
        let mut converter =
            Converter { extract: self, project, area, indices: FxHashMap::default(), map, notes };
        converter.add_roads();
        converter.direct_rails();
        converter.add_other_ways();
        converter.add_nodes();
        converter.add_restrictions();
        (converter.map, converter.notes)
    }
}

impl<P: Fn(Degrees) -> Option<[f64; 2]>> Converter<'_, P> {
    fn point(&self, id: i64) -> Option<DVec2> {
        (self.project)(*self.extract.positions.get(&id)?).map(DVec2::from)
    }

    /// The parts of a way that lie in the area, as points with their nodes' ids. A point where it is cut off has none.
    fn parts(&mut self, nodes: &[i64]) -> Vec<Vec<(Option<i64>, DVec2)>> {
        let known: Vec<_> = nodes.iter().map(|&id| Some((id, self.point(id)?))).collect();
        self.notes.broken_ways += usize::from(known.contains(&None));
        let mut parts = vec![Vec::new()];
        for pair in known.windows(2) {
            // A way that leaves the file and comes back is not joined across the gap.
            let inside = pair[0]
                .zip(pair[1])
                .filter(|(from, to)| from.0 != to.0)
                .map(|(from, to)| (from, to, clip(Segment::new(from.1, to.1), self.area)));
            let Some((from, to, span)) = inside.filter(|it| !it.2.is_empty()) else {
                parts.extend((pair[0].is_none() || pair[1].is_none()).then(Vec::new));
                continue;
            };
            let at = |share: f64, whole: f64, id| ((share == whole).then_some(id), from.1.lerp(to.1, share));
            let part = parts.last_mut().expect("there is one");
            part.extend(part.is_empty().then(|| at(span.start, 0.0, from.0)));
            part.push(at(span.end, 1.0, to.0));
            parts.extend((span.end < 1.0).then(Vec::new));
        }
        parts.retain(|part| part.len() > 1);
        parts
    }

    fn add_roads(&mut self) {
        for id in self.extract.roads() {
            let (nodes, tags) = &self.extract.ways[&id];
            let mut reading = Reading::new(tags);
            let Some((profile, is_backward)) = reading.profile() else { continue };
            for part in self.parts(nodes) {
                let mut nodes = Vec::new();
                for (id, point) in part {
                    let new = self.map.nodes.len();
                    let index = id.map_or(new, |id| *self.indices.entry(id).or_insert(new));
                    self.map.nodes.extend((index == new).then_some(point));
                    nodes.push(index);
                }
                if is_backward {
                    nodes.reverse();
                }
                let arrows = reading.arrows(profile.lanes[1] == 0);
                self.map.ways.push(Way {
                    id,
                    name: reading.text("name").into(),
                    nodes,
                    profile,
                    arrows,
                    is_drawn: false,
                });
            }
            self.notes.odd_values.append(&mut reading.odd);
        }
    }

    /// Of two tracks that run side by side, each is for one direction, though the map may not say so.
    fn direct_rails(&mut self) {
        const APART: f64 = 15.0;
        let rails = (0..self.map.ways.len()).filter(|&index| self.map.ways[index].profile.is_rails());
        let lines: Vec<_> = rails.map(|index| (index, self.map.line_of(&self.map.ways[index]))).collect();
        let tree = BoxTree::new((0..).zip(lines.iter().map(|it| it.1.bounds())));
        for (index, line) in &lines {
            let (middle, direction) = (line.at(line.length() / 2.0), line.direction(line.length() / 2.0));
            let mut nearest = (APART, 0.0);
            tree.search(middle, APART, |other| {
                let other = &lines[other as usize].1;
                let (station, distance) = other.project(middle);
                let left = direction.perp_dot(other.at(station) - middle);
                if left.abs() > 2.0
                    && distance < nearest.0
                    && other.direction(station).dot(direction).abs() > 0.9
                {
                    nearest = (distance, left);
                }
                APART
            });
            let way = &mut self.map.ways[*index];
            if way.profile.lanes[1] > 0 && nearest.1 != 0.0 {
                way.profile.lanes[1] = 0;
                if nearest.1 * self.map.side.sign() > 0.0 {
                    way.nodes.reverse();
                }
            }
        }
    }

    fn add_other_ways(&mut self) {
        let extract = self.extract;
        let mut outers = FxHashMap::default();
        for (members, tags) in extract.relations.values() {
            outers
                .extend(members.iter().filter(|it| it.is_way && it.role == "outer").map(|it| (it.id, tags)));
        }
        let mut crossed = FxHashSet::default();
        for (id, (nodes, tags)) in &extract.ways {
            let mut reading = Reading::new(outers.get(id).copied().unwrap_or(tags));
            let is_closed = nodes.len() > 3 && nodes.first() == nodes.last();
            let ring = || nodes[1..].iter().map(|&id| self.point(id)).collect::<Option<Vec<_>>>();
            let ring =
                is_closed.then(ring).flatten().filter(|ring| ring.iter().any(|&it| self.area.contains(it)));
            if let Some(height) = reading.building_height() {
                self.map.buildings.extend(ring.map(|outline| Building { outline, height }));
            } else if let Some(width) = reading.footpath_width() {
                match ring
                    .filter(|_| reading.is("area", &["yes"]) || reading.is("public_transport", &["platform"]))
                {
                    Some(ring) => self.map.squares.push(ring),
                    None => {
                        let parts = self
                            .parts(nodes)
                            .into_iter()
                            .map(|part| (part.into_iter().map(|it| it.1).collect(), width));
                        self.map.footpaths.extend(parts);
                    }
                }
                // A path that goes on across a road crosses it, marked or not.
                let inner = nodes.get(1..nodes.len().saturating_sub(1)).unwrap_or_default();
                let unmarked =
                    inner.iter().filter(|id| !extract.tagged_nodes.contains_key(id) && crossed.insert(**id));
                let points =
                    unmarked.filter_map(|id| self.indices.get(id)).map(|&index| self.map.nodes[index]);
                self.map.marks.extend(
                    points.map(|point| (point, Mark::Crossing(Marking::Unmarked))).collect::<Vec<_>>(),
                );
            }
            self.notes.odd_values.append(&mut reading.odd);
        }
    }

    fn add_nodes(&mut self) {
        for (&id, tags) in &self.extract.tagged_nodes {
            let Some(point) = self.point(id).filter(|&it| self.area.contains(it)) else { continue };
            let reading = Reading::new(tags);
            let is_on_a_road = self.indices.contains_key(&id);
            if is_on_a_road {
                self.map.marks.extend(reading.marks().into_iter().map(|mark| (point, mark)));
            }
            // A train's stop is tagged as a light railway's is.
            let is_served = is_on_a_road || !reading.is("railway", &["stop"]);
            if let Some(is_for_trams) = reading.stop().filter(|_| is_served) {
                self.map.stops.push(Stop { name: reading.text("name").into(), point, is_for_trams });
            }
            if !reading.is("entrance", &["", "no", "emergency"])
                || reading.is("railway", &["subway_entrance"])
            {
                self.map.entrances.push(point);
            }
        }
    }

    /// Only those at a node. One over a way mostly bars a U-turn, which nobody makes anyway.
    fn add_restrictions(&mut self) {
        let ways: FxHashSet<_> = self.map.ways.iter().map(|way| way.id).collect();
        for (members, tags) in self.extract.relations.values() {
            let member = |role: &str, is_way| {
                members.iter().find(|it| it.role == role && it.is_way == is_way).map(|it| it.id)
            };
            let via = member("via", false).and_then(|id| self.indices.get(&id));
            if let (Some(kind), Some(from), Some(&via), Some(to)) =
                (tags.get("restriction"), member("from", true), via, member("to", true))
                && ways.contains(&to)
                && from != to
            {
                self.map.restrictions.push(Restriction { from, via, to, is_only: kind.starts_with("only") });
            }
        }
    }
}

fn clip(segment: Segment, area: Bounds) -> Span {
    (0..2).fold(Span::WHOLE, |span, axis| {
        let [from, to] = [segment.from[axis], segment.to[axis]];
        span.keep(from - area.min[axis], to - area.min[axis]).keep(area.max[axis] - from, area.max[axis] - to)
    })
}
