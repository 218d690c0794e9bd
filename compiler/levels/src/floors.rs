//! Deals the sheets out to floors, and gives each floor its outline, its relief and its seams.

use std::sync::Arc;

use crowdc_geometry::{Bounds, Facet, Relief, Seam, Segment, Solids, Span};
use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::single::SingleFloatOverlay;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_128;

use crate::ground::{Ground, Input};
use crate::joints::CRACK;
use crate::patch::{self, Patch};
use crate::recent::Recent;
use crate::sheets::{Claim, Extent, sheets};
use crowdc_models::FileError;

/// Sheets can share a floor if their mean heights are this near, in metres.
const ONE_STOREY: f64 = 1.5;
/// The thickness of the wall that parts a cliff's top from its foot.
const WALL: f64 = 0.01;
/// An outline with fewer square metres is a crumb between such walls.
const CRUMB: f64 = 1e-3;
/// A shorter seam is only the end of its neighbours.
const SHORTEST_SEAM: f64 = 0.05;

/// An outline, and then its holes.
pub type Shape = Vec<Vec<[f64; 2]>>;

pub struct Level {
    /// The level floors come first, in their order. Without any, the first has most of the main island.
    pub floors: Vec<Floor>,
    pub seams: Vec<Seam>,
    /// What hides people from each other, if the ground was found in a mesh.
    pub solids: Option<Arc<Solids>>,
    pub hash: u128,
    /// The next compilation finds it, for as long as it is held.
    pub(crate) ground: Arc<Ground>,
    /// By patch, the floor that it belongs to, and all that have it as their own or in a margin.
    pub(crate) owners: Vec<u32>,
    pub(crate) floors_of: Vec<Vec<u32>>,
}

pub struct Floor {
    /// The mean, unless it is a level floor.
    pub height: f64,
    /// They take in its margins.
    pub polygons: Vec<Shape>,
    pub relief: Arc<Relief>,
    /// Whether it has any of the main island, and so is more than roofs and the insides of boxes.
    pub is_main: bool,
}

#[derive(Default)]
struct Storey {
    patches: Vec<u32>,
    extent: Extent,
    height: f64,
    is_main: bool,
}

impl Level {
    pub fn of(input: &Input, claims: &[Claim]) -> Result<Arc<Level>, FileError> {
        static RECENT: Recent<Level> = Recent::new();
        let ground = Ground::of(input)?;
        let hash = xxh3_128(format!("{} {claims:?}", ground.hash).as_bytes());
        RECENT.get_or_make(hash, || Ok(Level::new(ground, claims, hash)))
    }

    fn new(ground: Arc<Ground>, claims: &[Claim], hash: u128) -> Level {
        let storeys = deal(&ground, claims);
        let mut owners = vec![0; ground.patches.len()];
        for (floor, storey) in (0..).zip(&storeys) {
            storey.patches.iter().for_each(|&patch| owners[patch as usize] = floor);
        }
        let mut seams = Vec::new();
        let mut floors = Vec::new();
        let mut floors_of = vec![Vec::new(); ground.patches.len()];
        for (floor, storey) in (0..).zip(&storeys) {
            let joints = storey.patches.iter().flat_map(|&patch| &ground.borders[patch as usize].joints);
            let cuts = joints.filter(|it| owners[it.other as usize] != floor).map(|it| (it.other, it.edge));
            let cuts: Vec<_> = cuts.collect();
            for &(other, edge) in cuts.iter().filter(|it| owners[it.0 as usize] > floor) {
                seams.extend(pieces(edge).map(|edge| Seam { floors: [floor, owners[other as usize]], edge }));
            }
            let (members, parts) = storey.with_margins(&ground, &owners, &cuts);
            members.iter().for_each(|&patch| floors_of[patch as usize].push(floor));
            floors.push(storey.floor(&ground, &owners, &members, parts));
        }
        Level { floors, seams, solids: ground.solids.clone(), hash, ground, owners, floors_of }
    }
}

fn pieces(edge: Segment) -> impl Iterator<Item = Segment> {
    let length = edge.along().length();
    let count = if length < SHORTEST_SEAM { 0.0 } else { (length / Seam::LONGEST - 1e-6).ceil() };
    (0..count as u32)
        .map(f64::from)
        .map(move |at| edge.part(Span { start: at / count, end: (at + 1.0) / count }))
}

fn deal(ground: &Ground, claims: &[Claim]) -> Vec<Storey> {
    let mut storeys: Vec<_> =
        ground.flats.iter().map(|&height| Storey { height, is_main: true, ..Storey::default() }).collect();
    let mut all = Vec::new();
    for sheet in sheets(ground, claims) {
        let patches = || sheet.patches.iter().map(|&patch| &ground.patches[patch as usize]);
        let area: f64 = patches().map(Patch::area).sum();
        let height = patches().map(|patch| patch.area() * patch.centre().z).sum::<f64>() / area;
        let is_main = ground.islands[sheet.patches[0] as usize] == ground.main;
        all.push((area, Storey { patches: sheet.patches, extent: sheet.extent, height, is_main }));
    }
    all.sort_by(|a, b| b.1.is_main.cmp(&a.1.is_main).then(b.0.total_cmp(&a.0)));
    for (_, sheet) in all {
        let fits = |storey: &Storey| {
            storey.is_main == sheet.is_main
                && (storey.height - sheet.height).abs() <= ONE_STOREY
                && storey.extent.admits(&sheet.extent)
        };
        let flats = ground.flats.len();
        match sheet.extent.flat.or_else(|| Some(flats + storeys[flats..].iter().position(fits)?)) {
            Some(index) => {
                storeys[index].patches.extend(sheet.patches);
                storeys[index].extent.absorb(sheet.extent);
            }
            None => storeys.push(Storey { height: (sheet.height * 100.0).round() / 100.0 + 0.0, ..sheet }),
        }
    }
    storeys
}

