//! What a measure looks at, and how it is found by its name.

use crowdc_grammar::diagnostic::nearest;
use crowdc_grammar::source::normalised;
use glam::DVec2;

use crate::{AgentView, Error, ErrorKind, Place, Stairs, Venue, World};

/// A line is measured as a strip of this depth, in metres, like a thin `REGION`.
const DEPTH: f64 = 0.4;
/// On uneven ground, a line counts those whose feet are within so many metres of its height.
const ONE_LEVEL: f64 = 1.5;

pub enum Subject<'w> {
    Region(Region<'w>),
    Stairs(usize, Stairs<'w>),
    Venue(Venue),
}

pub struct Region<'w> {
    pub floor: usize,
    pub corners: Vec<DVec2>,
    /// A line has none.
    pub place: Option<Place<'w>>,
    /// The height of the ground under a line's middle, if that is uneven. It may then have several floors.
    height: Option<f64>,
}

impl<'w> Subject<'w> {
    /// A place hides stairs of the same name, and stairs hide an object, unless `stairs:` or `object:` comes first.
    pub fn find(world: &'w World, text: &str) -> Result<Subject<'w>, Error> {
        if text.starts_with('(') {
            return line(world, text).map(Subject::Region);
        }
        let (kind, name) = text.split_once(':').map_or((None, text), |(kind, name)| (Some(kind), name));
        let wanted = normalised(name).to_lowercase();
        let is_wanted = |name: &str| name.to_lowercase() == wanted;
        let may_be = |other| kind.is_none_or(|kind| kind == other);
        let scene = world.scene();
        if let Some(place) = scene.places().find(|place| may_be("place") && is_wanted(place.name())) {
            return Ok(match place.region() {
                None if place.has_line() => Subject::Venue(Venue::ActionPoint(place.index())),
                corners => {
                    let corners = corners.unwrap_or_default().iter().copied().map(DVec2::from).collect();
                    Subject::Region(Region {
                        floor: place.floor(),
                        corners,
                        place: Some(place),
                        height: None,
                    })
                }
            });
        }
        if let Some((index, stairs)) =
            (0..).zip(scene.stairs()).find(|(_, it)| may_be("stairs") && is_wanted(it.name))
        {
            return Ok(Subject::Stairs(index, stairs));
        }
        if let Some(index) = scene.objects().position(|name| may_be("object") && is_wanted(name)) {
            return Ok(Subject::Venue(Venue::Object(index)));
        }
        let names =
            scene.places().map(Place::name).chain(scene.stairs().map(|it| it.name)).chain(scene.objects());
        let hint = nearest(name, names).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
        Err(Error::new(
            ErrorKind::NoName,
            format!("there is no place, stairs or object `{text}` to measure{hint}"),
        ))
    }

    /// The square metres that its density is for. An object and an action point have none.
    pub fn area(&self, world: &World) -> Option<f64> {
        match self {
            Subject::Region(Region { corners, .. }) if corners.is_empty() => Some(0.0),
            Subject::Region(Region { place: Some(place), .. }) => Some(place.area()),
            Subject::Region(Region { floor, corners, .. }) => {
                Some(world.scene().area_in(*floor, corners[..].try_into().ok()?))
            }
            Subject::Stairs(_, Stairs { ends: [from, to], width, .. }) => {
                Some(DVec2::from(*from).distance((*to).into()) * width)
            }
            Subject::Venue(_) => None,
        }
    }

    /// That at which its people stand in line, if they do.
    pub fn venue(&self) -> Option<Venue> {
        match self {
            Subject::Region(region) => Some(Venue::ActionPoint(region.place?.index())),
            Subject::Stairs(..) => None,
            Subject::Venue(venue) => Some(*venue),
        }
    }
}

impl Region<'_> {
    pub fn is_level_with(&self, agent: &AgentView) -> bool {
        let is_at =
            |height: f64| agent.stairs().is_none() && (agent.body().position[2] - height).abs() < ONE_LEVEL;
        match self.place {
            Some(place) => agent.is_level_with(place),
            None => self.height.map_or(agent.floor() == self.floor, is_at),
        }
    }

    /// The lowest and the highest corner of the box around it.
    pub fn bounds(&self) -> [DVec2; 2] {
        let corners = self.corners.iter();
        corners
            .fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[least, most], &it| [least.min(it), most.max(it)])
    }

    pub fn edges(&self) -> impl Iterator<Item = (DVec2, DVec2)> + Clone {
        self.corners.iter().copied().zip(self.corners.iter().copied().cycle().skip(1))
    }

    /// It is 0 inside.
    pub fn distance_to(&self, point: DVec2) -> f64 {
        match self.place {
            Some(place) => place.distance_to(point.into()),
            None if self.edges().all(|(from, to)| (to - from).perp_dot(point - from) >= 0.0) => 0.0,
            None => self.nearest_on_edge(point).distance(point),
        }
    }

    pub fn nearest_on_edge(&self, point: DVec2) -> DVec2 {
        let nearest = self.edges().map(|(from, to)| nearest_on(from, to, point));
        nearest.min_by(|a, b| a.distance(point).total_cmp(&b.distance(point))).unwrap_or(DVec2::INFINITY)
    }
}

pub fn nearest_on(from: DVec2, to: DVec2, point: DVec2) -> DVec2 {
    let along = to - from;
    from + along * (along.dot(point - from) / along.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// Reads `(x y) (x y)`, or `(x height y) (x height y)`.
fn line<'w>(world: &World, text: &str) -> Result<Region<'w>, Error> {
    let words = text.split(['(', ')', ',', ' ']).filter(|word| !word.is_empty());
    let numbers: Option<Vec<f64>> =
        words.map(|word| word.parse().ok().filter(|it: &f64| it.abs() < 1e8)).collect();
    let (from, to, height) = match numbers.as_deref() {
        Some(&[x, y, other_x, other_y]) if [x, y] != [other_x, other_y] => {
            (DVec2::new(x, y), DVec2::new(other_x, other_y), 0.0)
        }
        Some(&[x, height, y, other_x, other_height, other_y])
            if height == other_height && [x, y] != [other_x, other_y] =>
        {
            (DVec2::new(x, y), DVec2::new(other_x, other_y), height)
        }
        _ => {
            let why = format!(
                "`{text}` is no line; write two different points at one height, in metres, as `(10 0) (10 4)`"
            );
            return Err(Error::new(ErrorKind::Argument, why));
        }
    };
    let floor = world.scene().floor_at(from.midpoint(to).extend(height).into());
    let side = (to - from).normalize_or_zero().perp() * DEPTH / 2.0;
    let has_seams = !world.scene().program().scene.seams.is_empty();
    let height = has_seams.then(|| world.scene().height_at(floor, from.midpoint(to).into()));
    Ok(Region { floor, corners: vec![from - side, to - side, to + side, from + side], place: None, height })
}
