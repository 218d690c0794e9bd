//! A small project in all three languages, with no problems.

pub const SCENE: &str = "town.vic";
pub const PEOPLE: &str = "parts/people.hpts";
pub const WELL: &str = "parts/well.sobj";

pub const FILES: [(&str, &str); 3] = [
    (SCENE, include_str!("town/town.vic")),
    (PEOPLE, include_str!("town/parts/people.hpts")),
    (WELL, include_str!("town/parts/well.sobj")),
];