/// A patch, or the part of it that lies in a box.
type Part = (u32, Option<Bounds>);

impl Storey {
    /// Its patches and those of its margins. `cuts` are its joints with other floors, each with the patch beyond.
    fn with_margins(
        &self,
        ground: &Ground,
        owners: &[u32],
        cuts: &[(u32, Segment)],
    ) -> (FxHashSet<u32>, Vec<Part>) {
        let mut members: FxHashSet<u32> = self.patches.iter().copied().collect();
        let mut parts: Vec<Part> = self.patches.iter().map(|&patch| (patch, None)).collect();
        // The nearest patches come first, as they are needed most.
        let mut margins = Vec::new();
        for &(first, edge) in cuts {
            let bounds = Bounds::of(&[edge.from, edge.to]).grown(Seam::MARGIN);
            let near = ground.flood(first, |joint| joint.gap(edge) <= Seam::MARGIN);
            margins.extend(near.into_iter().enumerate().map(|(rank, patch)| (rank, patch, bounds)));
        }
        margins.sort_by_key(|&(rank, patch, _)| (rank, patch));
        let own = self.patches.first().map(|&patch| owners[patch as usize]);
        for (_, patch, bounds) in margins.into_iter().filter(|it| Some(owners[it.1 as usize]) != own) {
            let is_level = ground.patches[patch as usize].flat.is_some();
            let is_free = !ground.overlaps[patch as usize].iter().any(|other| members.contains(other));
            // The patch of a level floor may be huge, so only the part by the seam is taken.
            if is_free && (members.insert(patch) || is_level) {
                parts.push((patch, is_level.then_some(bounds)));
            }
        }
        (members, parts)
    }

    fn floor(&self, ground: &Ground, owners: &[u32], members: &FxHashSet<u32>, parts: Vec<Part>) -> Floor {
        let mut walkable = Vec::new();
        let mut walls = Vec::new();
        let mut facets = Vec::new();
        for (index, bounds) in parts {
            let (patch, border) = (&ground.patches[index as usize], &ground.borders[index as usize]);
            let clipped = |ring: Vec<DVec2>| match bounds {
                Some(bounds) => patch::shared(&ring, &bounds.corners()),
                None => Some(ring),
            };
            let (inner, outer): (Vec<_>, Vec<_>) =
                border.joints.iter().partition(|it| members.contains(&it.other));
            let cracks =
                inner.into_iter().filter(|it: &&crate::joints::Joint| !it.is_tight || bounds.is_some());
            let rings =
                [patch.ring.clone()].into_iter().chain(cracks.map(|it| patch::strip(it.edge, CRACK, CRACK)));
            walkable.extend(rings.filter_map(clipped));
            let edges = border.walls.iter().copied().chain(outer.into_iter().map(|it| it.edge));
            walls.extend(edges.map(|edge| patch::strip(edge, WALL, 0.0)).filter_map(clipped));

            let part = bounds.and_then(|_| clipped(patch.ring.clone()));
            let surface =
                patch.surface.iter().copied().chain(part.iter().flat_map(|it| patch::fan(it, &patch.plane)));
            facets.extend(
                surface.filter_map(patch::facet).map(|it| Facet { owner: owners[index as usize], ..it }),
            );
        }
        Floor {
            height: self.height,
            polygons: difference(&walkable, &walls),
            relief: Arc::new(Relief::new(facets, self.extent.flat.is_some())),
            is_main: self.is_main,
        }
    }
}

pub fn difference(walkable: &[Vec<DVec2>], walls: &[Vec<DVec2>]) -> Vec<Shape> {
    let [walkable, walls] = [walkable, walls]
        .map(|rings| Vec::from_iter(rings.iter().map(|it| Vec::from_iter(it.iter().map(DVec2::to_array)))));
    let area =
        |ring: &Vec<[f64; 2]>| patch::area_of(&Vec::from_iter(ring.iter().copied().map(DVec2::from))).abs();
    let mut shapes = walkable.overlay(&walls, OverlayRule::Difference, FillRule::NonZero);
    shapes.retain(|shape| area(&shape[0]) >= CRUMB);
    for shape in &mut shapes {
        shape.retain(|ring| area(ring) >= CRUMB);
    }
    shapes
}

impl std::fmt::Debug for Level {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Level").field("hash", &self.hash).finish_non_exhaustive()
    }
}
