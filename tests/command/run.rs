//! Runs a project on both back ends, holds them to one result, and reads the output files.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::project::{Project, Reply, json_lines};

pub const OUTPUTS: &str = "--trace trace.jsonl --trajectory trajectory.txt --summary summary.json";

/// All that a run gave, less what depends on the computer's clock.
pub struct Run {
    /// Without the closing summary.
    pub reply: Reply,
    pub summary: Value,
    pub trace: Vec<Value>,
    pub rows: Vec<Row>,
}

/// A line of the trajectory.
#[derive(Debug, PartialEq)]
pub struct Row {
    pub id: u64,
    pub frame: u64,
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl Project {
    /// The run must end well.
    pub fn run(&self, arguments: &str) -> Run {
        let run = self.try_run(arguments);
        assert_eq!(run.reply.status, 0, "{}", run.reply.stderr);
        run
    }

    pub fn try_run(&self, arguments: &str) -> Run {
        let [jit, interpreter] = ["jit", "interp"].map(|backend| {
            Run::read(self, self.call(&format!("run {arguments} --backend {backend} {OUTPUTS}")))
        });
        jit.assert_same_as(&interpreter);
        jit
    }
}

impl Run {
    pub fn read(project: &Project, mut reply: Reply) -> Run {
        assert!(matches!(reply.status, 0 | 3), "the run did not start:\n{}", reply.stderr);
        let messages = reply.stderr.split_inclusive('\n').take_while(|line| !line.contains("× real time"));
        reply.stderr = messages.collect();
        let mut summary: Value = serde_json::from_str(&project.read("summary.json")).unwrap();
        summary.as_object_mut().unwrap().remove("seconds");
        let trajectory = project.read("trajectory.txt");
        assert!(trajectory.ends_with('\n'), "the last row is cut short");
        let rows = trajectory.lines().filter(|line| !line.starts_with('#')).map(Row::parse).collect();
        Run { reply, summary, trace: json_lines(&project.read("trace.jsonl")), rows }
    }

    pub fn assert_same_as(&self, other: &Run) {
        assert_eq!(self.reply, other.reply);
        assert_eq!(self.summary, other.summary);
        assert!(self.trace == other.trace, "the traces differ");
        assert!(self.rows == other.rows, "the trajectories differ");
    }

    /// Those of the summary.
    pub fn figures<const N: usize>(&self, names: [&str; N]) -> [u64; N] {
        names.map(|name| self.summary[name].as_u64().unwrap_or_else(|| panic!("no whole number {name}")))
    }

    pub fn traced(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.trace.iter().filter(move |line| line["kind"] == kind)
    }

    pub fn frames_of(&self, id: u64) -> BTreeSet<u64> {
        self.rows.iter().filter(|row| row.id == id).map(|row| row.frame).collect()
    }
}

impl Row {
    fn parse(line: &str) -> Row {
        let [id, frame, x, y, z] = line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("not `id frame x y z`: {line}")
        };
        let (id, frame) = (id.parse().unwrap(), frame.parse().unwrap());
        Row { id, frame, x: x.parse().unwrap(), y: y.parse().unwrap(), z: z.parse().unwrap() }
    }

    pub fn distance_to(&self, other: &Row) -> f64 {
        let (x, y) = (self.x - other.x, self.y - other.y);
        (x * x + y * y).sqrt()
    }
}
