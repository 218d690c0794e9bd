//! What the tags of a way or a node mean.

use super::Tags;
use crate::map::{Arrows, Mark, Profile};
use crate::network::Marking;
use crate::vehicles::{Kind, Kinds};

#[cfg(feature = "maps")]
#[rustfmt::skip]
const READ: &[&str] = &[
    "access", "area", "bicycle", "bridge", "building", "bus", "crossing", "cycleway", "entrance", "foot", "footway", "height",
    "hgv", "highway", "indoor", "junction", "lanes", "layer", "maxspeed", "motor_vehicle", "motorcar", "name", "oneway", "psv",
    "public_transport", "railway", "restriction", "service", "sidewalk", "tram", "tunnel", "turn", "vehicle", "width",
];

/// Each kind of road with its rank, and its limit in km/h where the map gives none.
#[rustfmt::skip]
const ROADS: &[(&str, u8, f64)] = &[
    ("motorway", 8, 110.0), ("trunk", 7, 80.0), ("primary", 6, 50.0), ("secondary", 5, 50.0), ("tertiary", 4, 50.0),
    ("unclassified", 3, 40.0), ("road", 3, 40.0), ("busway", 3, 50.0), ("residential", 2, 30.0), ("living_street", 1, 12.0),
    ("service", 1, 20.0),
];

#[cfg(feature = "maps")]
pub fn is_read(key: &str) -> bool {
    READ.contains(&key.split(':').next().unwrap_or(key))
}

/// Reads tags, and remembers the values that made no sense.
pub struct Reading<'a> {
    tags: &'a Tags,
    pub odd: Vec<String>,
}

impl<'a> Reading<'a> {
    pub fn new(tags: &'a Tags) -> Reading<'a> {
        Reading { tags, odd: Vec::new() }
    }

    pub fn text(&self, key: &str) -> &'a str {
        self.tags.get(key).map_or("", String::as_str)
    }

    pub fn is(&self, key: &str, values: &[&str]) -> bool {
        values.contains(&self.text(key))
    }

    fn is_set(&self, key: &str) -> bool {
        !self.is(key, &["", "no"])
    }

    /// Of `2;3` it gives the first. A unit may follow.
    fn number(&mut self, key: &str, range: std::ops::RangeInclusive<f64>) -> Option<f64> {
        let text = self.tags.get(key)?;
        let digits = text.find(|it: char| !it.is_ascii_digit() && !".,-".contains(it)).unwrap_or(text.len());
        let factor = match text[digits..].trim() {
            "mph" => 1.609_344,
            "ft" | "'" => 0.3048,
            _ => 1.0,
        };
        let number = text[..digits].replace(',', ".").parse::<f64>().ok().map(|it| it * factor);
        let number = number.filter(|it| range.contains(it));
        // Such as `none`, `walk` or `DE:urban`.
        let is_a_zone = key == "maxspeed"
            && (digits == 0 && text.contains(':') || self.is(key, &["none", "walk", "signals"]));
        if number.is_none() && !is_a_zone {
            self.odd.push(format!("{key}={}", text.chars().take(20).collect::<String>()));
        }
        number
    }

    /// A drive, a yard or the aisle of a car park.
    pub fn is_byway(&self) -> bool {
        self.is("highway", &["service"])
            && (!self.is("service", &["", "alley", "bus"]) || self.is("tunnel", &["building_passage"]))
    }

