//! `--html`, and how a replay is thinned.

use std::fs;
use std::process::Command;

use crowdc::viewer::Replay;
use crowdc::{Ending, Recorder};

use crate::{ROOM, anew, program_of, step_of, world_of};

fn data<'a>(page: &'a str, kind: &str) -> Vec<&'a str> {
    let start = format!("<script type=\"text/plain\" data-kind=\"{kind}\">");
    page.lines().filter_map(|line| line.strip_prefix(&start)?.strip_suffix("</script>")).collect()
}

fn steps_in(page: &str) -> Vec<u64> {
    let frames = data(page, "frame").into_iter();
    frames
        .map(|text| step_of(&base64::Engine::decode(&base64::prelude::BASE64_STANDARD, text).unwrap()))
        .collect()
}

/// The page of a replay that `record` has shown some worlds to.
fn page_of(title: &str, max_bytes: usize, record: impl FnOnce(&mut dyn Recorder)) -> String {
    let mut page = Vec::new();
    let mut replay = Replay::new(title, &mut page).max_bytes(max_bytes);
    record(&mut replay);
    replay.finish(&world_of(ROOM).summary()).unwrap();
    String::from_utf8(page).unwrap()
}

fn record(steps: u64, max_bytes: usize) -> String {
    page_of("", max_bytes, |replay| {
        let mut world = world_of(ROOM);
        for _ in 0..steps {
            replay.before_step(&world).unwrap();
            world.step().unwrap();
        }
        replay.stop(&world, Ending::Time).unwrap();
    })
}

#[test]
fn a_long_replay_is_thinned_evenly_to_its_size() {
    let page = record(1001, 12_000);
    let stride: usize = data(&page, "stride")[0].parse().unwrap();
    assert_eq!(steps_in(&page), Vec::from_iter((0..1001).step_by(stride).chain([1001])));
    assert!((2500..16_000).contains(&(page.len() - record(0, 12_000).len())));
}

#[test]
fn the_ends_are_kept_in_no_room_at_all() {
    assert_eq!(steps_in(&record(100, 0)), [0, 100]);
}

#[test]
fn a_replay_follows_rewinds_and_edits() {
    let program = program_of(ROOM);
    let page = page_of("", usize::MAX, |replay| {
        let mut world = anew(&program);
        for _ in 0..10 {
            replay.before_step(&world).unwrap();
            world.step().unwrap();
        }
        for (mut world, steps) in [(anew(&program), 3), (world_of(ROOM), 4)] {
            (0..steps).for_each(|_| world.step().unwrap());
            replay.before_step(&world).unwrap();
        }
    });
    assert_eq!((steps_in(&page), data(&page, "scene").len()), (vec![0, 1, 2, 3, 4], 2));
}

#[test]
fn markup_in_a_title_stays_data() {
    let title = "</script><!--<script>\n\"";
    let page_with = |title| page_of(title, usize::MAX, |replay| replay.before_step(&world_of(ROOM)).unwrap());
    let page = page_with(title);
    assert_eq!(page.matches('<').count(), page_with("plain").matches('<').count());
    assert_eq!(serde_json::from_str::<serde_json::Value>(data(&page, "scene")[0]).unwrap()["title"], title);
}

#[test]
fn the_command_writes_a_whole_replay_also_after_a_fault_and_spares_its_inputs() {
    let folder = tempfile::tempdir().unwrap();
    let machine = "SMACHINE Doomed; { VARIABLES { integer left = 3; } INITIAL a; STATES { a; {{ left--; print(6 / left); }} } }";
    fs::write(folder.path().join("doomed.hpts"), machine).unwrap();
    fs::write(folder.path().join("room.vic"), format!("IMPORT \"doomed.hpts\"\n{ROOM} RUNS Doomed")).unwrap();
    let run = |steps, page| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_crowdc"));
        command.args(["run", "room.vic", "--steps", steps, "--html", page]).current_dir(folder.path());
        (command.output().unwrap().status.code(), fs::read_to_string(folder.path().join(page)).unwrap())
    };
    for (steps, status, frames) in [("0", 0, vec![0]), ("1", 0, vec![0, 1]), ("9", 3, vec![0, 1, 2])] {
        let (code, page) = run(steps, "run.html");
        assert_eq!((code, steps_in(&page)), (Some(status), frames));
        assert!(page.ends_with("new Page().start();\n</script>\n"));
    }
    assert_eq!(run("1", "doomed.hpts"), (Some(2), machine.into()));
}
