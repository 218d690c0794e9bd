//! Gathers patches into *sheets*, none of which lies over itself.
//!
//! Joints are closed one by one, as in Kruskal's algorithm, unless that would make an overlap. Those in the open are
//! closed first, so the seams are left where the ground is narrowest.

use crowdc_geometry::{Bounds, BoxTree, Segment, edges, ring_contains};
use glam::{DVec2, DVec3};
use rustc_hash::FxHashSet;

use crate::ground::Ground;

/// A sheet leaves room for a margin of so many metres.
const LEAST_MARGIN: f64 = 0.8;
/// Seams keep so many metres from a claim, if they can.
const BERTH: f64 = 1.5;
/// A wall that is further above or below a joint does not narrow it.
const HEAD_HEIGHT: f64 = 1.5;

/// Ground that should lie on one floor, such as a place.
#[derive(Clone, Debug)]
pub struct Claim {
    /// One point, or an outline.
    pub ring: Vec<DVec2>,
    /// A point of that ground, with its height.
    pub at: DVec3,
}

impl Claim {
    pub fn is_near(&self, edge: Segment, range: f64) -> bool {
        is_near(&self.ring, edge, range)
    }

    /// Whether it has ground on both sides of an edge.
    pub fn is_cut_by(&self, edge: Segment) -> bool {
        let aside = 0.05 * edge.left_normal();
        let is_within =
            |point: DVec2| [point + aside, point - aside].iter().all(|&it| ring_contains(&self.ring, it));
        [0.1, 0.3, 0.5, 0.7, 0.9].into_iter().any(|share| is_within(edge.at(share)))
    }
}

pub fn is_near(ring: &[DVec2], edge: Segment, range: f64) -> bool {
    edges(ring).any(|own| own.gap(edge) <= range || own.crosses(edge)) || ring_contains(ring, edge.from)
}

/// What decides whether two sets of patches can be one floor.
#[derive(Default)]
pub struct Extent {
    /// Its patches and those of its margin, as far as they overlap any.
    covered: FxHashSet<u32>,
    /// The patches above and below those.
    shadowed: FxHashSet<u32>,
    pub flat: Option<usize>,
}

impl Extent {
    pub fn admits(&self, other: &Extent) -> bool {
        let [small, large] =
            if self.covered.len() < other.covered.len() { [self, other] } else { [other, self] };
        self.flat.zip(other.flat).is_none_or(|(a, b)| a == b) && small.covered.is_disjoint(&large.shadowed)
    }

    pub fn absorb(&mut self, mut other: Extent) {
        if self.shadowed.len() < other.shadowed.len() {
            std::mem::swap(self, &mut other);
        }
        self.covered.extend(other.covered);
        self.shadowed.extend(other.shadowed);
        self.flat = self.flat.or(other.flat);
    }
}

pub struct Sheet {
    pub patches: Vec<u32>,
    pub extent: Extent,
}

/// A union-find forest over the patches.
struct Merger<'g> {
    ground: &'g Ground,
    parents: Vec<u32>,
    /// Only those of the roots count.
    extents: Vec<Extent>,
}

pub fn sheets(ground: &Ground, claims: &[Claim]) -> Vec<Sheet> {
    let count = ground.patches.len() as u32;
    let extents = (0..count).map(|patch| extent_of(ground, patch)).collect();
    let mut merger = Merger { ground, parents: (0..count).collect(), extents };
    let joints = merger.joints_in_order();
    for flat in 0..ground.flats.len() {
        let members: Vec<_> =
            ground.kept().filter(|&it| ground.patches[it as usize].flat == Some(flat)).collect();
        members.iter().for_each(|&member| merger.join(members[0], member));
    }
    let mut claims: Vec<_> = claims.iter().collect();
    claims
        .sort_by(|a, b| Bounds::of(&a.ring).size().length().total_cmp(&Bounds::of(&b.ring).size().length()));
    for berth in [0.0, BERTH] {
        claims.iter().for_each(|claim| merger.honour(claim, berth));
    }
    for [one, other] in joints {
        merger.join_if_flat(one, other);
    }

    let mut members = vec![Vec::new(); count as usize];
    for patch in ground.kept() {
        members[merger.root(patch) as usize].push(patch);
    }
    let sheets = members.into_iter().zip(merger.extents).map(|(patches, extent)| Sheet { patches, extent });
    sheets.filter(|sheet| !sheet.patches.is_empty()).collect()
}

