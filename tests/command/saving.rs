//! Snapshots on disk.

use std::fs;
use std::path::Path;

use crate::forgery;
use crate::project::Project;

const COUNTER: &str =
    "SMACHINE Main; { VARIABLES { integer n; } INITIAL s; STATES { s; {{ n++; print(step(), n); }} } }";

fn saved() -> Project {
    let project = Project::new(&[("a.hpts", COUNTER)]);
    assert_eq!(project.call("run a.hpts --steps 3 --save a.snap").status, 0);
    project
}

#[test]
fn steps_count_from_the_snapshot_and_a_duration_from_the_start() {
    let project = saved();
    assert_eq!(project.run("a.hpts --restore a.snap --steps 2").reply.stdout, "3 4\n4 5\n");
    assert_eq!(project.run("a.hpts --restore a.snap --duration 0.4").reply.stdout, "3 4\n");
    assert_eq!(project.call("run a.hpts --restore a.snap --save a.snap --steps 1").status, 0);
    assert_eq!(project.run("a.hpts --restore a.snap --steps 1").reply.stdout, "4 5\n");
}

#[test]
fn changed_scripts_take_it_as_an_edit() {
    let project = saved();
    project.write("a.hpts", COUNTER.replace("INITIAL s; STATES { s;", "INITIAL t; STATES { t;"));
    let reply = project.run("a.hpts --restore a.snap --steps 1").reply;
    assert_eq!(reply.stdout, "3 4\n");
    assert!(reply.stderr.contains("`Main` has no state `s` now"), "{}", reply.stderr);
}

#[test]
fn an_order_with_a_drawn_amount_goes_on_bit_for_bit() {
    let project = Project::new(&[("a.vic", "far POSITION (30 0)  GROUP g AT (0 0) (1 0) DOES NOTHING")]);
    let input = ":guide g ACTION KEYFRAME wave DURATION uniform(5, 6) MOTION GO TO far\n:step 3\n:save a.snap\n:step 99\n:hash";
    let hash = project.shell("a.vic", input).stdout;
    assert_eq!(project.run("a.vic --restore a.snap --steps 99").summary["hash"], hash.trim());
    assert_eq!(project.shell("a.vic", ":restore a.snap\n:step 99\n:hash").stdout, hash);
}

#[test]
fn an_object_that_has_moved_since_serves_everyone() {
    let scene = |x| {
        format!(
            "IMPORT \"std/counter.sobj\"  SOBJ till OF counter POSITION ({x} 0)  p REGION (5 -5) (9 5)  GROUP g SIZE 8 IN p INTERACTS till LEAVES"
        )
    };
    let project = Project::new(&[("a.vic", &scene(0))]);
    assert_eq!(project.run("a.vic --steps 120 --save a.snap").figures(["alive"]), [8]);
    project.write("a.vic", scene(-1));
    assert_eq!(project.run("a.vic --restore a.snap").figures(["alive"]), [0]);
}

#[test]
fn one_that_is_torn_or_newer_is_refused_by_name() {
    let project = saved();
    let whole = fs::read(project.path("a.snap")).unwrap();
    let refusal = |bytes: &[u8]| {
        project.write("bad.snap", bytes);
        let reply = project.call("run a.hpts --restore bad.snap");
        assert_eq!((reply.status, reply.stdout.as_str()), (2, ""));
        reply.stderr.strip_prefix("error: cannot restore bad.snap: ").unwrap().trim().to_string()
    };
    let flipped = |at: usize| [&whole[..at], &[whole[at] ^ 2], &whole[at + 1..]].concat();
    for at in [20, 27, 28, whole.len() / 2, whole.len() - 1] {
        assert_eq!([refusal(&whole[..at]), refusal(&flipped(at))], ["it is cut short or damaged"; 2]);
    }
    assert_eq!(refusal(b""), "it is cut short or damaged");
    assert_eq!(refusal(COUNTER.as_bytes()), "it is not a snapshot");
    let newer = [&whole[..16], &[3], &whole[17..]].concat();
    assert_eq!(refusal(&newer), "it has format 3, from a newer crowdc; this one reads up to 2");
}

