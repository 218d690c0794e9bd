//! Finds the ground in a mesh with Recast, tile by tile.
//!
//! Recast turns the triangles into columns of voxels, keeps the tops that a person can stand on, and traces their
//! outlines. Its later stages are left out: the port makes no holes in polygons, and its heights are those of voxels.

use std::collections::BTreeMap;

use crowdc_geometry::{Bounds, edges, ring_contains};
use glam::{DVec2, DVec3};
use rerecast::{Aabb3d, AreaType, BuildContoursFlags, Contour, HeightfieldBuilder, RegionVertexId};

use crate::ground::Walker;
use crate::mesh::Triangle;
use crate::patch::{self, Patch};
use crowdc_models::FileError;

/// The sides of a column that are tried, in metres, until the mesh has few enough tiles.
const CELLS: [f64; 3] = [0.1, 0.2, 0.4];
const CELL_HEIGHT: f64 = 0.05;
/// In columns: the side of a tile, and how far its neighbours are looked into.
const TILE: u16 = 20;
const BORDER: u16 = 3;
const MOST_TILES: usize = 40_000;
/// The most triangles of all tiles together.
const MOST_WORK: usize = 20_000_000;
/// The greatest height of a tile, in metres.
const TALLEST: f64 = 3000.0;
/// How far an outline may stray from the columns, in columns. With 1 or more, a thin fence would vanish.
const STRAYING: f32 = 0.9;
/// A patch's plane lies within this many metres of the true surface.
pub const ROUGHNESS: f64 = 0.9;

pub fn patches(triangles: &[Triangle], walker: Walker) -> Result<Vec<Patch>, FileError> {
    let Some((cell, tiles)) = CELLS.into_iter().find_map(|cell| Some((cell, tiles_of(triangles, cell)?)))
    else {
        let bounds =
            triangles.iter().flatten().fold(Bounds::EMPTY, |all, corner| all.with(corner.truncate()));
        let (size, area) = (
            bounds.size(),
            MOST_TILES as f64 * DVec2::splat(f64::from(TILE) * CELLS[2]).element_product() / 1e6,
        );
        return Err(FileError::new(
            "too-large",
            format!("is {:.0} by {:.0} m, and a mesh may cover about {area:.1} km²", size.x, size.y),
            "if it is in centimetres, add `UNITS CM`; leave out the sky and far scenery",
        ));
    };
    let mut patches = Vec::new();
    for (at, members) in tiles {
        let bounds = patch::square(at, f64::from(TILE) * cell);
        let triangles: Vec<_> = members.into_iter().map(|index| triangles[index as usize]).collect();
        let tile = Tile { bounds, cell, walker, triangles: &triangles };
        let ground = tile.ground().map_err(|cause| {
            let message =
                format!("cannot be made into ground near ({:.0} {:.0}): {cause}", bounds.min.x, bounds.min.y);
            FileError::new("bad-plan", message, "look for stray vertices and stacked copies there")
        })?;
        patches.extend(ground.into_iter().map(|patch| tile.with_surface(patch)));
    }
    Ok(patches)
}

/// The triangles that each tile must look at. Gives `None` if there are too many.
fn tiles_of(triangles: &[Triangle], cell: f64) -> Option<BTreeMap<[i64; 2], Vec<u32>>> {
    let mut tiles = BTreeMap::<_, Vec<u32>>::new();
    let mut work = 0;
    for (index, triangle) in (0..).zip(triangles) {
        let ring = triangle.map(DVec3::truncate);
        for at in patch::squares(&ring, f64::from(TILE) * cell, f64::from(BORDER) * cell) {
            tiles.entry(at).or_default().push(index);
            work += 1;
            if tiles.len() > MOST_TILES || work > MOST_WORK {
                return None;
            }
        }
    }
    Some(tiles)
}

struct Tile<'a> {
    bounds: Bounds,
    cell: f64,
    walker: Walker,
    triangles: &'a [Triangle],
}

