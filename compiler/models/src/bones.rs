//! Which joints of a skeleton are its limbs, spine and head.

use crate::model::Model;

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::Left, Side::Right];

    /// The sign of x on that side.
    pub fn sign(self) -> f32 {
        if self == Side::Left { 1.0 } else { -1.0 }
    }
}

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Bone {
    Spine,
    Head,
    UpperArm(Side),
    Forearm(Side),
    Hand(Side),
    Thigh(Side),
    Shin(Side),
    Foot(Side),
}

impl Bone {
    pub fn all() -> impl Iterator<Item = Bone> {
        let limbs = [Bone::UpperArm, Bone::Forearm, Bone::Hand, Bone::Thigh, Bone::Shin, Bone::Foot];
        [Bone::Spine, Bone::Head].into_iter().chain(limbs.into_iter().flat_map(|limb| Side::BOTH.map(limb)))
    }

    /// Its side, its name in scenes, and what Mixamo, Unreal, Unity, Rigify, VRM and others call it.
    fn naming(self) -> (Option<Side>, &'static str, &'static [&'static str]) {
        match self {
            Bone::Spine => (None, "spine", &["spine", "spine1", "abdomen", "torso", "chest"]),
            Bone::Head => (None, "head", &["head", "spine6"]),
            Bone::UpperArm(side) => (Some(side), "upper_arm", &["upperarm", "arm"]),
            Bone::Forearm(side) => (Some(side), "forearm", &["forearm", "lowerarm", "elbow"]),
            Bone::Hand(side) => (Some(side), "hand", &["hand", "wrist", "palm", "fist"]),
            Bone::Thigh(side) => (Some(side), "thigh", &["thigh", "upperleg", "upleg"]),
            Bone::Shin(side) => (Some(side), "shin", &["shin", "lowerleg", "calf", "knee", "leg"]),
            Bone::Foot(side) => (Some(side), "foot", &["foot", "ankle"]),
        }
    }

    /// As a scene writes it, such as `left_forearm`.
    pub fn name(self) -> String {
        match self.naming() {
            (Some(Side::Left), name, _) => format!("left_{name}"),
            (Some(Side::Right), name, _) => format!("right_{name}"),
            (None, name, _) => name.into(),
        }
    }

    /// The bone that it must hang from, directly or not.
    pub fn above(self) -> Option<Bone> {
        match self {
            Bone::Forearm(side) => Some(Bone::UpperArm(side)),
            Bone::Hand(side) => Some(Bone::Forearm(side)),
            Bone::Shin(side) => Some(Bone::Thigh(side)),
            Bone::Foot(side) => Some(Bone::Shin(side)),
            Bone::Spine | Bone::Head | Bone::UpperArm(_) | Bone::Thigh(_) => None,
        }
    }
}

/// The joint of each bone that a skeleton has.
#[derive(Clone, Debug, Default)]
pub struct Bones(Vec<(Bone, usize)>);

impl Bones {
    /// Finds bones by their usual names, among the joints that move vertices.
    pub fn guess(model: &Model) -> Bones {
        let is_used = model.joints_in_use();
        let names: Vec<_> = model.joints.iter().map(|joint| plain_name(&joint.name)).collect();
        let find = |bone: Bone| {
            let (side, _, usual) = bone.naming();
            let is_called =
                |joint: usize, name| is_used[joint] && names[joint].0 == side && names[joint].1 == name;
            let joint = usual.iter().find_map(|&name| (0..names.len()).find(|&joint| is_called(joint, name)));
            Some((bone, joint?))
        };
        Bones(Bone::all().filter_map(find).collect())
    }

    pub fn get(&self, bone: Bone) -> Option<usize> {
        self.0.iter().find(|(known, _)| *known == bone).map(|&(_, joint)| joint)
    }

    pub fn set(&mut self, bone: Bone, joint: usize) {
        self.0.retain(|(known, _)| *known != bone);
        self.0.push((bone, joint));
    }

    /// Whether the bone is known, and hangs from the one that it should.
    pub fn is_in_place(&self, bone: Bone, model: &Model) -> bool {
        let Some(joint) = self.get(bone) else { return false };
        bone.above().is_none_or(|above| model.lineage(joint).skip(1).any(|it| Some(it) == self.get(above)))
    }
}

/// The side that a joint's name gives, and the rest of it with no prefix, case, separators or leading zeros.
fn plain_name(name: &str) -> (Option<Side>, String) {
    const NOISE: [&str; 9] = ["mixamorig", "def", "bip", "bip01", "bip001", "j", "c", "cc", "base"];
    let name = name.rsplit([':', '|']).next().unwrap_or(name).to_lowercase();
    let spaced = name.replace("left", " l ").replace("right", " r ").replace("mixamorig", " ");
    let (mut side, mut rest) = (None, String::new());
    for word in spaced.split([' ', '_', '.', '-']).filter(|word| !NOISE.contains(word)) {
        match word {
            "l" => side = Some(Side::Left),
            "r" => side = Some(Side::Right),
            _ => rest += word.trim_start_matches('0'),
        }
    }
    (side, rest)
}
