//! What never moves: floors, walls, obstacles, stairs, and a level's own mesh.

use std::ops::Range;

use crowdc_compiler::scene;
use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::simplify::SimplifyShape;
use i_overlay::float::single::SingleFloatOverlay;
use i_overlay::mesh::outline::offset::OutlineOffset;
use i_overlay::mesh::style::{LineJoin, OutlineStyle};

use super::solid::{Shape, Solid};
use crate::figures::stage::{Stage, landmarks};
use crate::figures::terrain::Flight;
use crate::{Polygon, Scene, Streets, World};

/// Sizes, in metres. A wall is lower where the next floor is.
const WALL_HEIGHT: f64 = 2.6;
const WALL_THICKNESS: f64 = 0.15;
const SLAB: f64 = 0.2;
const BALUSTRADE_HEIGHT: f64 = 0.95;
const BALUSTRADE_THICKNESS: f64 = 0.06;
/// An open plane is drawn this far beyond all that is on it.
const MARGIN: f64 = 150.0;

const FLOOR_COLOUR: [u8; 3] = [198, 194, 186];
const LAND_COLOUR: [u8; 3] = [158, 168, 142];
const WALL_COLOUR: [u8; 3] = [232, 229, 222];
const OBSTACLE_COLOUR: [u8; 3] = [176, 178, 182];
const STAIRS_COLOUR: [u8; 3] = [170, 165, 156];
const ESCALATOR_COLOUR: [u8; 3] = [92, 98, 108];

pub struct Piece {
    pub name: String,
    pub solid: Solid,
    /// The height of the floor that it belongs to.
    pub storey: f64,
    /// Whether it stands on level ground and hides what is behind it, so that a viewer may cut it down.
    pub is_wall: bool,
    /// Whether a viewer may draw the joints of paving on it.
    pub is_tiled: bool,
}

/// A level's own mesh is left out if it has more triangles than `most_scenery`.
pub fn building(world: &World, stage: Stage, most_scenery: usize) -> Vec<Piece> {
    let scene = world.scene();
    let flights: Vec<_> = scene.stairs().map(|stairs| Flight::of(scene, stairs)).collect();
    let mut pieces = Vec::new();
    for floor in 0..scene.floors().len() {
        pieces.extend(Storey { world, stage, flights: &flights, floor }.pieces());
    }
    for (stairs, flight) in scene.stairs().zip(&flights) {
        let solid = flight_of_stairs(flight, stage, stairs.is_escalator);
        pieces.push(Piece {
            name: stairs.name.into(),
            solid,
            storey: flight.foot.z,
            is_wall: false,
            is_tiled: true,
        });
    }
    if let Some(streets) = scene.streets() {
        pieces.push(land(streets, &flights, stage));
        pieces.extend(super::streets::pieces(streets, stage));
    }
    let scenery = &scene.program().scene.scenery;
    if scenery.len() <= most_scenery {
        let mut solid = Solid::of_colour(FLOOR_COLOUR);
        scenery.iter().for_each(|&triangle| solid.add_triangle(stage, triangle));
        pieces.push(Piece { name: "level".into(), solid, storey: f64::MIN, is_wall: false, is_tiled: true });
    }
    pieces.retain(|piece| !piece.solid.triangles.is_empty());
    pieces
}

/// What lies under and round a town. Stairs lead down through it.
fn land(streets: Streets, flights: &[Flight], stage: Stage) -> Piece {
    let corners: Vec<_> = streets.roadway().flat_map(|it| it.outline).copied().map(DVec2::from).collect();
    let low = corners.iter().copied().fold(DVec2::MAX, DVec2::min) - MARGIN;
    let high = corners.iter().copied().fold(DVec2::MIN, DVec2::max) + MARGIN;
    let outline = vec![low.into(), [high.x, low.y], high.into(), [low.x, high.y]];
    let wells = flights.iter().map(stairwell);
    let mut solid = Solid::of_colour(LAND_COLOUR);
    for shape in without(vec![vec![outline]], wells.collect()).iter().filter(|_| !corners.is_empty()) {
        solid.add_prism(stage, shape, |_| [-2.0 * SLAB, -SLAB]);
    }
    Piece { name: "land".into(), solid, storey: 0.0, is_wall: false, is_tiled: false }
}

