//! Measures of a run, taken from its trajectory and trace. Steps are the default 0.1 s.

use serde_json::Value;

use crate::project::Project;
use crate::run::{Row, Run};

pub fn simulate(scene: &str, seconds: u32) -> Run {
    Project::new(&[("scene.vic", scene)]).run(&format!(". --duration {seconds}"))
}

/// The scene with the words added to its end, and the scene as it is.
pub fn with_and_without(scene: &str, words: &str, seconds: u32) -> [Run; 2] {
    [words, ""].map(|words| simulate(&format!("{scene} {words}"), seconds))
}

/// The greatest less the least.
pub fn range(values: impl IntoIterator<Item = f64>) -> f64 {
    let ends = (f64::INFINITY, f64::NEG_INFINITY);
    let (least, greatest) = values.into_iter().fold(ends, |(a, b), value| (a.min(value), b.max(value)));
    assert!(least <= greatest, "there is nothing to measure");
    greatest - least
}

pub fn length(x: f64, y: f64) -> f64 {
    (x * x + y * y).sqrt()
}

impl Run {
    /// Everybody in that frame, by id.
    pub fn frame(&self, frame: u64) -> Vec<&Row> {
        let mut rows: Vec<_> = self.rows.iter().filter(|row| row.frame == frame).collect();
        rows.sort_by_key(|row| row.id);
        assert!(!rows.is_empty(), "nobody is in frame {frame}");
        rows
    }

    pub fn last_frame(&self) -> Vec<&Row> {
        self.frame(self.rows.last().unwrap().frame)
    }

    /// Everybody, at the moment when agent `id` first is as described.
    pub fn frame_when(&self, id: u64, test: impl Fn(&Row) -> bool) -> Vec<&Row> {
        self.frame(self.rows.iter().find(|row| row.id == id && test(row)).expect("it never happens").frame)
    }

    /// The places that an agent arrived at, in order.
    pub fn visits(&self, id: u64) -> Vec<&str> {
        let arrivals = self.traced("arrive").filter(|line| line["agent"] == id);
        arrivals.map(|line| line["place"].as_str().unwrap()).collect()
    }

    pub fn arrivals(&self, place: &str) -> Vec<u64> {
        self.traced("arrive").filter(|line| line["place"] == place).map(|line| whole(line, "step")).collect()
    }

    /// The step and the agent of each `begin` or `end` of an action.
    pub fn actions(&self, name: &str, phase: &str) -> Vec<(u64, u64)> {
        let lines = self.traced("action").filter(|line| line["name"] == name && line["phase"] == phase);
        lines.map(|line| (whole(line, "step"), whole(line, "agent"))).collect()
    }

    /// The trace's lines of those kinds, each as its step and its words.
    pub fn timeline(&self, kinds: &[&str]) -> Vec<String> {
        let lines = self.trace.iter().filter(|line| kinds.iter().any(|kind| line["kind"] == *kind));
        let shown = |line: &Value| {
            let words = ["kind", "name", "phase", "mode", "group"].map(|field| line[field].as_str());
            format!("{} {}", line["step"], words.into_iter().flatten().collect::<Vec<_>>().join(" "))
        };
        lines.map(shown).collect()
    }

    pub fn groups(&self) -> &[Value] {
        self.summary["groups"].as_array().unwrap()
    }

    pub fn group(&self, name: &str) -> &Value {
        self.groups().iter().find(|group| group["name"] == name).unwrap_or_else(|| panic!("no group {name}"))
    }

    /// How many people are in groups with that emotion or status.
    pub fn people(&self, field: &str, value: &str) -> u64 {
        self.groups().iter().filter(|group| group[field] == value).map(|group| whole(group, "size")).sum()
    }
}

pub fn whole(object: &Value, field: &str) -> u64 {
    object[field].as_u64().unwrap_or_else(|| panic!("no whole number {field} in {object}"))
}
