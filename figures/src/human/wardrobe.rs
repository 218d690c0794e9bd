//! The builds, clothes and colours that people are dealt.

use crowdc_models::Material;

use crate::figure::Outfit;
use crate::maths::{mix, scatter};

/// The counts share no factor with each other or with the stances, so the mixes repeat only after thousands of ids.
const OUTFITS: u64 = 77;
const STATURES: u64 = 61;
/// Women are shorter by this much on average.
const WOMENS_SCALE: f32 = 0.935;

/// A part of the surface that has a colour of its own. It is the index of that material.
#[derive(Copy, Clone, PartialEq)]
pub enum Zone {
    Top,
    Bottom,
    Skin,
    Hair,
    Shoes,
    Eyes,
    Lips,
}

impl Zone {
    pub const ALL: [Zone; 7] =
        [Zone::Top, Zone::Bottom, Zone::Skin, Zone::Hair, Zone::Shoes, Zone::Eyes, Zone::Lips];

    pub fn name(self) -> &'static str {
        ["top", "bottom", "skin", "hair", "shoes", "eyes", "lips"][self as usize]
    }
}

#[derive(Copy, Clone, PartialEq)]
pub enum Hair {
    Short,
    Bob,
    Long,
    Bun,
}

pub struct Build {
    pub is_woman: bool,
    /// From −1 for slight to 1 for stout.
    pub weight: f32,
    pub hair: Hair,
    pub has_long_sleeves: bool,
    pub has_skirt: bool,
}

const fn man(weight: f32, has_long_sleeves: bool) -> Build {
    Build { is_woman: false, weight, hair: Hair::Short, has_long_sleeves, has_skirt: false }
}

const fn woman(weight: f32, hair: Hair, has_long_sleeves: bool, has_skirt: bool) -> Build {
    Build { is_woman: true, weight, hair, has_long_sleeves, has_skirt }
}

pub const BUILDS: [Build; 6] = [
    woman(-0.4, Hair::Long, true, false),
    man(0.0, true),
    woman(0.0, Hair::Bun, false, true),
    man(-0.5, false),
    woman(0.7, Hair::Bob, true, false),
    man(0.9, true),
];

const SKINS: [u32; 7] = [0xf0c8ac, 0xe6b593, 0xd9a17b, 0xc58a62, 0xa06c48, 0x7c5033, 0x5a3a28];
/// From the darkest to the lightest.
const HAIRS: [u32; 7] = [0x17130f, 0x261a12, 0x3d2a1b, 0x5f3f24, 0x8a4a26, 0xbd9a5c, 0xa9a7a3];
const TOPS: [u32; 17] = [
    0xe9e7e0, 0x2c3e5c, 0xa8332f, 0x3f6b4f, 0xd6a335, 0x7fa6c9, 0x30323a, 0x8b8f96, 0xc9704a, 0x6d4a7e,
    0x2f7f86, 0xd9a0a8, 0xb9ab8c, 0x3a62a8, 0x6e2a38, 0x87975a, 0xd8dfe8,
];
const BOTTOMS: [u32; 8] = [0x2b3a55, 0x24252b, 0x4a6283, 0x55585f, 0xa8966f, 0x4b3b2e, 0x3a4535, 0x1f2940];
const SHOES: [u32; 5] = [0x1c1c1f, 0x4a2f1d, 0xdcdcd8, 0x2a2420, 0x555a63];
const EYES: u32 = 0x1d1612;

fn material(srgb: u32, tint: [f32; 3]) -> Material {
    let [_, red, green, blue] = srgb.to_be_bytes();
    let colour = Material::linear([red, green, blue]);
    Material { colour: [0, 1, 2].map(|part| colour[part] * tint[part]), texture: None, is_cut_out: false }
}

pub fn outfits() -> Vec<Outfit> {
    let outfit = |number: u64| {
        let pick =
            |which: u64, colours: &[u32]| colours[(scatter(number, which) * colours.len() as f32) as usize];
        let build = (number % BUILDS.len() as u64) as usize;
        let skin = pick(10, &SKINS);
        let hair = pick(11, if SKINS[..3].contains(&skin) { &HAIRS } else { &HAIRS[..3] });
        let colour = |zone| match zone {
            Zone::Top => material(TOPS[number as usize % TOPS.len()], [1.0; 3]),
            Zone::Bottom => material(pick(12, &BOTTOMS), [1.0; 3]),
            Zone::Skin => material(skin, [1.0; 3]),
            Zone::Hair => material(hair, [1.0; 3]),
            Zone::Shoes => material(pick(13, &SHOES), [1.0; 3]),
            Zone::Eyes => material(EYES, [1.0; 3]),
            Zone::Lips => material(skin, [0.68, 0.42, 0.45]),
        };
        let scale = if BUILDS[build].is_woman { WOMENS_SCALE } else { 1.0 };
        Outfit { build, materials: Zone::ALL.map(colour).into(), scale }
    };
    (0..OUTFITS).map(outfit).collect()
}

pub fn statures() -> Vec<f32> {
    (0..STATURES).map(|number| mix(0.92, 1.09, (scatter(number, 20) + scatter(number, 21)) / 2.0)).collect()
}
