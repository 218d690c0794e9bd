//! The warnings that need the navmesh: places and sources in walls, and goals that cannot be reached.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use crowdc_compiler::lints::Walk;
use crowdc_compiler::scene::{Origin, Scene};
use crowdc_compiler::{Diagnostic, Span, limits};
use crowdc_motion::{Gap, Location, PlaceId, Reach, Start, Survey};

use crate::layout::location_of;
use crate::state::random::Stream;
use crate::state::shared::Shared;
use crate::text::{rounded, shown};

/// A point of a source may lie on a wall, or by rounding this far in it, in metres.
const ON_THE_WALL: f64 = 0.05;
/// How many spots stand for all those at which a source's members may appear.
const SAMPLES: usize = 8;
/// Finding a gap searches the whole mesh, so later warnings go without.
const MOST_GAPS: usize = 20;

/// `sources` has the group of each source, with the radius of its first member.
pub fn lint_plan(shared: &Shared, sources: &[(usize, f64)]) -> Vec<Diagnostic> {
    let program = &shared.program;
    let survey = shared.motion.survey();
    let mut inspection =
        Inspection { shared, scene: &program.scene, survey, warnings: Vec::new(), gaps_sought: 0 };
    let buried = inspection.find_walls();
    let walks: Vec<_> =
        program.brief.walks.iter().filter(|walk| !walk.places.iter().all(|it| buried.contains(it))).collect();
    inspection.find_goals_in_gates(&walks);
    if !walks.is_empty() {
        inspection.follow(&walks, sources);
    }
    inspection.warnings
}

/// Members of a group who can all reach the same places, and where the first of them stands.
#[derive(Copy, Clone)]
struct Party {
    start: Start,
    at: Location,
    radius: f64,
    count: usize,
}

struct Inspection<'w> {
    shared: &'w Shared,
    scene: &'w Scene,
    survey: Survey<'w>,
    warnings: Vec<Diagnostic>,
    gaps_sought: usize,
}