struct Storey<'a> {
    world: &'a World,
    stage: Stage,
    flights: &'a [Flight],
    floor: usize,
}

pub(super) fn rings_of(polygon: &Polygon) -> Shape {
    std::iter::once(polygon.outline.to_vec()).chain(polygon.holes.iter().cloned()).collect()
}

fn shape_of(polygon: &scene::Polygon) -> Shape {
    rings_of(&Polygon { outline: &polygon.outline, holes: &polygon.holes })
}

fn without(shapes: Vec<Shape>, cut: Vec<Shape>) -> Vec<Shape> {
    if cut.is_empty() || shapes.is_empty() {
        shapes
    } else {
        shapes.overlay(&cut, OverlayRule::Difference, FillRule::NonZero)
    }
}

/// A strip of a flight, between those distances along it and to its left.
fn strip(flight: &Flight, [from, to]: [f64; 2], [right, left]: [f64; 2]) -> Shape {
    let corners = [(from, right), (to, right), (to, left), (from, left)];
    vec![corners.map(|(along, left)| flight.point(along, left, 0.0).truncate().into()).into()]
}

fn stairwell(flight: &Flight) -> Shape {
    strip(flight, [0.0, flight.length], [-flight.half_width, flight.half_width])
}

impl Storey<'_> {
    fn scene(&self) -> Scene<'_> {
        self.world.scene()
    }

    fn pieces(&self) -> [Piece; 3] {
        let floor = &self.scene().program().scene.floors[self.floor];
        let piece = |name: &str, solid, is_wall: bool| Piece {
            name: format!("{name} {}", floor.number),
            solid,
            storey: if floor.is_uneven() { f64::MIN } else { floor.height },
            is_wall: is_wall && !floor.is_uneven(),
            is_tiled: !is_wall || floor.is_uneven(),
        };
        let walkable = self.walkable();
        [
            piece("walls", self.walls(&walkable), true),
            piece("obstacles", self.obstacles(), true),
            piece("floor", self.ground(walkable), false),
        ]
    }

    /// The walkable areas, merged. It is empty for an open plane.
    fn walkable(&self) -> Vec<Shape> {
        let floor = self.scene().floors().nth(self.floor);
        let polygons = floor.iter().flat_map(|floor| &floor.walkable);
        let shapes: Vec<Shape> =
            polygons.flat_map(|it| rings_of(it).simplify_shape(FillRule::EvenOdd)).collect();
        if shapes.len() > 1 { shapes.simplify_shape(FillRule::NonZero) } else { shapes }
    }

    /// The obstacles that are a roadway, which has a piece of its own.
    fn roadway(&self) -> Range<usize> {
        let streets = self.scene().program().scene.streets.as_ref().filter(|_| self.floor == 0);
        streets.map_or(0..0, |it| it.obstacles.clone())
    }

    fn storey_below(&self) -> Option<Storey<'_>> {
        let floors = &self.scene().program().scene.floors;
        let lower = (0..floors.len()).filter(|&it| floors[it].height < floors[self.floor].height);
        let floor = lower.max_by(|&a, &b| floors[a].height.total_cmp(&floors[b].height))?;
        Some(Storey { floor, ..*self })
    }

    fn wall_height(&self) -> f64 {
        let floors = &self.scene().program().scene.floors;
        let gaps =
            floors.iter().filter(|it| !it.is_uneven()).map(|it| it.height - floors[self.floor].height - SLAB);
        gaps.filter(|&gap| gap > 1.8).fold(WALL_HEIGHT, f64::min)
    }

    fn ground(&self, mut walkable: Vec<Shape>) -> Solid {
        let floor = &self.scene().program().scene.floors[self.floor];
        let mut solid = Solid::of_colour(FLOOR_COLOUR);
        if floor.walkable.is_empty() {
            let [least, most] = landmarks(self.world).unwrap_or_default();
            let (least, most) = (least - MARGIN, most + MARGIN);
            walkable = vec![vec![vec![least.into(), [most.x, least.y], most.into(), [least.x, most.y]]]];
        }
        let stairwells = self.flights.iter().filter(|flight| flight.floors[1] == self.floor);
        let mut cut: Vec<_> = stairwells.map(stairwell).collect();
        cut.extend(floor.obstacles[self.roadway()].iter().map(shape_of));
        for facet in floor.relief.iter().flat_map(|relief| &relief.facets) {
            if facet.owner as usize == self.floor {
                solid.add_triangle(self.stage, facet.corners);
            }
            cut.extend((!floor.is_uneven()).then(|| vec![facet.ring().map(Into::into).into()]));
        }
        if !floor.is_uneven() {
            for shape in without(walkable, cut) {
                solid.add_prism(self.stage, &shape, |_| [floor.height - SLAB, floor.height]);
            }
        }
        solid
    }

    /// They stand outside the walkable areas, and leave the mouths of stairs open. Over the floor below, as on a
    /// gallery, they are low. Ramps and meshes have none, nor has the floor of the streets.
    fn walls(&self, walkable: &[Shape]) -> Solid {
        let floor = &self.scene().program().scene.floors[self.floor];
        let mut solid = Solid::of_colour(WALL_COLOUR);
        if floor.relief.is_some() || walkable.is_empty() || !self.roadway().is_empty() {
            return solid;
        }
        let grown =
            walkable.to_vec().outline(&OutlineStyle::new(WALL_THICKNESS).line_join(LineJoin::Miter(0.5)));
        let flights = self.flights.iter().filter(|flight| flight.floors.contains(&self.floor));
        let mouths = flights.map(|it| {
            let half = it.half_width + BALUSTRADE_THICKNESS / 2.0;
            strip(it, [-WALL_THICKNESS, it.length + WALL_THICKNESS], [-half, half])
        });
        let all = without(grown, walkable.iter().cloned().chain(mouths).collect());
        let below = self.storey_below().map_or(Vec::new(), |it| it.walkable());
        let parapets = all.overlay(&below, OverlayRule::Intersect, FillRule::NonZero);
        for (shapes, tall) in [(without(all, below), self.wall_height()), (parapets, BALUSTRADE_HEIGHT)] {
            for shape in shapes {
                solid.add_prism(self.stage, &shape, |_| [floor.height - SLAB, floor.height + tall]);
            }
        }
        solid
    }

    fn obstacles(&self) -> Solid {
        let floor = &self.scene().program().scene.floors[self.floor];
        let mut solid = Solid::of_colour(OBSTACLE_COLOUR);
        let mut low = floor.low_obstacles.iter().peekable();
        let usual = self.wall_height();
        for (index, obstacle) in floor.obstacles.iter().enumerate() {
            // One that lay flat in the floor would flicker.
            let tall = low.next_if(|low| low.0 == index).map_or(usual, |low| low.1.max(0.01));
            if self.roadway().contains(&index) {
                continue;
            }
            solid.add_prism(self.stage, &shape_of(obstacle), |corner| {
                [-SLAB / 2.0, tall].map(|it| floor.height_at(corner.into()) + it)
            });
        }
        solid
    }
}

