//! What a shot keeps of each person and each prop, and how that lies in the spool.

use crowdc_figures::{Appearance, Figure, Transform};
use glam::{Quat, Vec3, Vec4};

use super::spool::Stream;
use crate::figures::Posed;
use crate::figures::set::Stance;

/// A rotation's parts are kept as this many times their value.
pub const UNIT: f32 = i16::MAX as f32;
/// A joint has moved once a part of its rotation differs by more than this from the first frame's.
const JITTER: i16 = 2;

/// A rotation, as glTF stores it.
pub type Packed = [i16; 4];

#[inline]
fn pack(rotation: Quat) -> Packed {
    let scaled = Vec4::from(rotation) * UNIT;
    (scaled + Vec4::splat(0.5).copysign(scaled)).to_array().map(|part| part as i16)
}

/// No joint turns by more than half a turn, so this keeps a joint's rotations on one side.
#[inline]
fn pack_joint(rotation: Quat) -> Packed {
    pack(if rotation.w < 0.0 { -rotation } else { rotation })
}

pub fn unpack(packed: Packed) -> Quat {
    Quat::from_array(packed.map(f32::from)).normalize()
}

/// A person has a record for each frame from its first on. A record is the placement's rotation, each joint's
/// rotation, the placement's translation, and each sliding joint's offset.
pub struct PersonTrack {
    pub id: u64,
    /// With its first group, if it has one.
    pub name: String,
    /// An index into the cast.
    pub figure: usize,
    pub appearance: Appearance,
    pub first_frame: u32,
    pub frames: u32,
    /// By joint: its rotation in the first frame, and whether it has differed since.
    pub firsts: Vec<Packed>,
    pub has_moved: Vec<bool>,
    pub moving: usize,
    pub stream: Stream,
    /// The last frame's rotation of the placement. Readers that blend parts one by one need the next on its side.
    facing: Quat,
}

impl PersonTrack {
    pub fn new(posed: &Posed, group: Option<String>, frame: u32) -> PersonTrack {
        let id = posed.id();
        PersonTrack {
            id,
            name: group.map_or_else(|| format!("person {id}"), |group| format!("person {id} ({group})")),
            figure: posed.cast_index,
            appearance: posed.appearance,
            first_frame: frame,
            frames: 0,
            firsts: posed.pose.rotations.iter().copied().map(pack_joint).collect(),
            has_moved: vec![false; posed.pose.rotations.len()],
            moving: 0,
            stream: Stream::default(),
            facing: posed.pose.placement.rotation,
        }
    }

    pub fn end_frame(&self) -> u32 {
        self.first_frame + self.frames
    }

    #[inline]
    pub fn push(&mut self, Posed { pose, figure, .. }: &Posed) {
        self.frames += 1;
        let Transform { rotation, translation } = pose.placement;
        self.facing = if rotation.dot(self.facing) < 0.0 { -rotation } else { rotation };
        let tail = &mut self.stream.tail;
        tail.extend_from_slice(pack(self.facing).map(i16::to_le_bytes).as_flattened());
        for ((&rotation, first), has_moved) in
            pose.rotations.iter().zip(&self.firsts).zip(&mut self.has_moved)
        {
            let packed = pack_joint(rotation);
            tail.extend_from_slice(packed.map(i16::to_le_bytes).as_flattened());
            if !*has_moved && (0..4).any(|part| packed[part].abs_diff(first[part]) > JITTER as u16) {
                *has_moved = true;
                self.moving += 1;
            }
        }
        for point in
            std::iter::once(translation).chain(figure.sliding.iter().map(|&joint| pose.offsets[joint]))
        {
            tail.extend_from_slice(point.to_array().map(f32::to_le_bytes).as_flattened());
        }
    }
}

/// The records of a person, read back.
#[derive(Copy, Clone)]
pub struct Records<'a> {
    bytes: &'a [u8],
    joints: usize,
    size: usize,
}

/// One frame of a person.
#[derive(Copy, Clone)]
pub struct Record<'a> {
    rotations: &'a [[u8; 8]],
    points: &'a [[u8; 12]],
}

