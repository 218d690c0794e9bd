//! Scenes that read tables.

use crate::loops::checked;
use crate::project::Project;

const SCENE: &str = "TABLE demand FILE \"demand.csv\"
north_gate REGION (0 20) (4 24)  south REGION (0 0) (4 4)
FOR row IN demand
  GROUP flow[row] SIZE row.people IN row.origin RATE row.rate FROM (row.at - 7 * 3600) GOES TO row.goal LEAVES
END";

const DEMAND: &str =
    "origin,goal,people,rate,at\nnorth_gate,south,3,0.5,7:00\nsouth,north_gate,5,2,7:00:20\n";

#[test]
fn each_row_makes_a_source_however_the_table_is_saved() {
    let run = |table: &str| Project::new(&[("a.vic", SCENE), ("demand.csv", table)]).run("a.vic");
    let plain = run(DEMAND);
    assert_eq!(["south", "north_gate"].map(|place| plain.arrivals(place).len()), [3, 5]);
    let first_frames = [1, 2, 4].map(|id| *plain.frames_of(id).first().unwrap());
    assert_eq!(first_frames.map(|frame| frame / 10), [0, 2, 20]);
    let saved = "\u{FEFF}Demand;;;;\r\n\r\nAt;Origin;Goal;People;Rate (1/s)\r\n\
                 07:00:00;North gate;SOUTH;3;0,5\r\n;;;;\r\n7:00:20 AM;South;North gate;5;2\r\n";
    run(saved).assert_same_as(&plain);
}

#[test]
fn a_cell_can_be_a_name_a_part_of_one_a_bound_or_a_string() {
    let scene = "TABLE wings FILE \"wings.csv\"
        FOR wing IN wings
          FOR i IN 1..wing.doors
            door[wing.name][i] POSITION (wing i)
            SCENARIO Show(door[wing.name][i], wing.name, wing.sign, wing.open, wing.doors / 2)
          END
        END";
    let script = "SMACHINE Show; { PARAMS place where, string name, string sign, boolean open, integer half;
        INITIAL s; FINAL s; STATES { s; {{ print(where, where.position, name, sign, open, half); }} } }";
    let table = "name,doors,sign,open\nfar east,2,\"Trains, \"\"fast\"\"\",TRUE\nwest,1,07,false\n";
    let run = Project::new(&[("a.vic", scene), ("a.hpts", script), ("wings.csv", table)]).run(".");
    let expected = "door_far_east_1 (1 1) far east Trains, \"fast\" true 1
door_far_east_2 (1 2) far east Trains, \"fast\" true 1
door_west_1 (2 1) west 07 false 0
";
    assert_eq!(run.reply.stdout, expected);
}

#[test]
fn a_mistake_in_a_cell_is_shown_there() {
    let header = "origin;goal;people;rate;at\n";
    let tables = [
        "north_gate;suoth;3;1;7:00\nsouth;nroth_gate;-1;1;7:00\n",
        "north_gate;south;;1,200;7:61\nsouth;12;many;1;7:00\n",
        "north_gate;south;3;1;7:00\nsouth;south;3;1;6:00\nsouth;south;3;1;5:00\n",
    ];
    let shown = tables
        .map(|rows| checked(&[SCENE], &[("demand.csv", &format!("{header}{rows}"))]).replace(SCENE, rows));
    insta::assert_snapshot!(shown.join("\n======\n"));
}

#[test]
fn a_mistake_about_a_table_is_shown_in_the_scene() {
    let table = "TABLE demand FILE \"demand.csv\"\n";
    insta::assert_snapshot!(checked(
        &[
            &format!("{table}FOR row IN demand\n  GROUP g[row] SIZE row.peple IN rwo.origin\nEND"),
            &format!("{table}{table}FOR row IN demnad\n  GROUP g[row]\nEND"),
            "TABLE demand FILE \"lost.csv\"\nFOR row IN demand\n  a[row] POSITION (0 0)\nEND\nGROUP g IN a[1]",
            &format!("{table}GROUP g"),
        ],
        &[("demand.csv", DEMAND)],
    ));
}

#[test]
fn a_column_of_mistakes_is_cut_short_and_hides_no_other() {
    let table = format!("{DEMAND}{}", "nowhere,south,1,0,7:00\n".repeat(3000));
    let project = Project::new(&[("a.vic", &format!("{SCENE}\nGROUP g IN hall")), ("demand.csv", &table)]);
    let said = project.call("check a.vic --format short").stdout;
    assert_eq!(["`nowhere`", "RATE is 0", "`hall`"].map(|it| said.matches(it).count()), [20, 1, 1], "{said}");
}

#[test]
fn a_snapshot_goes_on_with_a_table_that_has_grown() {
    let project = Project::new(&[("a.vic", SCENE), ("demand.csv", DEMAND)]);
    project.call("run a.vic --steps 50 --save early.snap");
    project.write("demand.csv", format!("{DEMAND}north_gate,south,4,1,7:00:30\n"));
    assert_eq!(project.run("a.vic --restore early.snap").figures(["left"]), [12]);
}

#[test]
fn a_stray_cell_among_numbers_is_an_error_where_code_reads_the_column() {
    let scene = "IMPORT \"a.hpts\" TABLE t FILE \"t.csv\" SCENARIO Main";
    for (cell, error) in [("", "has no `fee`"), ("7:75", "no time of day"), ("n/a", "expected a number")] {
        let table = format!("id;fee\n1;1,5\n2;{cell}\n3;2,5");
        let [read, unread] = ["fee", "id"].map(|column| {
            let script = format!(
                "SMACHINE Main; {{ INITIAL s; STATES {{ s; {{{{ print(t[1].{column} + 1); }}}} }} }}"
            );
            Project::new(&[("a.vic", scene), ("a.hpts", &script), ("t.csv", &table)])
                .call("check a.vic --format short")
        });
        assert!(read.stdout.starts_with("t.csv:3:") && read.stdout.contains(error), "{}", read.stdout);
        assert_eq!(unread.status, 0);
    }
}

#[test]
fn a_cell_can_stand_before_a_coordinate_in_parentheses() {
    let scene = "TABLE t FILE \"t.csv\" FOR r IN t room[r] POSITION (r.x (4 * r.y)) END";
    let project = Project::new(&[("a.vic", scene), ("t.csv", "x;y\n10;2")]);
    assert_eq!(project.shell("a.vic", "room_1.position").stdout, "(10 8)\n");
}

#[test]
fn a_cell_names_a_value_of_an_enum_in_any_case() {
    let scene = "IMPORT \"a.hpts\" TABLE t FILE \"t.csv\" FOR r IN t GROUP g[r] AT (r 0) OF Patient WITH drug = r.drug END";
    let script = "ENUM Drug { aspirin, statin } AGENT Patient; { ATTRIBUTES { Drug drug; } }";
    let project = Project::new(&[("a.vic", scene), ("a.hpts", script), ("t.csv", "Drug;Dose\nSTATIN;2")]);
    assert_eq!(project.shell("a.vic", ":step\nagent(1).drug").stdout, "statin\n");
}
