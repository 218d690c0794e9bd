//! What bodies are doing, for a host that animates them.

use std::ffi::c_char;
use std::ptr;

use crate::names::RecentNames;
use crate::queries::{Lent, lend};
use crate::status::Status;
use crate::world::{World, with};

/// Where a hand goes.
#[repr(C)]
pub enum HandTarget {
    /// It reaches for nothing.
    None = 0,
    /// A point of the world, which moves with the part that it lies on.
    Point = 1,
    /// The agent's own mouth.
    Mouth = 2,
    /// Somewhere in front of the agent, for a gesture that names no target.
    Ahead = 3,
}

/// How a hand holds its fingers at its target.
#[repr(C)]
pub enum HandShape {
    Grasp = 0,
    Point = 1,
    Pinch = 2,
    Flat = 3,
    Fist = 4,
}

/// What one hand is doing.
#[repr(C)]
pub struct Hand {
    pub target: HandTarget,
    pub shape: HandShape,
    /// For CROWDC_HAND_TARGET_POINT.
    pub point: [f64; 3],
    /// When it set off, and the length of its gesture, by the end of which it is there.
    pub start: f64,
    pub length: f64,
    /// The name of the part that it holds, or null. Then that part's object, unless an edit has removed it, and its item.
    pub holds: *const c_char,
    pub object: *const c_char,
    pub item: u32,
}

/// What an agent's body is doing. Times are seconds since step 0. The names are as those of CrowdcActivity.
#[repr(C)]
pub struct BodyState {
    pub id: u64,
    /// The CHARACTER that plays it, or null.
    pub character: *const c_char,
    /// The latest action that is underway, or null. Its length is 0 if it has no set end.
    pub clip: *const c_char,
    pub clip_start: f64,
    pub clip_length: f64,
    pub posture: *const c_char,
    /// Its group's emotion, from -1 for the lowest, through 0 for the default, to 1 for the highest.
    pub mood: f32,
    /// How far its legs are through a cycle of two steps, from 0 up to 1. The left heel strikes at 0.
    pub gait_phase: f32,
    /// The velocity that its own legs gave it, without that of an escalator, a lift or a bus.
    pub gait_velocity: [f32; 2],
    pub has_gaze: bool,
    /// The point at which it looks.
    pub gaze: [f64; 3],
    /// The left hand, and then the right.
    pub hands: [Hand; 2],
}

impl Hand {
    #[inline]
    fn of<'w>(hand: crowdc::Hand<'w>, objects: &[&'w str], names: &mut RecentNames<'w>) -> Hand {
        let mut own = Hand {
            target: HandTarget::None,
            shape: HandShape::Grasp,
            point: [0.0; 3],
            start: 0.0,
            length: 0.0,
            holds: ptr::null(),
            object: ptr::null(),
            item: 0,
        };
        if let Some(reach) = hand.reach {
            (own.start, own.length) = (reach.start, reach.length);
            (own.target, own.point) = match reach.target {
                crowdc::HandTarget::Point(point) => (HandTarget::Point, point),
                crowdc::HandTarget::Mouth => (HandTarget::Mouth, own.point),
                crowdc::HandTarget::Ahead => (HandTarget::Ahead, own.point),
            };
            own.shape = match reach.shape {
                crowdc::HandShape::Grasp => HandShape::Grasp,
                crowdc::HandShape::Point => HandShape::Point,
                crowdc::HandShape::Pinch => HandShape::Pinch,
                crowdc::HandShape::Flat => HandShape::Flat,
                crowdc::HandShape::Fist => HandShape::Fist,
            };
        }
        if let Some(held) = hand.holds {
            (own.holds, own.item) = (names.of(Some(held.part)), held.item);
            own.object = names.of(held.object.map(|index| objects[index]));
        }
        own
    }
}

/// What everyone's body is doing, in the order of crowdc_agents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_body_states(
    world: *mut World,
    first: *mut *const BodyState,
    count: *mut usize,
) -> Status {
    with(world, |world, Lent { names, body_states, .. }| {
        let (scene, mut names) = (world.scene(), RecentNames::new(names));
        let (objects, characters) = (Vec::from_iter(scene.objects()), Vec::from_iter(scene.characters()));
        let all = world.agent_views().map(|view| {
            let state = view.body_state();
            BodyState {
                id: state.id,
                character: names.of(view.character().map(|index| characters[index])),
                clip: names.of(state.clip.map(|clip| clip.name)),
                clip_start: state.clip.map_or(0.0, |clip| clip.start),
                clip_length: state.clip.and_then(|clip| clip.length).unwrap_or(0.0),
                posture: names.of(state.posture),
                mood: state.mood,
                gait_phase: state.gait_phase,
                gait_velocity: state.gait_velocity,
                has_gaze: state.gaze.is_some(),
                gaze: state.gaze.unwrap_or_default(),
                hands: state.hands.map(|hand| Hand::of(hand, &objects, &mut names)),
            }
        });
        lend(first, count, body_states, |array| array.extend(all))
    })
}

/// How a part is turned about its object's origin, before it is moved by its translation.
#[repr(C)]
pub struct Rotation {
    /// x, y, height, and then the real part.
    pub quaternion: [f64; 4],
}

/// The rotation of each part of each object, in the order of crowdc_objects.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_part_rotations(
    world: *mut World,
    first: *mut *const Rotation,
    count: *mut usize,
) -> Status {
    with(world, |world, Lent { rotations, .. }| {
        let all = world.objects().flat_map(|object| object.parts);
        lend(first, count, rotations, |array| {
            array.extend(all.map(|it| Rotation { quaternion: it.rotation }))
        })
    })
}
