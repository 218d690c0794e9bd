//! All of a scene's ground, as patches that know their neighbours.

use std::collections::BTreeMap;
use std::sync::Arc;

use crowdc_geometry::{Bounds, BoxTree, Segment, Solids};
use glam::{DVec2, DVec3};
use xxhash_rust::xxh3::Xxh3;

use crate::joints::{self, Border};
use crate::mesh::Triangle;
use crate::patch::{self, Patch};
use crate::recent::Recent;
use crate::{exact, overlaps};
use crowdc_models::FileError;

/// Ground of a mesh that has fewer square metres, and is joined to no other, is the top of some furniture.
const LEAST_ISLAND: f64 = 4.0;

/// What can be walked on. The slope is in degrees, and the others are in metres.
#[derive(Copy, Clone, Debug, PartialEq)]
pub struct Walker {
    pub slope: f64,
    pub climb: f64,
    pub headroom: f64,
}

impl Default for Walker {
    fn default() -> Walker {
        Walker { slope: 45.0, climb: 0.4, headroom: 1.8 }
    }
}

pub struct Flat {
    pub height: f64,
    /// Each is an outline, and then its holes.
    pub polygons: Vec<Vec<Vec<DVec2>>>,
}

/// An outline whose corners are x, y and height.
pub type Ramp = Vec<DVec3>;

#[derive(Default)]
pub struct Input {
    /// If there are any, the ground is what can be walked on of these and of all the rest.
    pub meshes: Vec<Triangle>,
    pub walker: Walker,
    pub navmeshes: Vec<Triangle>,
    pub ramps: Vec<Ramp>,
    pub flats: Vec<Flat>,
}

pub struct Ground {
    pub hash: u128,
    pub patches: Vec<Patch>,
    /// These are by patch.
    pub borders: Vec<Border>,
    pub overlaps: Vec<Vec<u32>>,
    /// Patches that joints lead between are one *island*. It is `None` for an island that is left out.
    pub islands: Vec<Option<u32>>,
    /// The patches that are kept.
    pub tree: BoxTree,
    /// The island that the level is about, as far as its shape can tell.
    pub main: Option<u32>,
    /// The heights of the level floors that are kept as such.
    pub flats: Vec<f64>,
    pub solids: Option<Arc<Solids>>,
}

impl Ground {
    /// An edit compiles the scene again, so the ground of a program that still lives is reused.
    pub fn of(input: &Input) -> Result<Arc<Ground>, FileError> {
        static RECENT: Recent<Ground> = Recent::new();
        let hash = input.hash();
        RECENT.get_or_make(hash, || Ground::new(input, hash))
    }

    fn new(input: &Input, hash: u128) -> Result<Ground, FileError> {
        let mut slopes = input.navmeshes.clone();
        slopes.extend(
            input
                .ramps
                .iter()
                .flat_map(|ramp| patch::triangulate(ramp, &[]))
                .filter_map(patch::facet)
                .map(|it| it.corners),
        );
        let (patches, step, flats, solids) = if input.meshes.is_empty() {
            let heights = input.flats.iter().map(|flat| flat.height).collect();
            (exact::patches(&slopes, &input.flats), Walker::default().climb, heights, None)
        } else {
            let cutters: Vec<_> = slopes.iter().filter_map(|&it| Patch::new(it)).collect();
            slopes.extend(input.flats.iter().flat_map(|flat| exact::triangles_of(flat, &cutters)));
            slopes.extend(&input.meshes);
            let (patches, step) = find(&slopes, input.walker)?;
            (patches, step, Vec::new(), Some(Arc::new(Solids::new(slopes))))
        };
        let borders = joints::borders(&patches, step);
        let mut ground = Ground {
            hash,
            overlaps: Vec::new(),
            islands: Vec::new(),
            tree: BoxTree::default(),
            main: None,
            patches,
            borders,
            flats,
            solids,
        };
        ground.find_islands(if ground.solids.is_some() { LEAST_ISLAND } else { 0.0 });
        ground.tree = BoxTree::new(ground.kept().map(|it| (it, ground.patches[it as usize].bounds())));
        ground.overlaps = overlaps::overlaps(&ground);
        ground.main = ground.main_island();
        Ok(ground)
    }

