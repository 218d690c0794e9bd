//! A scene's streets, as a host draws them.

use std::fmt;

use crowdc_compiler::streets::{self, StreetPlan};

use super::{Place, Polygon, Scene};

/// What there is to draw of the streets. The pavements and the crossings are the walkable ground of the first
/// [`Floor`](crate::Floor).
///
/// ```
/// # let program = crowdc::Scripts::new().text("a.vic", "STREETS GRID 2 BY 2 BLOCK 80").compile()?;
/// # let world = crowdc::World::new(&program, &crowdc::Settings::new())?;
/// let streets = world.scene().streets().unwrap();
/// assert_eq!(streets.stop_lines().len(), world.lights().count());
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Copy, Clone)]
pub struct Streets<'w>(&'w StreetPlan);

/// What a [`Stripe`] is made of.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Paint {
    /// The surface of a bridge or a tunnel.
    Asphalt,
    /// A marking.
    White,
    /// One rail of a tram's track.
    Rail,
}

/// A band on the road.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stripe {
    /// What it is made of.
    pub paint: Paint,
    /// In metres.
    pub width: f64,
    /// The x, y and height of each point along its middle.
    pub points: Vec<[f64; 3]>,
    /// The metres of a dash and of the gap after it, unless it is unbroken.
    pub dashes: Option<[f64; 2]>,
}

/// A block that stands beside the streets.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Building {
    /// Its corners.
    pub outline: Vec<[f64; 2]>,
    /// In metres.
    pub height: f64,
}

/// Where a lane's vehicles wait for a signal.
#[derive(Copy, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StopLine {
    /// The x, y and height of its middle.
    pub position: [f64; 3],
    /// The direction of the lane, of unit length.
    pub heading: [f64; 2],
    /// That of the lane, in metres.
    pub width: f64,
}

impl<'w> Scene<'w> {
    /// The streets, if the scene has any.
    pub fn streets(self) -> Option<Streets<'w>> {
        self.program().scene.streets.as_ref().map(Streets)
    }

    /// Whether a declared group, given as an index into [`groups`](Scene::groups), is a `TRAFFIC`.
    pub fn is_traffic(self, group: usize) -> bool {
        self.program().scene.groups.get(group).is_some_and(|it| it.vehicles.is_some())
    }
}

impl<'w> Streets<'w> {
    /// The carriageway, without its crossings.
    pub fn roadway(self) -> impl ExactSizeIterator<Item = Polygon<'w>> {
        self.0.streets.ground.roadway.iter().map(|rings| Polygon { outline: &rings[0], holes: &rings[1..] })
    }

    /// The corners of each crossing, which both people and vehicles use.
    pub fn crossings(self) -> impl ExactSizeIterator<Item = [[f64; 2]; 4]> {
        self.0.streets.network.crossings.iter().map(|crossing| crossing.corners.map(Into::into))
    }

    /// The markings, rails and decks, in the order in which they are laid.
    pub fn stripes(self) -> impl ExactSizeIterator<Item = Stripe> {
        self.0.streets.scenery.stripes.iter().map(|stripe| Stripe {
            paint: match stripe.paint {
                streets::Paint::Asphalt => Paint::Asphalt,
                streets::Paint::White => Paint::White,
                streets::Paint::Rail => Paint::Rail,
            },
            width: stripe.width,
            points: stripe.points.iter().map(|point| point.to_array()).collect(),
            dashes: stripe.dashes,
        })
    }

    /// The buildings, less what the streets and the scene's own ground take of them.
    pub fn buildings(self) -> Vec<Building> {
        let convert = |streets::Building { outline, height }| Building {
            outline: outline.into_iter().map(Into::into).collect(),
            height,
        };
        self.0.buildings().into_iter().map(convert).collect()
    }

    /// One for each lane that has a signal. [`World::lights`](crate::World::lights) tells what each is shown.
    pub fn stop_lines(self) -> impl ExactSizeIterator<Item = StopLine> {
        let lines = self.0.streets.scenery.stop_lines.iter();
        lines.map(|it| StopLine {
            position: it.position.into(),
            heading: it.direction.into(),
            width: it.width,
        })
    }

    /// Whether a place has come with the streets, and is not declared in the scene.
    pub fn has_made(self, place: Place) -> bool {
        self.0.is_landmark(place.index)
    }
}

impl fmt::Debug for Streets<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Streets").finish_non_exhaustive()
    }
}