    /// The profile of a road or of a tram's track, and whether its traffic goes against the order of its nodes.
    pub fn profile(&mut self) -> Option<(Profile, bool)> {
        if self.is("area", &["yes"]) {
            return None;
        }
        let highway = self.text("highway");
        let class = ROADS.iter().find(|it| it.0 == highway.trim_end_matches("_link"));
        let has_rails = self.is("railway", &["tram", "light_rail"]);
        let is_roundabout = self.is("junction", &["roundabout", "circular"]);
        let mut kinds = class.map_or(Kinds::NONE, |class| self.kinds(class.1));
        if has_rails && !self.is("service", &["yard", "siding", "spur", "crossover"]) {
            kinds = kinds | Kinds::TRAMS;
        }
        if kinds == Kinds::NONE || kinds == Kinds::BICYCLES {
            return None;
        }
        let &(_, rank, usual_limit) = class.unwrap_or(&("", 3, 50.0));
        let is_link = highway.ends_with("_link");
        let is_backward =
            self.is("oneway", &["-1", "reverse"]) || self.is("railway:preferred_direction", &["backward"]);
        let is_one_way = is_backward
            || self.is("oneway", &["yes", "true", "1"])
            || self.is("railway:preferred_direction", &["forward"])
            || (is_roundabout || rank == 8) && !self.is("oneway", &["no"]);
        let lanes = self.lanes(is_one_way, if highway == "motorway" { 2.0 } else { 1.0 });
        let limit = self.number("maxspeed", 3.0..=200.0).unwrap_or(if is_link {
            usual_limit.min(60.0)
        } else {
            usual_limit
        });
        let layer = self.number("layer", -5.0..=5.0).map_or(0, |it| it as i8);
        let layer =
            match [self.is_set("bridge"), self.is_set("tunnel") && !self.is("tunnel", &["building_passage"])]
            {
                [true, _] => layer.max(1),
                [_, true] => layer.min(-1),
                _ => layer,
            };
        let mut profile = Profile {
            lanes: if class.is_some() { lanes } else { [1, u8::from(!is_one_way)] },
            cycle_lanes: [false; 2],
            pavements: if class.is_some() { self.pavements(rank) } else { [0.0; 2] },
            limit: limit / 3.6,
            kinds,
            rank: rank - u8::from(is_link && rank > 1),
            layer,
            is_roundabout,
        };
        if kinds.has(Kind::Bicycle) {
            let has = |key: &str| self.is(key, &["lane", "track"]);
            let has_one = ["cycleway", "cycleway:both"].into_iter().any(has);
            let has_any = has_one || has("cycleway:left") || has("cycleway:right");
            profile.cycle_lanes = if is_one_way {
                [has_any, false]
            } else {
                [has_one || has("cycleway:left") && has("cycleway:right"); 2]
            };
        }
        if is_backward {
            profile.pavements.reverse();
        }
        Some((profile, is_backward))
    }

    /// The most particular tag decides.
    fn kinds(&self, rank: u8) -> Kinds {
        let is_busway = self.is("highway", &["busway"]);
        let may = |keys: &[&str], usually: bool| {
            let value =
                keys.iter().chain(&["vehicle", "access"]).map(|key| self.text(key)).find(|it| !it.is_empty());
            value.map_or(usually, |it| {
                !["no", "private", "emergency", "permit", "use_sidepath", "agricultural", "psv", "bus"]
                    .contains(&it)
            })
        };
        let allowed = [
            (Kind::Car, may(&["motorcar", "motor_vehicle"], !is_busway)),
            (Kind::Lorry, may(&["hgv", "motor_vehicle"], !is_busway)),
            (Kind::Bus, may(&["bus", "psv", "motor_vehicle"], true) || self.is("access", &["psv", "bus"])),
            // Cycle paths are not read, so bicycles keep to the road beside one.
            (Kind::Bicycle, may(&["bicycle"], rank < 8) || self.is("bicycle", &["use_sidepath"])),
        ];
        allowed.into_iter().filter(|it| it.1).fold(Kinds::NONE, |all, it| all | Kinds::of(&[it.0]))
    }

    fn lanes(&mut self, is_one_way: bool, usual: f64) -> [u8; 2] {
        let most = f64::from(Profile::MOST_LANES);
        let total = self.number("lanes", 1.0..=2.0 * most);
        let lanes = if is_one_way {
            [total.unwrap_or(usual), 0.0]
        } else {
            let total = total.map(|it| it - self.number("lanes:both_ways", 0.0..=2.0).unwrap_or(0.0));
            let [forward, backward] =
                ["lanes:forward", "lanes:backward"].map(|key| self.number(key, 0.0..=most));
            let rest = |other: Option<f64>| Some(total? - other?);
            let half = total.map_or(usual, |it| it / 2.0);
            [forward.or(rest(backward)), backward.or(rest(forward))].map(|it| it.unwrap_or(half).max(1.0))
        };
        lanes.map(|count| count.min(most) as u8)
    }