    /// It is the largest, but a roof counts for half, and the back of a face for less.
    fn main_island(&self) -> Option<u32> {
        let mut weights = BTreeMap::<u32, f64>::new();
        for index in self.kept().map(|index| index as usize) {
            let patch = &self.patches[index];
            let is_below = |&other: &u32| {
                let lower = &self.patches[other as usize];
                self.islands[other as usize] != self.islands[index]
                    && !lower.is_back
                    && lower.centre().z < patch.centre().z
            };
            let share = match () {
                _ if patch.is_back => 0.3,
                _ if self.overlaps[index].iter().any(is_below) => 0.5,
                _ => 1.0,
            };
            *weights.entry(self.islands[index]?).or_default() += share * patch.area();
        }
        weights.into_iter().min_by(|a, b| b.1.total_cmp(&a.1)).map(|(island, _)| island)
    }

    fn find_islands(&mut self, least_area: f64) {
        let mut is_seen = vec![false; self.patches.len()];
        let mut islands = Vec::new();
        for first in 0..self.patches.len() as u32 {
            if !is_seen[first as usize] {
                let members = self.flood(first, |_| true);
                members.iter().for_each(|&member| is_seen[member as usize] = true);
                islands
                    .push((members.iter().map(|&it| self.patches[it as usize].area()).sum::<f64>(), members));
            }
        }
        self.islands = vec![None; self.patches.len()];
        for (number, (_, members)) in (0..).zip(islands).filter(|(_, it)| it.0 >= least_area) {
            members.into_iter().for_each(|member| self.islands[member as usize] = Some(number));
        }
    }

    /// A patch, and all that can be reached from it over the joints that pass a test. The nearest come first.
    pub fn flood(&self, first: u32, crosses: impl Fn(Segment) -> bool) -> Vec<u32> {
        let mut found = vec![first];
        let mut seen = rustc_hash::FxHashSet::from_iter([first]);
        let mut next = 0;
        while let Some(&patch) = found.get(next) {
            let joints = self.borders[patch as usize].joints.iter();
            found.extend(joints.filter(|it| crosses(it.edge) && seen.insert(it.other)).map(|it| it.other));
            next += 1;
        }
        found
    }

    /// The kept patches whose boxes touch this one.
    pub fn patches_by(&self, bounds: Bounds) -> Vec<u32> {
        let range = bounds.size().length() / 2.0;
        let mut found = Vec::new();
        self.tree.search(bounds.centre(), range, |patch| {
            found.extend(self.patches[patch as usize].bounds().touches(bounds).then_some(patch));
            range
        });
        found
    }

    /// The patches of the islands that are kept.
    pub fn kept(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.islands).filter_map(|(patch, island)| island.map(|_| patch))
    }
}

/// The patches of a mesh, and how far the heights of two that meet may seem to differ.
#[cfg(feature = "meshes")]
fn find(triangles: &[Triangle], walker: Walker) -> Result<(Vec<Patch>, f64), FileError> {
    Ok((crate::finding::patches(triangles, walker)?, crate::finding::ROUGHNESS))
}

#[cfg(not(feature = "meshes"))]
fn find(_: &[Triangle], _: Walker) -> Result<(Vec<Patch>, f64), FileError> {
    Err(FileError::needs_feature("bad-plan", "must be searched for its ground"))
}

impl Input {
    fn hash(&self) -> u128 {
        let mut hasher = Xxh3::new();
        let mut add = |numbers: &mut dyn Iterator<Item = f64>| {
            numbers.chain([f64::INFINITY]).for_each(|number| hasher.update(&number.to_le_bytes()));
        };
        let Walker { slope, climb, headroom } = self.walker;
        add(&mut [slope, climb, headroom, self.ramps.len() as f64].into_iter());
        let lists = [self.meshes.as_flattened(), self.navmeshes.as_flattened()];
        for corners in lists.into_iter().chain(self.ramps.iter().map(Vec::as_slice)) {
            add(&mut corners.iter().flat_map(DVec3::to_array));
        }
        for flat in &self.flats {
            add(&mut [flat.height].into_iter().chain(flat.polygons.iter().map(|it| it.len() as f64)));
            for ring in flat.polygons.iter().flatten() {
                add(&mut ring.iter().flat_map(DVec2::to_array));
            }
        }
        hasher.digest128()
    }
}
