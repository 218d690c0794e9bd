//! What a map, a grid or a scene says about streets, in metres.

use crowdc_geometry::{BoxTree, Segment};
use glam::DVec2;

use crate::line::Line;
use crate::network::Marking;
use crate::vehicles::Kinds;

pub(crate) const LANE_WIDTH: f64 = 3.2;
pub(crate) const CYCLE_LANE_WIDTH: f64 = 1.6;
/// Between the outermost lane and the kerb.
const GUTTER: f64 = 0.4;

/// The side of the road that traffic keeps to.
#[derive(Copy, Clone, Debug, Default, PartialEq)]
pub enum Side {
    #[default]
    Right,
    Left,
}

#[derive(Clone, Debug, Default)]
pub struct Map {
    pub side: Side,
    pub(crate) nodes: Vec<DVec2>,
    pub(crate) ways: Vec<Way>,
    pub(crate) restrictions: Vec<Restriction>,
    pub marks: Vec<(DVec2, Mark)>,
    /// Each with its width.
    pub(crate) footpaths: Vec<(Vec<DVec2>, f64)>,
    pub(crate) squares: Vec<Vec<DVec2>>,
    pub(crate) buildings: Vec<Building>,
    pub(crate) entrances: Vec<DVec2>,
    pub(crate) stops: Vec<Stop>,
}

#[derive(Clone, Debug)]
pub(crate) struct Way {
    pub id: i64,
    pub name: String,
    /// Indices into `Map::nodes`. Ways meet where they share one.
    pub nodes: Vec<usize>,
    pub profile: Profile,
    /// Forward and backward: the arrows in each lane at its end, from the driver's left.
    pub arrows: [Vec<Arrows>; 2],
    /// A way that a scene has drawn also meets those that it crosses or touches.
    pub is_drawn: bool,
}

/// A road's cross-section and rules. Each pair is for the direction in which the road is drawn, and for the other.
#[derive(Copy, Clone, Debug, PartialEq)]
pub struct Profile {
    pub lanes: [u8; 2],
    pub cycle_lanes: [bool; 2],
    /// The widths of the pavements on the left and on the right, as drawn.
    pub pavements: [f64; 2],
    /// In metres a second.
    pub limit: f64,
    pub kinds: Kinds,
    /// At a junction, traffic gives way to that from a road of a higher rank.
    pub rank: u8,
    /// Above 0 for a bridge, and below for a tunnel.
    pub layer: i8,
    pub is_roundabout: bool,
}

#[derive(Copy, Clone, Debug, Default, PartialEq)]
pub(crate) struct Arrows {
    pub left: bool,
    pub through: bool,
    pub right: bool,
}

/// Bars the turn from one way to another at a node, or with `is_only` all other turns from that way.
#[derive(Copy, Clone, Debug)]
pub(crate) struct Restriction {
    pub from: i64,
    pub via: usize,
    pub to: i64,
    pub is_only: bool,
}

/// Something that stands on the nearest road.
#[derive(Copy, Clone, Debug, PartialEq)]
pub enum Mark {
    Signal,
    Crossing(Marking),
    GiveWay,
    /// With the radius of its lane.
    Roundabout(f64),
}

#[derive(Clone, Debug)]
pub struct Building {
    pub outline: Vec<DVec2>,
    pub height: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Stop {
    pub name: String,
    pub point: DVec2,
    pub is_for_trams: bool,
}

impl Side {
    /// 1 if the kerb is on a driver's left, and -1 if on the right.
    pub(crate) fn sign(self) -> f64 {
        if self == Side::Left { 1.0 } else { -1.0 }
    }
}

impl Profile {
    pub const MOST_LANES: u8 = 8;

    /// A street in a town.
    pub const STREET: Profile = Profile {
        lanes: [1, 1],
        cycle_lanes: [false; 2],
        pavements: [3.0; 2],
        limit: 50.0 / 3.6,
        kinds: Kinds::ROAD,
        rank: 3,
        layer: 0,
        is_roundabout: false,
    };

    /// A double track for trams alone.
    pub const RAILS: Profile = Profile { kinds: Kinds::TRAMS, pavements: [0.0; 2], ..Profile::STREET };