impl<'a> Records<'a> {
    pub fn new(bytes: &'a [u8], figure: &Figure) -> Records<'a> {
        let joints = figure.joints.len();
        Records { bytes, joints, size: 8 * (1 + joints) + 12 * (1 + figure.sliding.len()) }
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Record<'a>> {
        self.bytes.chunks_exact(self.size).map(move |record| {
            let (rotations, points) = record.split_at(8 * (1 + self.joints));
            Record { rotations: rotations.as_chunks().0, points: points.as_chunks().0 }
        })
    }
}

/// Each value comes as its bytes in glTF.
impl Record<'_> {
    #[inline]
    pub fn facing(self) -> [u8; 8] {
        self.rotations[0]
    }

    #[inline]
    pub fn rotation(self, joint: usize) -> [u8; 8] {
        self.rotations[1 + joint]
    }

    #[inline]
    pub fn position(self) -> [u8; 12] {
        self.points[0]
    }

    /// `slot` counts the sliding joints.
    #[inline]
    pub fn offset(self, slot: usize) -> [u8; 12] {
        self.points[1 + slot]
    }
}

#[inline]
pub fn as_packed(bytes: [u8; 8]) -> Packed {
    std::array::from_fn(|part| i16::from_le_bytes(bytes.as_chunks().0[part]))
}

#[inline]
pub fn as_point(bytes: [u8; 12]) -> Vec3 {
    Vec3::from_array(std::array::from_fn(|part| f32::from_le_bytes(bytes.as_chunks().0[part])))
}

/// A prop has a key only for a frame in which it changes, and for the frame before.
pub struct PropTrack {
    pub name: String,
    /// The indices of its object and of its prop there. Something in a hand has those of where it came from.
    pub source: (usize, usize),
    pub first: Stance,
    /// Its last key.
    last: (u32, Stance),
    has_appeared: bool,
    /// There are none until it changes.
    pub keys: usize,
    pub stream: Stream,
}

/// A key is the frame, the translation, the rotation, the value, and 1 or 0 for whether it is shown.
const KEY_NUMBERS: usize = 10;

impl PropTrack {
    pub fn new(name: String, source: (usize, usize), first: Stance) -> PropTrack {
        PropTrack {
            name,
            source,
            first,
            last: (0, first),
            has_appeared: false,
            keys: 0,
            stream: Stream::default(),
        }
    }

    pub fn is_ever_shown(&self) -> bool {
        self.first.is_shown || self.has_appeared
    }

    pub fn last_frame(&self) -> u32 {
        self.last.0
    }

    pub fn stance(&self) -> Stance {
        self.last.1
    }

    pub fn set(&mut self, frame: u32, mut stance: Stance) {
        let (last_frame, last) = self.last;
        if stance.transform.rotation.dot(last.transform.rotation) < 0.0 {
            stance.transform.rotation = -stance.transform.rotation;
        }
        if frame == 0 {
            (self.first, self.last) = (stance, (0, stance));
        } else if stance != last {
            if self.keys == 0 {
                self.push(0, last);
            }
            if last_frame + 1 < frame {
                self.push(frame - 1, last);
            }
            self.push(frame, stance);
        }
    }

    fn push(&mut self, frame: u32, stance: Stance) {
        let Transform { rotation, translation } = stance.transform;
        let numbers = [frame as f32].into_iter().chain(translation.to_array()).chain(rotation.to_array());
        self.stream
            .tail
            .extend(numbers.chain([stance.value, stance.is_shown.into()]).flat_map(f32::to_le_bytes));
        self.last = (frame, stance);
        self.has_appeared |= stance.is_shown;
        self.keys += 1;
    }
}

/// The keys of a prop, read back.
pub fn keys_in(bytes: &[u8]) -> impl Iterator<Item = (u32, Stance)> + Clone {
    bytes.as_chunks::<4>().0.chunks_exact(KEY_NUMBERS).map(|key| {
        let numbers: [f32; KEY_NUMBERS] = std::array::from_fn(|at| f32::from_le_bytes(key[at]));
        let transform = Transform {
            translation: Vec3::from_slice(&numbers[1..]),
            rotation: Quat::from_slice(&numbers[4..]),
        };
        (numbers[0] as u32, Stance { transform, value: numbers[8], is_shown: numbers[9] != 0.0 })
    })
}