fn extent_of(ground: &Ground, patch: u32) -> Extent {
    let own = &ground.patches[patch as usize];
    let mut near = ground.flood(patch, |edge| is_near(&own.ring, edge, LEAST_MARGIN));
    near.retain(|&it| !ground.overlaps[it as usize].is_empty());
    let shadowed = near.iter().flat_map(|&it| &ground.overlaps[it as usize]).copied().collect();
    Extent { covered: near.into_iter().collect(), shadowed, flat: own.flat }
}

impl Merger<'_> {
    fn root(&mut self, mut patch: u32) -> u32 {
        while self.parents[patch as usize] != patch {
            let parent = self.parents[patch as usize];
            self.parents[patch as usize] = self.parents[parent as usize];
            patch = parent;
        }
        patch
    }

    fn join(&mut self, one: u32, other: u32) {
        let [one, other] = [one, other].map(|patch| self.root(patch) as usize);
        if one != other {
            self.parents[other] = one as u32;
            let absorbed = std::mem::take(&mut self.extents[other]);
            self.extents[one].absorb(absorbed);
        }
    }

    fn join_if_flat(&mut self, one: u32, other: u32) {
        let [one, other] = [one, other].map(|patch| self.root(patch));
        if one != other && self.extents[one as usize].admits(&self.extents[other as usize]) {
            self.join(one, other);
        }
    }

    /// Where a claim has ground over ground, that which is nearest to its height is joined first.
    fn honour(&mut self, claim: &Claim, berth: f64) {
        let ground = self.ground;
        let point = claim.at.truncate();
        let mut near = Vec::new();
        ground.tree.search(point, BERTH, |index| {
            let patch = &ground.patches[index as usize];
            let gap =
                edges(&patch.ring).map(|edge| -edge.left_normal().dot(point - edge.from)).fold(0.0, f64::max);
            near.push((gap + (patch.plane.height(point) - claim.at.z).abs() / 2.0, index));
            BERTH
        });
        let Some(&(_, first)) = near.iter().min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))) else {
            return;
        };
        let mut joints = Vec::new();
        for patch in ground.flood(first, |edge| claim.is_near(edge, berth)) {
            let gap = |patch: u32| (ground.patches[patch as usize].centre().z - claim.at.z).abs();
            let near =
                ground.borders[patch as usize].joints.iter().filter(|it| claim.is_near(it.edge, berth));
            joints.extend(near.map(|joint| (gap(patch).max(gap(joint.other)), patch, joint.other)));
        }
        joints.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, one, other) in joints {
            self.join_if_flat(one, other);
        }
    }

    /// The joints among ground that lies over its own island come first, so that each storey is whole before any grows.
    fn joints_in_order(&self) -> Vec<[u32; 2]> {
        let Ground { patches, borders, islands, .. } = self.ground;
        let is_stacked = |patch: u32| {
            self.extents[patch as usize]
                .shadowed
                .iter()
                .any(|&it| islands[it as usize] == islands[patch as usize])
        };
        let is_stacked: Vec<_> = (0..patches.len() as u32).map(is_stacked).collect();
        let kept =
            self.ground.kept().map(|patch| (patch, &patches[patch as usize], &borders[patch as usize]));
        let walls =
            kept.flat_map(|(_, patch, border)| border.walls.iter().map(move |&wall| (wall, &patch.plane)));
        let walls: Vec<_> = if is_stacked.contains(&true) { walls.collect() } else { Vec::new() };
        let tree =
            BoxTree::new((0..).zip(&walls).map(|(at, (wall, _))| (at, Bounds::of(&[wall.from, wall.to]))));

        let mut joints = Vec::new();
        for patch in self.ground.kept() {
            for joint in &borders[patch as usize].joints {
                let middle = joint.edge.at(0.5);
                let height = patches[patch as usize].plane.height(middle);
                let clearance = tree.least(middle, 0.0, |index| {
                    let (wall, plane) = walls[index as usize];
                    let closest = wall.closest(middle);
                    let distance = closest.distance(middle);
                    let is_beside = (plane.height(closest) - height).abs() < HEAD_HEIGHT + distance / 2.0;
                    if is_beside { distance } else { f64::INFINITY }
                });
                let pair = [patch, joint.other];
                joints.push((pair.iter().all(|&it| is_stacked[it as usize]), clearance, pair));
            }
        }
        joints.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
        joints.into_iter().map(|(.., pair)| pair).collect()
    }
}
