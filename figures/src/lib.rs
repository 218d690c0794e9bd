//! Poses for the bodies of a crowd. This crate is internal, and has no stable API.
//!
//! It knows nothing of the simulation. An [`Animator`] is told what one body is doing at each frame, and works out a
//! [`Pose`] in two stages. First the built-in human or an author's clips give the whole body. Then inverse kinematics
//! turns the head and the arms, in the same way for any skeleton.
//!
//! Space has y up, and a figure faces +z. A *yaw* is a turn from +z toward +x, in radians.

mod animator;
mod baking;
mod character;
mod figure;
mod human;
mod ik;
mod input;
mod looking;
mod maths;
mod pose;
mod reaching;
mod rig;
mod sampled;

pub use animator::Animator;
pub use baking::{Baked, BakedAction, BakedGait};
pub use crowdc_models::{Image, Joint, Material, Mesh, Side, Vertex};
pub use figure::{Appearance, Figure, LEVELS_OF_DETAIL, Outfit};
pub use input::{Action, Foothold, Ground, HandInput, Input, Reach, Target};
pub use pose::{Pose, Transform};
pub use rig::{Arm, Grip, GripPose, Head, Limb, Rig};
pub use sampled::SampledClip;