    fn pavements(&self, rank: u8) -> [f64; 2] {
        let usually = rank < 7 && !self.is("foot", &["no"]);
        ["left", "right"].map(|side| {
            let keys = [format!("sidewalk:{side}"), "sidewalk:both".into(), "sidewalk".into()];
            let has_one = match keys.iter().map(|key| self.text(key)).find(|it| !it.is_empty()) {
                Some("no" | "none") => false,
                Some(named @ ("left" | "right")) => named == side,
                Some(_) => true,
                None => usually,
            };
            if has_one { if rank > 1 { 3.0 } else { 2.0 } } else { 0.0 }
        })
    }

    /// Forward and backward.
    pub fn arrows(&self, is_one_way: bool) -> [Vec<Arrows>; 2] {
        let forward = if is_one_way { "turn:lanes" } else { "turn:lanes:forward" };
        [forward, "turn:lanes:backward"].map(|key| {
            let lane = |text: &str| Arrows {
                left: text.split(';').any(|it| it.ends_with("left") && !it.starts_with("merge")),
                right: text.split(';').any(|it| it.ends_with("right") && !it.starts_with("merge")),
                through: text.split(';').any(|it| {
                    matches!(it, "" | "none" | "through")
                        || it.starts_with("merge")
                        || it.starts_with("slight")
                }),
            };
            self.tags.get(key).map_or_else(Vec::new, |text| text.split('|').map(lane).collect())
        })
    }

    /// The width of a way that people walk on at ground level.
    pub fn footpath_width(&mut self) -> Option<f64> {
        let is_path = self.is("highway", &["footway", "path", "pedestrian", "steps", "platform"])
            || self.is("public_transport", &["platform"])
            || self.is("highway", &["cycleway"]) && self.is("foot", &["yes", "designated"]);
        let is_below =
            self.is("tunnel", &["yes"]) || self.text("layer").starts_with('-') || self.is_set("indoor");
        let is_barred = self.is("access", &["private", "no"]) && !self.is_set("foot")
            || self.is("foot", &["no", "private"]);
        let usual = if self.is("highway", &["pedestrian"]) { 6.0 } else { 2.5 };
        (is_path && !is_below && !is_barred)
            .then(|| self.number("width", 0.0..=40.0).unwrap_or(usual).max(2.0))
    }

    pub fn building_height(&mut self) -> Option<f64> {
        let stands = self.is_set("building")
            && !self.is("building", &["roof"])
            && !self.text("layer").starts_with('-');
        stands.then(|| {
            let storeys = self.number("building:levels", 0.0..=200.0);
            self.number("height", 0.0..=1000.0).or(storeys.map(|it| 3.0 * it)).unwrap_or(9.0)
        })
    }

    /// Of a node on a road.
    pub fn marks(&self) -> Vec<Mark> {
        let is_crossing = (self.is("highway", &["crossing"])
            || self.is("railway", &["crossing", "tram_crossing"])
            || self.is_set("crossing"))
            && !self.is("crossing", &["no"]);
        let has_signal = self.is("highway", &["traffic_signals"])
            || self.is("crossing", &["traffic_signals"])
            || self.is("crossing:signals", &["yes"]);
        let is_unmarked = self.is("crossing", &["unmarked", "informal"])
            || self.is("crossing:markings", &["no"])
            || self.is_set("railway");
        let marks = [
            (is_crossing, Mark::Crossing(if is_unmarked { Marking::Unmarked } else { Marking::Zebra })),
            (has_signal && !self.is_set("railway"), Mark::Signal),
            (self.is("highway", &["give_way", "stop"]), Mark::GiveWay),
        ];
        marks.into_iter().filter(|it| it.0).map(|it| it.1).collect()
    }

    /// Whether a stop is for trams, if it is one.
    pub fn stop(&self) -> Option<bool> {
        let is_for_trams = self.is("railway", &["tram_stop", "stop"])
            || self.is("public_transport", &["stop_position"]) && self.is("tram", &["yes"]);
        (is_for_trams || self.is("highway", &["bus_stop"])).then_some(is_for_trams)
    }
}
