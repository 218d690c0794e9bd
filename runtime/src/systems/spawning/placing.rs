//! Places those who are there at step 0, and the groups that an edit adds.

use crowdc_compiler::scene::{Origin, Rate};
use crowdc_compiler::{Diagnostic, Span};
use crowdc_motion::{Location, PlaceId};
use glam::DVec2;

use crate::error::{Fault, StartError};
use crate::layout::location_of;
use crate::state::population::Source;
use crate::state::random::{Drawer, Stream};
use crate::systems::spawning::Spawning;
use crate::systems::spawning::agents::{Berth, Physique};
use crate::systems::spawning::vehicles::Coming;
use crate::text::Decimal;

/// People who are placed together: a `GROUP` with its parties, or a `CROWD`.
struct Cohort {
    /// The first of its declared groups.
    first: usize,
    /// The id before its first.
    last_id: u64,
    /// Each group's declaration, slot and size.
    groups: Vec<(usize, u32, usize)>,
}

/// Orders spots so that each group, in turn, gets some that lie together.
fn cluster(spots: &mut [(DVec2, Physique)], groups: &[(usize, u32, usize)]) {
    if groups.len() < 2 || spots.is_empty() {
        return;
    }
    let (first, second) = groups.split_at(groups.len() / 2);
    let (least, most) =
        spots.iter().fold((DVec2::INFINITY, DVec2::NEG_INFINITY), |(least, most), (spot, _)| {
            (least.min(*spot), most.max(*spot))
        });
    let axis = (most - least).max_position();
    spots.sort_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (near, far) = spots.split_at_mut(first.iter().map(|(.., size)| size).sum());
    cluster(near, first);
    cluster(far, second);
}

