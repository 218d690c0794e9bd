//! Reads the CSV files that the command writes.

use std::collections::BTreeMap;

use crate::project::Project;

pub struct Sheet(pub Vec<BTreeMap<String, String>>);

impl Project {
    /// The call must end well.
    pub fn succeed(&self, arguments: &str) -> String {
        let reply = self.call(arguments);
        assert_eq!(reply.status, 0, "{}", reply.stderr);
        reply.stderr
    }

    pub fn sheet(&self, name: &str) -> Sheet {
        let mut reader = csv::Reader::from_path(self.path(name)).unwrap();
        Sheet(reader.deserialize().map(Result::unwrap).collect())
    }
}

impl Sheet {
    pub fn texts(&self, column: &str) -> Vec<&str> {
        self.0.iter().map(|row| row[column].as_str()).collect()
    }

    /// An empty cell counts as 0.
    pub fn numbers(&self, column: &str) -> Vec<f64> {
        self.texts(column)
            .iter()
            .map(|cell| if cell.is_empty() { 0.0 } else { cell.parse().unwrap() })
            .collect()
    }

    pub fn sum(&self, column: &str) -> f64 {
        self.numbers(column).iter().sum()
    }

    pub fn max(&self, column: &str) -> f64 {
        self.numbers(column).into_iter().fold(f64::NEG_INFINITY, f64::max)
    }
}
