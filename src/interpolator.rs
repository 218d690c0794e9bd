//! Frames of any length over steps of one length.

use glam::{DVec3, Vec2};
use rustc_hash::FxHashMap;

use crate::{Agent, Error, ErrorKind, World};

/// A frame counts as no longer than this many seconds, so that one slow frame does not cause the next.
const LONGEST_FRAME: f64 = 0.25;
/// A move that is faster than this, in metres a second, is a jump, as it is for [`World::move_agent`].
const FASTEST: f64 = 15.0;

/// Tells a game how many steps each frame needs, and where to draw the agents between two steps.
///
/// It shows a moment within the last step, so what is drawn lags behind the world by up to one step.
///
/// ```
/// use crowdc::{Interpolator, Scripts, Settings, World};
///
/// let program = Scripts::new().text("a.vic", "far POSITION (50 0)  GROUP g AT (0 0) GOES TO far").compile()?;
/// let mut world = World::new(&program, &Settings::new())?;
/// let mut interpolator = Interpolator::new(&world);
/// for _ in 0..63 {
///     for _ in 0..interpolator.advance(1.0 / 60.0)? {
///         world.step()?;
///         interpolator.record(&world);
///     }
/// }
/// let drawn = interpolator.agents().next().unwrap();
/// assert!(0.0 < drawn.position[0] && drawn.position[0] < world.agent(1)?.position[0]);
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Interpolator {
    dt: f64,
    /// How far the moment that is shown lies into the last step, from 0 to 1.
    share: f64,
    tracks: Vec<Track>,
    /// By id, the index of each track.
    indices: FxHashMap<u64, usize>,
    appeared: Vec<u64>,
    departed: Vec<u64>,
    has_advanced: bool,
}

/// An agent over the last step.
#[derive(Copy, Clone, Debug)]
struct Track {
    position_before: DVec3,
    heading_before: Vec2,
    after: Agent,
}

impl Interpolator {
    /// Starts with the world as it stands. Make a new one for a world that has been restored or rewound.
    pub fn new(world: &World) -> Interpolator {
        let tracks: Vec<_> = world.agents().map(Track::at_rest).collect();
        let mut appeared: Vec<_> = tracks.iter().map(|track| track.after.id).collect();
        let indices = appeared.iter().copied().zip(0..).collect();
        appeared.sort_unstable();
        Interpolator {
            dt: world.dt(),
            share: 1.0,
            tracks,
            indices,
            appeared,
            departed: Vec::new(),
            has_advanced: false,
        }
    }

    /// Begins a frame of that many seconds, and returns how many steps to take and [`record`](Interpolator::record)
    /// before it is drawn. A frame counts as 0.25 s at most.
    pub fn advance(&mut self, seconds: f64) -> Result<u32, Error> {
        if !(0.0..f64::INFINITY).contains(&seconds) {
            let why = format!("a frame takes a finite time of 0 or more, not {seconds} s");
            return Err(Error::new(ErrorKind::Argument, why));
        }
        if std::mem::replace(&mut self.has_advanced, true) {
            self.appeared.clear();
            self.departed.clear();
        }
        let ahead = self.share + seconds.min(LONGEST_FRAME) / self.dt;
        let steps = (ahead.ceil() - 1.0).max(0.0);
        self.share = ahead - steps;
        Ok(steps as u32)
    }

    /// Takes note of the step that the world has just taken.
    pub fn record(&mut self, world: &World) {
        let mut tracks = Vec::with_capacity(world.population());
        let mut newcomers = Vec::new();
        for view in world.agent_views() {
            let after = view.body();
            let position = DVec3::from(after.position);
            let Some(index) = self.indices.remove(&after.id) else {
                newcomers.push(after.id);
                // It has walked for this step already.
                let walked = Vec2::from(after.velocity).as_dvec2().extend(0.0) * self.dt;
                tracks.push(Track { position_before: position - walked, ..Track::at_rest(after) });
                continue;
            };
            let before = self.tracks[index].after;
            let position_before = DVec3::from(before.position);
            let has_jumped = position.distance(position_before) > FASTEST * self.dt && !view.is_riding();
            tracks.push(match has_jumped {
                true => Track::at_rest(after),
                false => Track { position_before, heading_before: before.heading.into(), after },
            });
        }
        for (id, _) in self.indices.drain() {
            match self.appeared.binary_search(&id) {
                Ok(index) => _ = self.appeared.remove(index),
                Err(_) => self.departed.push(id),
            }
        }
        self.appeared.append(&mut newcomers);
        self.appeared.sort_unstable();
        self.departed.sort_unstable();
        self.indices.extend(tracks.iter().map(|track| track.after.id).zip(0..));
        self.tracks = tracks;
    }

    /// Every agent, with its position and heading at this frame's moment. One who has jumped is where it has landed.
    pub fn agents(&self) -> impl ExactSizeIterator<Item = Agent> {
        self.tracks.iter().map(|&Track { position_before, heading_before, after }| {
            let position = position_before.lerp(after.position.into(), self.share);
            let heading = heading_before.rotate_towards(
                after.heading.into(),
                heading_before.angle_to(after.heading.into()).abs() * self.share as f32,
            );
            Agent { position: position.into(), heading: heading.into(), ..after }
        })
    }

    /// The ids, in order, that [`agents`](Interpolator::agents) has in this frame and lacked in the one before. In the
    /// first frame, those are all.
    pub fn appeared(&self) -> &[u64] {
        &self.appeared
    }

    /// The ids, in order, that the frame before had and this one lacks.
    pub fn departed(&self) -> &[u64] {
        &self.departed
    }

    /// How far this frame's moment lies into the last step, from 0 to 1. Use it to draw objects that move.
    pub fn share(&self) -> f64 {
        self.share
    }
}

impl Track {
    fn at_rest(agent: Agent) -> Track {
        Track { position_before: agent.position.into(), heading_before: agent.heading.into(), after: agent }
    }
}
