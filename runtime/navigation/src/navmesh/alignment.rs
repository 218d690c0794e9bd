//! Numbers the triangles of a changed navmesh like those of the one before the change, so that paths can be reused.
//!
//! Where four corners lie on a circle, as in any rectangle, two triangulations can differ although nothing has changed
//! nearby. There the earlier triangles are kept.

use std::hash::BuildHasher;

use glam::DVec2;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::triangle::{Portal, Triangle, next};

/// The bits of a point.
type Vertex = [u64; 2];

pub struct Aligned {
    /// A number that is no longer needed has a [void](Triangle::VOID).
    pub triangles: Vec<Triangle>,
    /// The numbers whose triangles have gone, are new, or both. They are in rising order.
    pub changed: Vec<u32>,
}

/// Finds a navmesh's sides by their ends.
pub struct Sides(FxHashMap<[Vertex; 2], Portal>);

impl Sides {
    pub fn of<'a>(triangles: impl Iterator<Item = (u32, &'a Triangle)>) -> Sides {
        let sides =
            triangles.flat_map(|(index, it)| (0..3).map(move |k| (ends(it, k), Portal::new(index, k))));
        Sides(sides.collect())
    }
}

/// `sides` must be those of `base`. Returns `None` if more than `most_changed` triangles differ.
pub fn align(base: &[Triangle], sides: &Sides, fresh: &[Triangle], most_changed: usize) -> Option<Aligned> {
    let mut is_gone = vec![true; base.len()];
    let mut is_new = vec![true; fresh.len()];
    for (triangle, is_new) in fresh.iter().zip(&mut is_new) {
        if let Some(portal) = sides.0.get(&ends(triangle, 0))
            && is_same(triangle, &base[portal.triangle() as usize], portal.side())
        {
            is_gone[portal.triangle() as usize] = false;
            *is_new = false;
        }
    }
    let (gone, new) = (regions(base, is_gone), regions(fresh, is_new));
    let mut changed = unmatched(&gone, &new);
    let new = unmatched(&new, &gone);
    changed.extend((base.len() as u32..).take(new.len().saturating_sub(changed.len())));
    if changed.len() > most_changed {
        return None;
    }

    let mut triangles = base.to_vec();
    triangles.resize(changed.last().map_or(0, |&last| last as usize + 1).max(base.len()), Triangle::VOID);
    let replacements =
        new.iter().map(|&index| fresh[index as usize]).chain(std::iter::repeat(Triangle::VOID));
    for (&index, triangle) in changed.iter().zip(replacements) {
        triangles[index as usize] = triangle;
    }
    connect(&mut triangles, &changed[..new.len()], sides)?;
    copy_corners(&mut triangles, fresh);
    Some(Aligned { triangles, changed })
}

fn vertex(point: DVec2) -> Vertex {
    point.to_array().map(f64::to_bits)
}

fn ends(triangle: &Triangle, side: usize) -> [Vertex; 2] {
    [vertex(triangle.corners[side]), vertex(triangle.corners[next(side)])]
}

/// Side 0 of `triangle` is side `turn` of `other`.
fn is_same(triangle: &Triangle, other: &Triangle, turn: usize) -> bool {
    (0..3).all(|k| {
        let own = (k + turn) % 3;
        triangle.corners[k] == other.corners[own] && triangle.widths[k] == other.widths[own]
    })
}

/// Neighbouring triangles, with a hash of their common outline.
struct Region {
    outline: u128,
    triangles: Vec<u32>,
}

fn regions(triangles: &[Triangle], mut is_left: Vec<bool>) -> Vec<Region> {
    let hash = |ends: [Vertex; 2], is_wall: bool| {
        let word = u128::from(FxBuildHasher.hash_one((ends, is_wall)));
        let mixed = word.wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645);
        (mixed ^ mixed >> 67).wrapping_mul(0xda94_2042_e4dd_58b5_9e37_79b9_7f4a_7c15)
    };
    let mut regions = Vec::new();
    for first in 0..triangles.len() {
        if !std::mem::take(&mut is_left[first]) {
            continue;
        }
        let mut region = Region { outline: 0, triangles: vec![first as u32] };
        let mut visited = 0;
        while let Some(&index) = region.triangles.get(visited) {
            visited += 1;
            let triangle = &triangles[index as usize];
            for (side, across) in triangle.across.into_iter().enumerate() {
                let [from, to] = ends(triangle, side);
                let is_wall = across == Portal::NONE;
                // A portal within the region is counted from both sides, and cancels out.
                let back = if is_wall { 0 } else { hash([to, from], false) };
                region.outline = region.outline.wrapping_add(hash([from, to], is_wall)).wrapping_sub(back);
                if !is_wall && std::mem::take(&mut is_left[across.triangle() as usize]) {
                    region.triangles.push(across.triangle());
                }
            }
        }
        regions.push(region);
    }
    regions
}

/// The triangles of the regions that have an outline which none of the `others` has, in rising order.
fn unmatched(regions: &[Region], others: &[Region]) -> Vec<u32> {
    let outlines: FxHashSet<u128> = others.iter().map(|region| region.outline).collect();
    let own = regions.iter().filter(|region| !outlines.contains(&region.outline));
    let mut triangles: Vec<u32> = own.flat_map(|region| &region.triangles).copied().collect();
    triangles.sort_unstable();
    triangles
}

/// Joins the new triangles to each other and to those that are kept.
fn connect(triangles: &mut [Triangle], new: &[u32], kept: &Sides) -> Option<()> {
    let own = Sides::of(new.iter().map(|&index| (index, &triangles[index as usize])));
    for &index in new {
        for side in 0..3 {
            if triangles[index as usize].across[side] != Portal::NONE {
                let [from, to] = ends(&triangles[index as usize], side);
                let across = *own.0.get(&[to, from]).or_else(|| kept.0.get(&[to, from]))?;
                triangles[index as usize].across[side] = across;
                triangles[across.triangle() as usize].across[across.side()] = Portal::new(index, side);
            }
        }
    }
    Some(())
}

/// A corner of a triangle that is kept may border on a passage that has changed.
fn copy_corners(triangles: &mut [Triangle], fresh: &[Triangle]) {
    let mut corners = FxHashMap::with_capacity_and_hasher(fresh.len(), FxBuildHasher);
    for triangle in fresh {
        for k in 0..3 {
            corners
                .insert(vertex(triangle.corners[k]), (triangle.bottleneck_widths[k], triangle.is_alone[k]));
        }
    }
    for triangle in triangles.iter_mut().filter(|triangle| !triangle.is_void()) {
        for k in 0..3 {
            if let Some(&corner) = corners.get(&vertex(triangle.corners[k])) {
                (triangle.bottleneck_widths[k], triangle.is_alone[k]) = corner;
            }
        }
    }
}