impl Spawning<'_> {
    pub fn populate(&mut self, families: impl Iterator<Item = usize> + Clone) -> Result<(), StartError> {
        let program = self.shared.program.clone();
        for family in families.clone() {
            self.members().declare_group(family as u32);
        }
        let old_sources = self.population.sources.len();
        let traced = self.log.trace.len();
        let mut cohorts = Vec::<Cohort>::new();
        let mut all = Vec::new();
        let mut ids = self.shared.state.last_id;
        for (index, declared) in families.map(|index| (index, &program.scene.groups[index])) {
            let groups = self.members().form_groups(index as u32);
            all.extend(&groups);
            if let Some(rate) = &declared.rate {
                // One that an edit adds does not make up for the time before.
                let rate = &Rate {
                    from: rate.from.max(self.shared.state.step as f64 * program.scene.dt),
                    ..rate.clone()
                };
                self.population.sources.push(Source::new(
                    index,
                    rate,
                    groups.into(),
                    Stream::new(self.shared.state.seed, Drawer::Group(index)),
                ));
                continue;
            }
            if cohorts.last().is_none_or(|cohort| cohort.first != declared.cohort) {
                cohorts.push(Cohort { first: index, last_id: ids, groups: Vec::new() });
            }
            let sized = groups.into_iter().map(|(slot, size)| (index, slot, size.unwrap_or(0) as usize));
            if let Some(cohort) = cohorts.last_mut() {
                cohort.groups.extend(sized.clone());
            }
            ids += sized
                .map(|(_, slot, size)| size as u64 + u64::from(size > 0 && self.lacks_head(index, slot)))
                .sum::<u64>();
        }
        self.members().deal(&all);
        let spent = self
            .population
            .sources
            .extract_if(old_sources.., |source| source.is_spent(&program.scene, self.shared.state.step));
        self.population.spent_sources.extend(spent);
        let mut problems = Vec::new();
        for index in old_sources..self.population.sources.len() {
            let group = self.population.sources[index].group;
            if program.scene.groups[group].vehicles.is_some() {
                let points = if let Origin::Points(points) = &program.scene.groups[group].origin {
                    points.len()
                } else {
                    1
                };
                problems.extend(
                    (0..points as u64).find_map(|turn| self.check_origin(group, turn, Coming::FromASource)),
                );
                continue;
            }
            let physique = self.draw_physique(group, 0).map_err(StartError::Fault)?;
            problems.extend(self.check_source(group, physique.radius));
        }
        // Those with points of their own go first, so that the others are spread around them.
        // The vehicles of a line have points in that sense.
        let has_points = |family: usize| {
            matches!(program.scene.groups[family].origin, Origin::Points(_))
                || program.scene.line_of(family).is_some()
        };
        cohorts.sort_by_key(|cohort| !has_points(cohort.first));
        for cohort in cohorts {
            self.shared.state.last_id = cohort.last_id;
            problems.extend(self.place(&cohort).map_err(StartError::Fault)?);
        }
        self.shared.state.last_id = ids;
        self.scheduler.everyone.sort_unstable();
        self.members().update_groups();
        self.finish_patterns();
        self.shared.errors.refuse().map_err(StartError::Fault)?;
        self.members().update_groups();
        self.log.trace[traced..].sort_by_key(|&(_, agent, _)| agent);
        problems.sort_by_key(|problem| problem.span);
        problems.dedup_by_key(|problem| problem.span);
        if problems.is_empty() { Ok(()) } else { Err(StartError::Scene(problems)) }
    }

    fn place_member(
        &mut self,
        family: usize,
        group: u32,
        at: Location,
        physique: Physique,
    ) -> Result<(), Fault> {
        self.add_member(family, group, Berth::Ground(at), physique)?;
        self.shared.errors.refuse()
    }

    /// Returns why they do not fit, if they do not.
    fn place(&mut self, cohort: &Cohort) -> Result<Option<Diagnostic>, Fault> {
        let program = self.shared.program.clone();
        let declared = &program.scene.groups[cohort.first];
        if let (Some(_), [(family, slot, size)]) = (&declared.vehicles, &cohort.groups[..]) {
            return self.place_vehicles(*family, *slot, *size);
        }
        let members = || {
            cohort.groups.iter().flat_map(|&(family, slot, size)| std::iter::repeat_n((family, slot), size))
        };
        let physiques: Vec<_> = (0..members().count() as u64)
            .map(|ordinal| self.draw_physique(cohort.first, ordinal))
            .collect::<Result<_, _>>()?;

        let is_crowd = cohort.groups.iter().any(|&(family, ..)| family != cohort.first);
        let whose = if is_crowd { "the CROWD".into() } else { format!("`{}`", declared.name) };
        let shortfall = |fitting, span, room: &str| {
            let count = if fitting == 0 { "none".into() } else { format!("only {fitting}") };
            Diagnostic::error(
                "no-room",
                span,
                format!("{count} of the {} in {whose} fit {room}", physiques.len()),
            )
        };
        let place = match &declared.origin {
            Origin::Place(place) => Some(PlaceId(*place)),
            Origin::Anywhere => None,
            Origin::Points(_) => {
                let groups = program.scene.groups[cohort.first..]
                    .iter()
                    .take_while(|group| group.cohort == cohort.first);
                let points = groups.flat_map(|group| {
                    if let Origin::Points(points) = &group.origin { &points[..] } else { &[] }
                });
                let mut refused = Vec::new();
                for ((family, slot), (&(point, span), &physique)) in members().zip(points.zip(&physiques)) {
                    let id = self.shared.state.last_id + 1 + u64::from(self.lacks_head(family, slot));
                    match self.spot_at(location_of(point), span, id, physique) {
                        Some(spot) => self.place_member(family, slot, spot, physique)?,
                        None => refused.push(span),
                    }
                }
                let error = refused
                    .first()
                    .map(|&span| shortfall(physiques.len() - refused.len(), span, "at their points"));
                return Ok(error.map(|it| {
                    it.label("no body fits here")
                        .help("move the point into the walkable area, clear of walls")
                }));
            }
        };
        let radii: Vec<_> = physiques.iter().map(|physique| physique.radius).collect();
        let mut random = Stream::new(self.shared.state.seed, Drawer::Group(cohort.first));
        match self.shared.motion.scatter(place, &radii, &mut || random.unit()) {
            Ok(positions) => {
                let mut spots: Vec<_> = positions.into_iter().zip(physiques).collect();
                cluster(&mut spots, &cohort.groups);
                let mut placed = spots.into_iter();
                for &(family, slot, size) in &cohort.groups {
                    let mut first = None;
                    for (spot, physique) in placed.by_ref().take(size) {
                        let first = *first.get_or_insert(spot);
                        let spot = if cohort.groups.len() > 1 {
                            self.drawn_together(self.on_floor_of(place, spot), first, size, place, physique)
                        } else {
                            spot
                        };
                        self.place_member(family, slot, self.on_floor_of(place, spot), physique)?;
                    }
                }
                Ok(None)
            }
            Err(fitting) => {
                let room = place.map_or("in the plan".into(), |place| {
                    format!("in `{}`", program.scene.places[place.0 as usize].name)
                });
                let mut is_occupied = false;
                if let Some(place) = place {
                    self.shared.motion.in_place(place, |_| is_occupied = true);
                }
                Ok(Some(shortfall(fitting, declared.span, &room).help(match fitting {
                    _ if is_occupied => "the groups before it stand there too: make the place larger, or put the widest people first",
                    0 => "see that it overlaps the walkable area by more than a body's width, and that the UNITS are right",
                    _ => "make the group smaller or the place larger, or let them come at a RATE",
                })))
            }
        }
    }

    /// With no place, it is on the first floor.
    fn on_floor_of(&self, place: Option<PlaceId>, point: DVec2) -> Location {
        place.map_or(Location::new(0, point), |place| self.shared.motion.beside(place, point))
    }

    /// Moves a member's spot toward the first of its group, because in a sparse crowd even the nearest spots are
    /// far apart.
    fn drawn_together(
        &self,
        spot: Location,
        first: DVec2,
        size: usize,
        place: Option<PlaceId>,
        physique: Physique,
    ) -> DVec2 {
        let motion = &self.shared.motion;
        let on_floor = |point| self.on_floor_of(place, point);
        let is_inside = |point| {
            place.is_none_or(|place| motion.contains(place, on_floor(point)) || !motion.contains(place, spot))
        };
        let nearer = first + (spot.position - first).clamp_length_max(0.8 * (size as f64).sqrt());
        let wanted =
            if motion.is_clear(on_floor(first), nearer, 0.0) && is_inside(nearer) { nearer } else { first };
        let free = motion.free_spot_near(on_floor(wanted), physique.radius).filter(|&free| is_inside(free));
        // Its own spot may have been taken by one who moved.
        free.or_else(|| motion.free_spot_near(spot, physique.radius)).unwrap_or(spot.position)
    }

    /// Warns if it is not the point itself.
    fn spot_at(&mut self, point: Location, span: Span, id: u64, physique: Physique) -> Option<Location> {
        let spot = self.spot_for(point, physique.radius)?;
        if spot.distance(point.position) > 1e-3 {
            let [x, y] = spot.to_array().map(|part| Decimal((part * 100.0).round() / 100.0));
            let warning = Diagnostic::warning(
                "moved",
                span,
                format!("there is no room here, so #{id} stands at ({x} {y})"),
            );
            self.log.warnings.push(
                warning.help(format!("keep {} m from walls and from other bodies", Decimal(physique.radius))),
            );
        }
        Some(Location::new(point.floor, spot))
    }

    /// The nearest free spot, unless the point lies outside the walkable area.
    fn spot_for(&self, point: Location, radius: f64) -> Option<DVec2> {
        let motion = &self.shared.motion;
        motion
            .free_spot_near(point, radius)
            .filter(|spot| motion.fits(point, 0.0) || spot.distance(point.position) <= 1.5 * radius)
    }

    /// A source at which nobody could ever appear would wait for ever.
    fn check_source(&self, index: usize, radius: f64) -> Option<Diagnostic> {
        let group = &self.shared.program.scene.groups[index];
        let mut random = Stream::default();
        let mut has_room =
            |place| self.shared.motion.scatter(place, &[radius], &mut || random.unit()).is_ok();
        let span = match &group.origin {
            Origin::Points(points) => {
                points.iter().find(|(point, _)| self.shared.room_at(location_of(*point), radius).is_none())?.1
            }
            Origin::Place(place) if !has_room(Some(PlaceId(*place))) => group.span,
            Origin::Anywhere if !has_room(None) => group.span,
            _ => return None,
        };
        let error = Diagnostic::error(
            "no-room",
            span,
            format!("none of `{}` fit where they are to appear", group.name),
        );
        Some(error.help("move the source into the walkable area, clear of walls"))
    }
}