fn flight_of_stairs(flight: &Flight, stage: Stage, is_escalator: bool) -> Solid {
    let mut solid = Solid::of_colour(if is_escalator { ESCALATOR_COLOUR } else { STAIRS_COLOUR });
    let (half, whole) = (flight.half_width, [0.0, flight.length]);
    let line = |corner: DVec2| {
        flight.foot.z + flight.rise * (corner - flight.foot.truncate()).dot(flight.upward) / flight.length
    };
    match flight.treads.map(f64::from) {
        Some(treads) => {
            for tread in 0..treads as u32 {
                let [from, middle, to] = [0.0, 0.5, 1.0].map(|part| (f64::from(tread) + part) / treads);
                let top = flight.foot.z + middle * flight.rise;
                let shape = strip(flight, [from, to].map(|share| share * flight.length), [-half, half]);
                solid.add_prism(stage, &shape, |corner| [line(corner) - 2.0 * SLAB, top]);
            }
        }
        None => solid.add_prism(stage, &strip(flight, whole, [-half, half]), |it| {
            [line(it) - 2.0 * SLAB, line(it) + 0.002]
        }),
    }
    for across in [[-half - BALUSTRADE_THICKNESS, -half], [half, half + BALUSTRADE_THICKNESS]] {
        solid.add_prism(stage, &strip(flight, whole, across), |it| {
            [line(it) - 2.0 * SLAB, line(it) + BALUSTRADE_HEIGHT]
        });
    }
    solid
}