    pub(crate) fn is_rails(&self) -> bool {
        self.kinds == Kinds::TRAMS
    }

    pub(crate) fn has_pavement(&self) -> bool {
        self.pavements != [0.0; 2]
    }

    /// From the middle to the outer edge of the lanes.
    pub(crate) fn half_of_lanes(&self) -> f64 {
        let cycle_lanes = self.cycle_lanes.iter().filter(|&&it| it).count() as f64;
        (f64::from(self.lanes[0] + self.lanes[1]) * LANE_WIDTH + cycle_lanes * CYCLE_LANE_WIDTH) / 2.0
    }

    /// From the middle to the kerb.
    pub fn half_width(&self) -> f64 {
        self.half_of_lanes() + GUTTER
    }

    pub(crate) fn reversed(mut self) -> Profile {
        self.lanes.reverse();
        self.cycle_lanes.reverse();
        self.pavements.reverse();
        self
    }

    /// The ring round a road and its pavements.
    pub fn outline(&self, line: &Line) -> Vec<DVec2> {
        let [left, right] = self.pavements.map(|pavement| self.half_width() + pavement);
        line.ribbon(left, right)
    }
}

impl Map {
    /// Adds a road of the scene's own.
    pub fn draw_road(&mut self, name: &str, points: &[DVec2], profile: Profile) {
        let nodes = (self.nodes.len()..).take(points.len()).collect();
        self.nodes.extend(points);
        self.ways.push(Way {
            id: 0,
            name: name.into(),
            nodes,
            profile,
            arrows: <_>::default(),
            is_drawn: true,
        });
    }

    pub(crate) fn line_of(&self, way: &Way) -> Line {
        Line::new(way.nodes.iter().map(|&node| self.nodes[node]))
    }

    /// The metres from a point to the middle of the nearest road.
    pub fn distance_to_road(&self, point: DVec2) -> f64 {
        self.ways.iter().map(|way| self.line_of(way).project(point).1).fold(f64::INFINITY, f64::min)
    }

    /// For each drawn road, in order: the metres by which an end stops short of a road that it seems meant to meet.
    pub fn near_misses(&self) -> Vec<Option<f64>> {
        const NEAR: f64 = 8.0;
        let lines: Vec<_> = self.ways.iter().map(|way| self.line_of(way)).collect();
        let tree = BoxTree::new((0..).zip(lines.iter().map(Line::bounds)));
        let gap_at = |own: usize, end: DVec2, onward: DVec2| {
            let (mut is_joined, mut gap) = (false, None);
            let reach = 4.0 * NEAR;
            tree.search(end, reach, |other| {
                let (profile, line) = (&self.ways[other as usize].profile, &lines[other as usize]);
                let metres = line.project(end).1 - profile.half_width();
                let ahead = Segment::new(end, end + onward * (NEAR + profile.half_width()));
                if other as usize != own && profile.kinds.meets(self.ways[own].profile.kinds) {
                    is_joined |= metres < 0.0;
                    if profile.layer == 0 && line.segments().any(|(_, it)| it.crosses(ahead)) {
                        gap = Some(metres);
                    }
                }
                reach
            });
            gap.filter(|_| !is_joined)
        };
        let drawn = lines.iter().enumerate().filter(|&(index, _)| self.ways[index].is_drawn);
        let gap_of = |(index, line): (usize, &Line)| {
            gap_at(index, line.start(), -line.direction(0.0))
                .or_else(|| gap_at(index, line.end(), line.direction(line.length())))
        };
        drawn.map(gap_of).collect()
    }

    pub fn lane_kilometres(&self) -> f64 {
        let metres =
            |way: &Way| self.line_of(way).length() * f64::from(way.profile.lanes[0] + way.profile.lanes[1]);
        self.ways.iter().map(metres).sum::<f64>() / 1000.0
    }

    /// The metres across all roads.
    pub fn extent(&self) -> f64 {
        let points = self.ways.iter().flat_map(|way| &way.nodes).map(|&node| &self.nodes[node]);
        crowdc_geometry::Bounds::of(points).size().max_element()
    }
}
