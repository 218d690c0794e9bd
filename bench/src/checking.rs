//! How the cost of `check` grows with the length of a project, and of a table.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crowdc_compiler::{Files, Options, compile};
use crowdc_runtime::{BUILTINS, Backend, Settings, World};

use crate::disk::Disk;
use crate::{generated, medians, seconds, verdict};

/// In memory, so that no disk is timed.
struct Project {
    first: PathBuf,
    texts: BTreeMap<String, String>,
}

impl Files for Project {
    fn read(&self, path: &Path, _limit: usize) -> Result<Vec<u8>, String> {
        let text = path.to_str().and_then(|name| self.texts.get(name));
        text.map(|text| text.as_bytes().to_vec()).ok_or_else(|| "no such file".into())
    }

    fn identity(&self, path: &Path) -> PathBuf {
        path.into()
    }

    fn library(&self) -> Vec<(&str, &str)> {
        Disk.library()
    }
}

impl Project {
    fn new(lines: usize) -> Project {
        let files = generated::project(lines);
        Project { first: files[0].0.clone().into(), texts: files.into_iter().collect() }
    }

    /// A scene with one source for each row of a table.
    fn with_table(rows: usize) -> Project {
        let scene = "TABLE demand FILE \"demand.csv\"
            WALKABLE (0 0) (100 20)
            FOR i IN 0..9  door[i] REGION ((10 * i) 0) ((10 * i + 4) 4)  END
            FOR row IN demand
              GROUP flow[row] SIZE row.people IN row.origin RATE (row.people / 60.0) FROM row.time
                GOES TO row.destination LEAVES
            END";
        let mut table = String::from("Time;Origin;Destination;People\n");
        for row in 0..rows {
            let (hour, minute) = (row / 60 % 24, row % 60);
            table +=
                &format!("{hour}:{minute:02};door_{};door_{};{}\n", row % 10, row / 10 % 10, 1 + row % 7);
        }
        let texts = [("a.vic".into(), scene.into()), ("demand.csv".into(), table)].into();
        Project { first: "a.vic".into(), texts }
    }

    /// The milliseconds for the scripts, and for all that `check` does.
    fn cost(&self) -> [f64; 2] {
        let mut program = None;
        let scripts = seconds(|| {
            let compiled = compile(self, std::slice::from_ref(&self.first), &Options::new(&BUILTINS));
            assert_eq!(compiled.diagnostics, []);
            program = compiled.program;
        });
        let program = Arc::new(program.expect("it has no errors"));
        let settings = Settings { backend: Backend::Interpreter, ..Settings::default() };
        let scene = seconds(|| assert_eq!(World::new(program, &settings).expect("it loads").warnings(), []));
        [scripts * 1e3, (scripts + scene) * 1e3]
    }
}

pub fn growth() -> bool {
    println!("Checking a project in all three languages: ms");
    tenfold("lines", Project::new)
}

pub fn tables() -> bool {
    println!("Checking a scene with a source for each row of a table: ms");
    tenfold("rows", Project::with_table)
}

fn tenfold(unit: &str, project: fn(usize) -> Project) -> bool {
    let [short, long] = [10_000, 100_000].map(project);
    let [short_scripts, short_all, long_scripts, long_all] = medians(|| {
        let [[a, b], [c, d]] = [short.cost(), long.cost()];
        [a, b, c, d]
    });
    println!("{unit:>9}   scripts  with the scene");
    println!("    10000 {short_scripts:9.1} {short_all:15.1}");
    println!("   100000 {long_scripts:9.1} {long_all:15.1}");
    println!("    ratio {:9.2} {:15.2}", long_scripts / short_scripts, long_all / short_all);
    verdict("a ratio of at most 12", long_all <= 12.0 * short_all)
}