impl Tile<'_> {
    fn ground(&self) -> Result<Vec<Patch>, Box<dyn std::error::Error>> {
        let heights = self.triangles.iter().flatten().map(|corner| corner.z);
        // All tiles have their voxels at the same heights, and a level floor is not at the edge of one.
        let bottom = ((heights.clone().fold(f64::MAX, f64::min) / CELL_HEIGHT).floor() - 1.1) * CELL_HEIGHT;
        let height = heights.fold(f64::MIN, f64::max) - bottom + 1.0;
        if height > TALLEST {
            return Err(format!("it is {height:.0} m tall there, and the limit is {TALLEST} m").into());
        }
        let outer = self.bounds.grown(f64::from(BORDER) * self.cell);
        let side = outer.size().x as f32;
        let aabb = Aabb3d { min: [0.0; 3].into(), max: [side, height as f32, side].into() };
        let mut field =
            HeightfieldBuilder { aabb, cell_size: self.cell as f32, cell_height: CELL_HEIGHT as f32 }
                .build()?;

        let Walker { slope, climb, headroom } = self.walker;
        let (sin, cos) = libm::sincos(slope.to_radians());
        // Recast takes a slope that rises by more than a step over two columns for a ledge.
        let climb = (climb.max(2.0 * self.cell * sin / cos) / CELL_HEIGHT + 1e-6) as u16;
        let headroom = ((headroom / CELL_HEIGHT).ceil() as u16).saturating_sub(1);
        let origin = outer.min.extend(bottom);
        for &triangle @ [a, b, c] in self.triangles {
            let is_gentle = (b - a).cross(c - a).normalize().z.abs() >= cos - 1e-6;
            let area = if is_gentle { AreaType::DEFAULT_WALKABLE } else { AreaType::NOT_WALKABLE };
            let corners =
                triangle.map(|corner| (corner - origin).as_vec3()).map(|it| [it.x, it.z, it.y].into());
            field.rasterize_triangle(corners, area, climb)?;
        }
        field.filter_low_hanging_walkable_obstacles(climb);
        field.filter_ledge_spans(headroom, climb);
        field.filter_walkable_low_height_spans(headroom);
        let mut field = field.into_compact(headroom, climb)?;
        field.build_distance_field();
        field.build_regions(BORDER, 0, TILE * TILE)?;
        let mut contours = field.build_contours(STRAYING, 0, BuildContoursFlags::empty()).contours;
        contours.sort_by_key(|contour| contour.region.bits());
        let regions = contours.chunk_by(|a, b| a.region == b.region);
        Ok(regions.flat_map(|region| self.patches_of(region, bottom)).collect())
    }

    fn patches_of(&self, region: &[Contour], bottom: f64) -> Vec<Patch> {
        let first = (self.bounds.min / self.cell).round();
        let ring = |contour: &Contour| -> Vec<DVec3> {
            let corners = contour.vertices.iter().rev().map(|(at, _)| at.to_array().map(f64::from));
            corners
                .map(|[x, up, y]| ((first + DVec2::new(x, y)) * self.cell).extend(bottom + up * CELL_HEIGHT))
                .collect()
        };
        let flat = |ring: &[DVec3]| Vec::from_iter(ring.iter().map(|corner| corner.truncate()));
        let (outlines, holes): (Vec<_>, Vec<_>) =
            region.iter().map(ring).partition(|it| patch::area_of(&flat(it)) > 0.0);
        let cut = |outline: &Vec<DVec3>| {
            let is_within = |hole: &&Vec<DVec3>| ring_contains(&flat(outline), hole[0].truncate());
            patch::triangulate(outline, &Vec::from_iter(holes.iter().filter(is_within).cloned()))
        };
        // The two sides of a thin, slanting wall may come out as one line.
        let mut walls = Vec::new();
        for contour in region {
            let mut corners = flat(&ring(contour));
            corners.reverse();
            let is_wall =
                contour.vertices.iter().map(|(_, beyond)| beyond & RegionVertexId::REGION_MASK.bits() == 0);
            walls.extend(edges(&corners).zip(is_wall).filter_map(|(edge, is_wall)| is_wall.then_some(edge)));
        }
        let patches = outlines.iter().flat_map(cut).filter_map(Patch::new);
        patches.map(|patch| Patch { walls: walls.clone(), ..patch }).collect()
    }

    /// Gives a patch the parts of the mesh that people stand on there.
    fn with_surface(&self, mut patch: Patch) -> Patch {
        let [mut covered, mut fronts] = [0.0; 2];
        for &triangle @ [a, b, c] in self.triangles {
            let is_wall = (b - a).cross(c - a).normalize().z.abs() < 0.1;
            let Some(facet) = patch::facet(triangle).filter(|_| !is_wall) else { continue };
            let Some(ring) = patch::shared(&patch.ring, &facet.ring()) else { continue };
            let centre = ring.iter().sum::<DVec2>() / ring.len() as f64;
            if (facet.height(centre) - patch.plane.height(centre)).abs() <= ROUGHNESS {
                covered += patch::area_of(&ring);
                fronts += if facet.corners == triangle { patch::area_of(&ring) } else { 0.0 };
                patch.surface.extend(patch::fan(&ring, &facet));
            }
        }
        patch.is_back = fronts < patch.area() / 2.0;
        if covered < patch.area() / 2.0 {
            patch.surface = vec![patch.plane.corners];
        }
        patch
    }
}
