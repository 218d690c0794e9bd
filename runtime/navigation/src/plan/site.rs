//! A site: the shape of a place or of a link's end, cleaned and measured.

use std::f64::consts::TAU;
use std::sync::OnceLock;

use crowdc_geometry::{Bounds, Segment, confine, edges, ring_contains, triangle_area};
use glam::DVec2;

use crate::error::{PlanError, check_floor, check_points};
use crate::layout::{Layout, Part, Place, PlaceId, PlaceSetId};
use crate::navmesh::outline::Outline;
use crate::navmesh::triangulate::triangulate;

/// A place with no region is avoided this far from its position, in metres.
const AVOIDED_RADIUS: f64 = 3.0;
/// A region is thin where it is less deep than this, in metres.
const THIN: f64 = 0.35;
const DISC_CORNERS: u32 = 24;

pub struct Site {
    pub floor: u16,
    /// The given position, else a central point of the region.
    pub position: DVec2,
    /// Of unit length.
    pub orientation: Option<DVec2>,
    pub bounds: Bounds,
    /// The region's edges, with the region on their left. A region that encloses nothing counts as no region.
    pub border: Vec<Segment>,
    pub triangles: Vec<[DVec2; 3]>,
    /// Whether one stride can take a walker right across some part of the region.
    pub is_thin: bool,
    /// Whether a traveller that cannot stand in the region has arrived when it touches the region.
    pub may_be_touched: bool,
    /// If its region has several parts, the set of those. This site is the first.
    pub parts: Option<PlaceSetId>,
    /// If it is a further part, the place that it belongs to.
    pub whole: Option<PlaceId>,
    /// The share of its ground that no other part has.
    pub own_share: f64,
    ring: Vec<DVec2>,
    disc: OnceLock<Option<Box<Site>>>,
}

impl Site {
    pub fn new(place: &Place, floors: usize) -> Result<Site, PlanError> {
        let ring = place.region.clone().unwrap_or_default();
        check_points(ring.iter().chain(&place.position))?;
        check_floor("a place lies", place.floor, floors)?;
        if ring.is_empty() && place.position.is_none() {
            return Err(PlanError::new("a place has neither a position nor a region"));
        }
        let rings = if ring.is_empty() { Vec::new() } else { Outline::inside(&ring).rings };
        let triangles: Vec<_> = triangulate(&rings)?.into_iter().map(|triangle| triangle.corners).collect();
        let border: Vec<_> = rings.iter().flat_map(|ring| edges(ring)).collect();
        let is_shallow = |edge: &Segment| !ring_contains(&ring, edge.at(0.5) + edge.left_normal() * THIN);
        Ok(Site {
            floor: place.floor as u16,
            is_thin: border.iter().any(is_shallow),
            may_be_touched: true,
            position: place.position.unwrap_or_else(|| central_point(&ring, &triangles)),
            orientation: place.orientation.and_then(DVec2::try_normalize),
            bounds: Bounds::of(&ring),
            border,
            triangles,
            parts: None,
            whole: None,
            own_share: 1.0,
            ring,
            disc: OnceLock::new(),
        })
    }

    /// Nobody stops at the end of a link, so paths must lead right into it.
    pub fn as_end_of_link(self) -> Site {
        Site { is_thin: false, may_be_touched: false, ..self }
    }

    #[inline]
    pub fn has_region(&self) -> bool {
        !self.triangles.is_empty()
    }

    /// The area that those who avoid the place keep out of. It is the region, or else a polygon round a disc about
    /// the position.
    pub fn avoided_area(&self) -> Option<&Site> {
        if self.has_region() {
            return Some(self);
        }
        let build = || {
            let turn = TAU / f64::from(DISC_CORNERS);
            let reach = AVOIDED_RADIUS / libm::cos(turn / 2.0);
            let corner =
                |angle| confine(self.position + DVec2::new(libm::cos(angle), libm::sin(angle)) * reach);
            let region = Some((0..DISC_CORNERS).map(|k| corner(turn * f64::from(k))).collect());
            let disc = Site::new(&Place { region, ..Place::default() }, 1).ok()?;
            Some(Box::new(Site { floor: self.floor, ..disc }))
        };
        self.disc.get_or_init(build).as_deref()
    }