#[test]
fn a_forged_one_is_refused_and_the_shell_keeps_its_world() {
    let project = saved();
    let whole = fs::read(project.path("a.snap")).unwrap();
    let mut state = forgery::state_of(&whole);
    let find = |from: usize, name: &[u8]| {
        from + name.len() + state[from..].windows(name.len()).position(|it| it == name).unwrap()
    };
    let machine = find(find(0, b"tables"), b"machine");
    state[machine] = 85;
    project.write("bad.snap", forgery::with_state(&whole, &state));

    let reply = project.shell("a.hpts", ":step\n:restore bad.snap\n:step\n");
    assert!(reply.stderr.contains("bad.snap: its parts do not fit together"), "{}", reply.stderr);
    assert!(reply.stdout.contains("1 2\n"), "{}", reply.stdout);
    assert_eq!(project.call("run a.hpts --restore bad.snap").status, 2);
}

#[test]
fn saving_loses_nothing_that_was_there() {
    let project = saved();
    let before = fs::read(project.path("a.snap")).unwrap();
    project.write("b.hpts", COUNTER.replace("n++", "n = 1 / (2 - step())"));
    let calls = [
        "run a.hpts --steps 1 --save b.hpts",
        "run a.hpts --steps 1 --save nowhere/a.snap",
        "run a.hpts --steps 1 --restore a.snap --trace a.snap",
        "run a.hpts --steps 1 --restore a.snap --dt 0.2",
        "run b.hpts --save a.snap",
    ];
    insta::assert_snapshot!(project.transcript(&calls));
    assert_eq!(fs::read(project.path("a.snap")).unwrap(), before);
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 3);
}

#[test]
fn a_rewind_reaches_back_over_200_edits() {
    let edits = |count| {
        (0..count)
            .map(|n| format!("FUNCTION integer last() {{{{ return {n}; }}}}\n:step\n"))
            .collect::<String>()
    };
    let first_kept = |count| {
        let input = format!("{}:rewind 999\n:step\nprint(step() - 1, last());", edits(count));
        let stdout = saved().shell("a.hpts --backend interp", &input).stdout;
        let (step, last) = stdout.lines().last().unwrap().split_once(' ').unwrap();
        assert_eq!(step, last);
        step.parse::<u64>().unwrap()
    };
    assert_eq!(first_kept(200), 0);
    assert!((50..250).contains(&first_kept(250)));
}

/// `tests/formats/N` has a snapshot of format N, with the scripts that it was made from, which never change.
/// `crowdc run town.vic --steps 400 --save town.snap` made it.
#[test]
fn a_snapshot_of_each_format_opens_whole() {
    for folder in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats")).unwrap() {
        let project = Project::copy_of(&folder.unwrap().path());
        let reply = project.shell("town.vic --restore town.snap", &project.read("questions.input"));
        assert_eq!((reply.stdout, reply.stderr), (project.read("answers.txt"), String::new()));
        let run = project.run("town.vic --restore town.snap");
        assert_eq!(run.reply.stdout, project.read("ending.txt"));
        assert_eq!(run.figures(["alive"]), [0]);
    }
}

/// The library has been reworded since this was saved, and a dropped `move_to` has come to wait for a way.
#[test]
fn the_library_goes_on_where_it_was_in_format_1() {
    let project = Project::copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/1/library"));
    let run = project.run("town.vic --restore town.snap");
    assert_eq!(run.reply.stderr, "");
    assert_eq!(run.reply.stdout.matches("is out: true").count(), 2, "{}", run.reply.stdout);
}

/// The release that wrote format 1 saved each example after 150 steps, and wrote the next frame of its trajectory.
#[test]
fn each_example_goes_on_from_format_1() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files =
        fs::read_dir(root.join("tests/formats/1/examples")).unwrap().map(|entry| entry.unwrap().path());
    for snapshot in files.filter(|path| path.extension().is_some_and(|it| it == "snap")) {
        let name = snapshot.file_stem().unwrap().to_str().unwrap();
        let project = Project::copy_of(&root.join("examples").join(name));
        project.write("old.snap", fs::read(&snapshot).unwrap());
        // The files of an example that have changed since are in a folder beside the snapshot, as they were.
        for old in fs::read_dir(snapshot.with_extension("")).into_iter().flatten().map(Result::unwrap) {
            project.write(old.file_name(), fs::read(old.path()).unwrap());
        }
        let fewer = match name {
            "station" => "--set travellers=150",
            "panic" => "--set visitors=60",
            _ => "",
        };
        let run = project.run(&format!(". {fewer} --restore old.snap --steps 200"));
        assert_eq!(run.reply.stderr, "", "{name}");
        let first_frame = fs::read_to_string(snapshot.with_extension("txt")).unwrap();
        assert!(project.read("trajectory.txt").starts_with(&first_frame), "{name}");
    }
}
