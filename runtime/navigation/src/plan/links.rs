//! Links: the one-way connections that routes can take. Each passage is one, and stairs and seams are one in each
//! direction that they allow.

use crowdc_geometry::{Location, Seam, Segment};

use super::site::Site;
use super::stairs::{ENTRY_DEPTH, Flight};
use crate::costs::{passage_effort, ride_effort, stairs_effort};
use crate::error::{PlanError, Subject, check_floor, check_points};
use crate::layout::{Floor, Layout, Passage, Place, PlaceId, Ride};

/// One who takes a seam changes floors within this many metres of it.
pub const AT_A_SEAM: f64 = 0.3;
/// The owner of a ride.
const NOBODY: u32 = u32::MAX;

#[derive(Copy, Clone, PartialEq)]
pub enum Kind {
    /// The fields are those of [`Passage`].
    Passage { cost: f64, owner: u32, is_walked: bool },
    /// The flight is entered by the mouth at `end`.
    Stairs { flight: usize, end: usize },
    /// The next floor lies to the right of the edge.
    Seam { edge: Segment },
}

pub struct Link {
    pub kind: Kind,
    pub from: Location,
    pub to: Location,
    /// Each end of a link is a site, so the paths to it are shared like those to a place.
    pub entry: PlaceId,
    pub exit: PlaceId,
    /// The metres on the plan.
    pub length: f64,
    /// The metres of level walking that take as long.
    pub effort: f64,
    /// How far to the side of `from` the link can be entered.
    pub spread: f64,
}

impl Link {
    /// Where to wait for the link. For stairs, that is a step short of the mouth.
    pub fn before(&self) -> Location {
        let along = (self.to.position - self.from.position).normalize_or_zero();
        let step = if self.flight().is_some() { 1.0 } else { 0.0 };
        Location::new(self.from.floor, self.from.position - along * step)
    }

    pub fn is_ride(&self) -> bool {
        matches!(self.kind, Kind::Passage { owner: NOBODY, .. })
    }

    pub fn flight(&self) -> Option<usize> {
        match self.kind {
            Kind::Stairs { flight, .. } => Some(flight),
            Kind::Passage { .. } | Kind::Seam { .. } => None,
        }
    }
}

/// Lists the links, and adds their ends to `sites`. The passages come first, so a passage's index is also its link's.
pub fn links(
    layout: &Layout,
    flights: &[Flight],
    floors: &[Floor],
    sites: &mut Vec<Site>,
) -> Result<Vec<Link>, PlanError> {
    let mut site = |Location { floor, position }, region| {
        let site =
            Site::new(&Place { floor, position: Some(position), region, orientation: None }, floors.len())?;
        sites.push(site.as_end_of_link());
        Ok::<_, PlanError>(PlaceId(sites.len() as u32 - 1))
    };
    let mut links = Vec::new();
    for (index, passage @ &Passage { from, to, cost, owner, is_walked }) in (0..).zip(&layout.passages) {
        check(passage, floors.len()).map_err(|error| error.about(Subject::Passage(index)))?;
        let length = from.position.distance(to.position);
        let rise = {
            let [from, to] = [from, to].map(|end| floors[end.floor as usize].height_at(end.position));
            (to - from).abs()
        };
        links.push(Link {
            kind: Kind::Passage { cost, owner, is_walked },
            from,
            to,
            entry: site(from, None)?,
            exit: site(to, None)?,
            length,
            effort: passage_effort(length, rise),
            spread: 0.0,
        });
    }
    for &Ride { from, to, seconds } in &layout.rides {
        links.push(Link {
            kind: Kind::Passage { cost: 0.0, owner: NOBODY, is_walked: false },
            from,
            to,
            entry: site(from, None)?,
            exit: site(to, None)?,
            length: from.position.distance(to.position),
            effort: ride_effort(seconds),
            spread: 0.0,
        });
    }
    for (index, flight) in flights.iter().enumerate() {
        for end in 0..if flight.belt.is_some() { 1 } else { 2 } {
            let near = &flight.mouths[end];
            let far = &flight.mouths[1 - end];
            let [from, to] = [near, far].map(|mouth| Location::new(mouth.floor.into(), mouth.middle));
            links.push(Link {
                kind: Kind::Stairs { flight: index, end },
                from,
                to,
                entry: site(from, Some(near.entry()))
                    .map_err(|error| error.about(Subject::Stairs(index as u32)))?,
                exit: site(to, None)?,
                length: flight.length,
                effort: stairs_effort(flight.length, flight.slowness(end)),
                spread: near.half_width,
            });
        }
    }
    for seam in layout.seams.iter().flat_map(|&seam| [seam, seam.reversed()]) {
        let [from, to] = seam.floors.map(|floor| Location::new(floor, seam.edge.at(0.5)));
        let (Segment { from: left, to: right }, onward) = (seam.edge, seam.onward());
        let [near, far] = [ENTRY_DEPTH, 2.5 * ENTRY_DEPTH].map(|depth| onward * depth);
        links.push(Link {
            kind: Kind::Seam { edge: seam.edge },
            from,
            to,
            entry: site(from, Some(vec![left + near, left + far, right + far, right + near]))?,
            exit: site(to, None)?,
            length: 0.0,
            // A route is measured on from the middle of a seam. With less, one who crosses at its end might turn back.
            effort: Seam::LONGEST / 2.0 + AT_A_SEAM,
            spread: seam.edge.along().length() / 2.0,
        });
    }
    Ok(links)
}

fn check(passage: &Passage, floors: usize) -> Result<(), PlanError> {
    let Passage { from, to, cost, .. } = *passage;
    check_points([&from.position, &to.position])?;
    check_floor("a passage ends", from.floor.max(to.floor), floors)?;
    if !(0.0..=f64::MAX).contains(&cost) {
        return Err(PlanError::at(from.position, &format!("a passage must cost 0 s or more, not {cost} s,")));
    }
    Ok(())
}