    pub fn ring(&self) -> &[DVec2] {
        &self.ring
    }

    #[inline]
    pub fn region_contains(&self, point: DVec2) -> bool {
        self.bounds.contains(point) && ring_contains(&self.ring, point)
    }

    /// The direction into the region from the part of its border that is nearest.
    pub fn inward(&self, point: DVec2) -> DVec2 {
        self.nearest_edge(point).map_or(DVec2::ZERO, Segment::left_normal)
    }

    pub fn nearest_edge(&self, point: DVec2) -> Option<Segment> {
        self.border
            .iter()
            .copied()
            .min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
    }

    /// A lower bound on the distance to the region, from a point outside it.
    pub fn distance_bound(&self, point: DVec2) -> f64 {
        let to_bounds = self.bounds.distance(point);
        if to_bounds > 1.0 {
            return to_bounds;
        }
        edges(&self.ring).map(|edge| edge.distance_squared(point)).fold(f64::INFINITY, f64::min).sqrt()
    }
}

/// The sites of a layout's places, and then those of their further parts. Also the sets of places, each in rising order: the
/// layout's with all their parts, and then one for each place that has several.
pub fn sites_of(layout: &Layout, floors: usize) -> Result<(Vec<Site>, Vec<Vec<PlaceId>>), PlanError> {
    let mut sites: Vec<Site> =
        layout.places.iter().map(|it| Site::new(it, floors)).collect::<Result<_, _>>()?;
    let mut sets = layout.place_sets.clone();
    for (whole, parts) in &layout.parts {
        let place = &layout.places[whole.0 as usize];
        let site_of = |Part { area, own_share }: &Part, position| {
            let part = Place { floor: area.floor, position, region: Some(area.outline.clone()), ..*place };
            Ok::<_, PlanError>(Site { own_share: *own_share, ..Site::new(&part, floors)? })
        };
        let mut first = site_of(&parts[0], place.position)?;
        let mut set = vec![*whole];
        for part in &parts[1..] {
            let site = Site { whole: Some(*whole), may_be_touched: false, ..site_of(part, None)? };
            if site.has_region() {
                set.push(PlaceId(sites.len() as u32));
                sites.push(site);
            }
        }
        if set.len() > 1 {
            first.parts = Some(PlaceSetId(sets.len() as u32));
            sets.push(set);
        }
        sites[whole.0 as usize] = first;
    }
    let (given, own) = sets.split_at_mut(layout.place_sets.len());
    for set in given {
        let parts = set.iter().filter_map(|place| sites[place.0 as usize].parts);
        let parts = parts.flat_map(|parts| &own[parts.0 as usize - layout.place_sets.len()][1..]);
        set.extend(Vec::from_iter(parts.copied()));
        set.sort_by_key(|place| place.0);
    }
    Ok((sites, sets))
}

/// The centroid if the region holds it, else the middle of its largest triangle.
fn central_point(ring: &[DVec2], triangles: &[[DVec2; 3]]) -> DVec2 {
    let origin = Bounds::of(ring).centre();
    let middle = |corners: &[DVec2; 3]| corners.iter().map(|&corner| corner - origin).sum::<DVec2>() / 3.0;
    let Some(largest) = triangles.iter().max_by(|a, b| triangle_area(**a).total_cmp(&triangle_area(**b)))
    else {
        return origin;
    };
    let area: f64 = triangles.iter().map(|&corners| triangle_area(corners)).sum();
    let offset =
        triangles.iter().map(|corners| middle(corners) * triangle_area(*corners)).sum::<DVec2>() / area;
    // The triangles are rounded to micrometres, which must not move the centre of a box.
    let centroid = if offset.length() < 1e-5 { origin } else { origin + offset };
    if ring_contains(ring, centroid) { centroid } else { origin + middle(largest) }
}
