//! `--measure` of lines, stairs, objects and action points, with the queue and the wait.

use crate::project::Project;
use crate::sheets::Sheet;

const OPENING: &str = "WALKABLE (0 0) (10 10)  WALKABLE (10 4.5) (12 5.5)  WALKABLE (12 0) (20 10)
    room REGION (0 0) (8 10)  gap REGION (10.8 4) (11.2 6)  out REGION (19 0) (20 10)";

fn measure(scene: &str, subject: &str) -> Sheet {
    let project = Project::new(&[("a.vic", scene)]);
    let output = project.command("run a.vic --measure").arg(format!("{subject}=m.csv")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    project.sheet("m.csv")
}

/// How many passed in each row.
fn passed(sheet: &Sheet) -> Vec<f64> {
    let ends = sheet.numbers("time");
    let spans = ends.iter().zip([0.0].iter().chain(&ends)).map(|(end, start)| end - start);
    spans.zip(sheet.numbers("flow")).map(|(span, flow)| (span * flow).round()).collect()
}

/// Checks the count, and Little's law: the seconds in the queue are the same, by the queue and by the waits.
fn total_wait(sheet: &Sheet, people: f64) -> f64 {
    assert_eq!(passed(sheet).iter().sum::<f64>(), people);
    let waited: f64 = passed(sheet).iter().zip(sheet.numbers("wait")).map(|(count, wait)| count * wait).sum();
    assert!((waited - sheet.sum("queue")).abs() <= 0.05 * waited + 1.0, "{waited} {}", sheet.sum("queue"));
    waited
}

#[test]
fn a_line_counts_as_a_thin_place_does() {
    let scene = format!("{OPENING} GROUP g SIZE 60 IN room GOES TO out LEAVES");
    let [line, place] = ["(11 4) (11 6)", "gap"].map(|subject| measure(&scene, subject));
    assert_eq!(line.0, place.0);
    assert!(total_wait(&line, 60.0) / 60.0 > 5.0 && (25.0..=60.0).contains(&line.max("queue")));
}

#[test]
fn a_thin_stream_has_no_queue() {
    let sheet = measure(&format!("{OPENING} GROUP g SIZE 10 RATE 0.3 AT (1 5) GOES TO out LEAVES"), "gap");
    assert_eq!(total_wait(&sheet, 10.0), 0.0);
}

#[test]
fn stairs_count_both_ways_and_over_their_whole_length() {
    let sheet = measure(
        "WALKABLE (0 0) (10 8)  WALKABLE HEIGHT 3 (16 0) (26 8)  STAIRS flight FROM (10 0 4) TO (16 3 4) WIDTH 2
        hall REGION (0 0) (5 8)  loft REGION (21 3 0) (26 3 8)
        GROUP up SIZE 40 IN hall GOES TO loft LEAVES  GROUP down SIZE 5 RATE 1 FROM 60 IN loft GOES TO hall LEAVES",
        "flight",
    );
    total_wait(&sheet, 45.0);
    assert_eq!(sheet.sum("entered"), 45.0);
    // Each is on its 12 m² for at least 7 s, and has slowed down after the first step.
    assert!(sheet.sum("density") * 12.0 > 45.0 * 7.0);
    let rows = sheet.numbers("entered").into_iter().zip(sheet.numbers("speed"));
    assert!(rows.filter(|&(entered, _)| entered == 0.0).all(|(_, speed)| speed < 0.9));
}

#[test]
fn the_wait_at_a_counter_follows_from_its_service() {
    let sheet = measure(
        r#"IMPORT "std/counter.sobj"  WALKABLE (0 0) (20 10)  door REGION (0 0) (2 10)  near REGION (13 3) (16 7)
        SOBJ desk OF counter POSITION (19 5) ORIENTATION (-1 0) WITH windows = 1 WITH seconds = 10
        GROUP g SIZE 6 IN near INTERACTS desk GOES TO door LEAVES"#,
        "desk",
    );
    // They wait for 0 to 5 turns of 10 s and a few steps.
    assert!((150.0..220.0).contains(&total_wait(&sheet, 6.0)), "{:?}", sheet.0);
    assert_eq!(sheet.max("queue"), 5.0);
    assert!(sheet.texts("density").iter().all(|cell| cell.is_empty()));
}

#[test]
fn a_place_hides_an_object_of_its_name() {
    let scene = r#"IMPORT "std/turnstile.sobj"  WALKABLE (0 0) (8 6)  WALKABLE (8 2.5) (9 3.5)  WALKABLE (9 0) (16 6)
        SOBJ gate OF turnstile POSITION (8.5 3)  gate REGION (14 5) (16 6)
        hall REGION (0 0) (5 6)  out REGION (11 0) (12 6)  GROUP g SIZE 12 IN hall GOES TO out LEAVES"#;
    assert_eq!(measure(scene, "gate").sum("entered"), 0.0);
    assert!(total_wait(&measure(scene, "object:gate"), 12.0) > 30.0);
}

#[test]
fn wrong_lines() {
    let project = Project::new(&[("a.vic", &format!("{OPENING} GROUP g"))]);
    insta::assert_snapshot!(project.transcript(&[
        "run a.vic --measure (1,2)",
        "run a.vic --measure (1,2)(1,2)",
        "run a.vic --measure (50,0)(50,4)",
        "run a.vic --measure stairs:gap",
    ]));
}