impl Inspection<'_> {
    pub fn add(&mut self, warning: Diagnostic) {
        if self.warnings.len() < limits::WARNINGS && !self.shared.program.brief.allowed.covers(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Returns the places that lie in walls.
    fn find_walls(&mut self) -> BTreeSet<u32> {
        let places = self.shared.program.brief.places.iter();
        let buried: Vec<_> = places.filter(|(place, _)| !self.survey.has_ground(PlaceId(*place))).collect();
        // Vehicles may go to a place on the road.
        for &&(place, span) in
            buried.iter().filter(|(place, _)| !self.shared.motion.is_on_the_road(PlaceId(*place)))
        {
            let name = &self.scene.places[place as usize].name;
            let message = format!("`{name}` lies in a wall or off the plan, so nobody can get to it");
            let help = "move it onto walkable ground, and see that its height and the UNITS are right";
            self.add(Diagnostic::warning("in-wall", span, message).help(help));
        }
        let groups = self.scene.groups.iter().enumerate();
        for (_, group) in groups.filter(|(index, group)| {
            group.rate.is_some() && group.cohort == *index && group.vehicles.is_none()
        }) {
            let Origin::Points(points) = &group.origin else { continue };
            for &(point, span) in points {
                if self.survey.depth_in_wall(location_of(point)) > ON_THE_WALL {
                    let message = format!("this point of the source `{}` lies in a wall", group.name);
                    let help = "they appear on whichever side is nearer; move the point onto walkable ground";
                    self.add(Diagnostic::warning("in-wall", span, message).help(help));
                }
            }
        }
        buried.into_iter().map(|&(place, _)| place).collect()
    }

    fn find_goals_in_gates(&mut self, walks: &[&Walk]) {
        let goals: BTreeSet<_> = walks.iter().flat_map(|walk| &walk.places).copied().collect();
        for &(place, span) in self.shared.program.brief.places.iter().filter(|it| goals.contains(&it.0)) {
            let Some(gate) = self.survey.gate_over(PlaceId(place)) else { continue };
            let name = &self.scene.places[place as usize].name;
            let gate = &self.shared.object(gate).name;
            let message = format!("`{name}` lies in `{gate}`, so nobody has to go through that to get to it");
            self.add(Diagnostic::warning("in-wall", span, message).help("move it onto the ground beyond"));
        }
    }

    /// `sources` has the radius of each one's first member.
    pub fn follow(&mut self, walks: &[&Walk], sources: &[(usize, f64)]) {
        let Some(parties) = self.parties(sources) else { return };
        let mut reported = BTreeSet::new();
        for walks in walks.chunk_by(|a, b| a.groups == b.groups) {
            match walks[0].groups.clone() {
                Some(groups) => self.follow_group(walks, groups, &parties, &mut reported),
                None => self.follow_anybody(walks, &merged(parties.iter().flatten().copied()), &mut reported),
            }
        }
        let mut of_machines = BTreeMap::<_, Vec<&Walk>>::new();
        for &walk in walks.iter().filter(|walk| !walk.is_for_all) {
            for groups in walk.groups.iter().chain(&walk.runners) {
                of_machines.entry((groups.start, groups.end)).or_default().push(walk);
            }
        }
        for ((first, end), walks) in of_machines {
            if walks.iter().all(|walk| !reported.contains(&walk.span))
                && walks.iter().any(|it| !it.is_conditional)
            {
                self.find_shut_in(&walks, first..end, &parties);
            }
        }
    }

    fn can_take(&mut self, reach: &Reach, walk: &Walk) -> bool {
        walk.places.iter().any(|&place| self.survey.leads_to(reach, PlaceId(place)))
    }

    fn follow_group(
        &mut self,
        walks: &[&Walk],
        groups: Range<usize>,
        parties: &[Vec<Party>],
        reported: &mut BTreeSet<Span>,
    ) {
        let own = merged(parties[groups.clone()].iter().flatten().copied());
        let reaches: Vec<_> = own.iter().map(|party| self.survey.reach([party.start])).collect();
        for walk in walks {
            let shut_out = own.iter().zip(&reaches).filter(|(_, it)| !self.can_take(it, walk));
            let shut_out: Vec<_> = shut_out.map(|(&party, _)| party).collect();
            if !shut_out.is_empty() && (walk.is_for_all || shut_out.len() == own.len()) {
                self.report(walk, &self.who_cannot(groups.clone(), &shut_out, &own), &shut_out[0]);
                reported.insert(walk.span);
            }
        }
    }

    /// Reports the members who can take none of their machine's walks.
    fn find_shut_in(&mut self, walks: &[&Walk], groups: Range<usize>, parties: &[Vec<Party>]) {
        let own = merged(parties[groups.clone()].iter().flatten().copied());
        let mut shut_in = own.clone();
        shut_in.retain(|party| {
            let reach = self.survey.reach([party.start]);
            !walks.iter().any(|walk| self.can_take(&reach, walk))
        });
        if let Some(first) = shut_in.first() {
            self.report(walks[0], &self.who_cannot(groups, &shut_in, &own), first);
        }
    }

    fn who_cannot(&self, groups: Range<usize>, some: &[Party], all: &[Party]) -> String {
        let group = &self.scene.groups[groups.start];
        let name = if groups.len() > 1 { "the CROWD".into() } else { format!("`{}`", group.name) };
        match [some, all].map(|parties| parties.iter().map(|party| party.count).sum::<usize>()) {
            [some, all] if some == all => format!("{name} cannot"),
            _ if group.rate.is_some() => format!("some of {name} cannot"),
            [some, all] => format!("{some} of the {all} in {name} cannot"),
        }
    }

    /// Who takes these walks shows only in the run, so it is enough that somebody can.
    fn follow_anybody(&mut self, walks: &[&Walk], parties: &[Party], reported: &mut BTreeSet<Span>) {
        let Some(slimmest) = parties.iter().min_by(|a, b| a.radius.total_cmp(&b.radius)) else { return };
        let reach = self.survey.reach(parties.iter().map(|party| party.start));
        let mut known = HashMap::new();
        for walk in walks {
            if !*known.entry(&walk.places).or_insert_with(|| self.can_take(&reach, walk)) {
                self.report(walk, "nobody can", slimmest);
                reported.insert(walk.span);
            }
        }
    }

    /// By declared group. Nothing, if it cannot be told where somebody starts.
    pub fn parties(&mut self, sources: &[(usize, f64)]) -> Option<Vec<Vec<Party>>> {
        let shared = &self.shared;
        let mut parties = vec![Vec::new(); self.scene.groups.len()];
        let mut add = |family: usize, at, radius| {
            let (start, own): (_, &mut Vec<Party>) = (self.survey.start(at, radius)?, &mut parties[family]);
            match own.last_mut().filter(|last| last.start == start) {
                Some(last) => last.count += 1,
                None => own.push(Party { start, at, radius, count: 1 }),
            }
            Some(())
        };
        for group in &shared.state.groups.0 {
            for (family, slot) in group
                .members
                .iter()
                .filter(|it| !shared.is_vehicle(**it))
                .filter_map(|it| Some((group.name.family?, it.slot())))
            {
                add(family as usize, shared.motion.location(slot), shared.motion.radius(slot))?;
            }
        }
        for &(family, radius) in sources {
            let mut random = Stream::default();
            let group = &self.scene.groups[family];
            let spots: Vec<_> = match &group.origin {
                Origin::Points(points) => points
                    .iter()
                    .filter_map(|(point, _)| self.shared.room_at(location_of(*point), radius))
                    .collect(),
                Origin::Place(place) => {
                    let spot = |_| shared.motion.free_spot_in(PlaceId(*place), radius, &mut || random.unit());
                    (0..SAMPLES).filter_map(spot).map(|spot| shared.beside(*place, spot)).collect()
                }
                Origin::Anywhere => {
                    let spots = shared.motion.scatter(None, &[radius; SAMPLES], &mut || random.unit());
                    spots.into_iter().flatten().map(|spot| Location::new(0, spot)).collect()
                }
            };
            spots.first()?;
            spots.into_iter().try_for_each(|spot| add(family, spot, radius))?;
        }
        Some(parties)
    }

    fn report(&mut self, walk: &Walk, who: &str, party: &Party) {
        let what = match walk.tag {
            Some(tag) => format!("{who} reach any of `{}`", self.scene.tags[tag as usize].name),
            None => format!("{who} reach `{}`", self.scene.places[walk.places[0] as usize].name),
        };
        let warning = Diagnostic::warning("unreachable-goal", walk.span, what.as_str());
        if self.shared.program.brief.allowed.covers(&warning) {
            return;
        }
        self.gaps_sought += 1;
        if self.gaps_sought > MOST_GAPS {
            return self.add(warning.help("mend the ways above, and check again to see what bars this one"));
        }
        let from = shown(self.scene, party.at);
        let body = rounded(2.0 * party.radius);
        let mut goals = walk.places.iter().take(MOST_GAPS);
        let (cause, help) = match goals.find_map(|&it| self.survey.gap(party.at, party.radius, PlaceId(it))) {
            Some(Gap { location, width, stairs }) => {
                let gap = match stairs {
                    Some(index) => format!("the flight `{}`", self.scene.stairs[index].name),
                    None => format!("the gap at {}", shown(self.scene, location)),
                };
                let more = if rounded(width).0 < body.0 { "" } else { ", which needs a little more" };
                let cause = format!("{gap} is {} m wide, and a body {body} m{more}", rounded(width));
                (cause, "widen it, or give them a smaller RADIUS")
            }
            None => (
                format!("no way leads there from {from} for a body {body} m wide"),
                if self.scene.streets.is_some() {
                    "people cross a road only at a junction, a ZEBRA or SIGNALS; `crowdc plan` shows the ground that is cut off"
                } else {
                    "see that the WALKABLE areas meet, that doors stand in wide enough gaps, and that stairs lead that way"
                },
            ),
        };
        self.add(Diagnostic { message: format!("{what}: {cause}"), ..warning }.help(help));
    }
}

/// Joins the parties that have the same start, in the order in which they first come.
fn merged(parties: impl Iterator<Item = Party>) -> Vec<Party> {
    let mut merged = Vec::<Party>::new();
    let mut indices = HashMap::new();
    for party in parties {
        let index = *indices.entry(party.start).or_insert(merged.len());
        match merged.get_mut(index) {
            Some(known) => known.count += party.count,
            None => merged.push(party),
        }
    }
    merged
}
