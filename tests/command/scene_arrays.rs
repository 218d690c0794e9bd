//! Machines that index a scene's numbered names, and loop over its tables.

use crate::project::Project;

const SCENE: &str = "IMPORT \"std/door.sobj\" IMPORT \"a.hpts\"
TABLE demand FILE \"demand.csv\"
north REGION (0 20) (4 24)  south REGION (0 0) (4 4)
FOR i IN 2..4
  SOBJ door[i] OF door POSITION ((10 * i) 0) WITH width = (0.5 * i)
  door[i] POSITION ((10 * i) 5)
  CONST due[i] (10 * i)
  event bell[i] WHEN TIME (0.1 * i)
  FOR j IN 1..(i - 1)  seat[i][j] POSITION (i j)  END
END
GROUP g AT (0 0) DOES NOTHING
SCENARIO Main";

const DEMAND: &str = "Origin;People;At;Class;Note\nNorth;10;7:30;FIRST;a, b\nsouth;25,0;7:45;second;\n";

fn project(declarations: &str, body: &str, table: &str) -> Project {
    let script = format!(
        "{declarations}\nSMACHINE Main; {{ INITIAL s; STATES {{ s; DO {{{{\n{body}\nfinish(); }}}} }} }}"
    );
    Project::new(&[("a.vic", SCENE), ("a.hpts", &script), ("demand.csv", table)])
}

fn printed(declarations: &str, body: &str) -> String {
    project(declarations, body, DEMAND).run("a.vic").reply.stdout
}

fn errors(declarations: &str, body: &str, table: &str) -> String {
    project(declarations, body, table).call("check a.vic --format short").stdout
}

#[test]
fn a_machine_indexes_by_the_numbers_of_the_loop() {
    let body = "for (integer i = 2; i <= 4; i++) {
          wait_until(happened(bell[i]));
          place before = door[i];
          print(door[i].width, before.position, due[i], seat[i][i - 1], seat[i][3], step());
        }";
    let expected =
        "1 (20 5) 20 seat_2_1 none 3\n1.5 (30 5) 30 seat_3_2 none 4\n2 (40 5) 40 seat_4_3 seat_4_3 5\n";
    assert_eq!(printed("", body), expected);
}

#[test]
fn numbered_names_are_an_array() {
    let total = "CONST integer second = due[3]; GLOBAL integer last = due[random_int(4, 4)];
        FUNCTION float total(object all[]) {{ float sum = 0; for (object o : all) { sum += o.width; } return sum; }}";
    let body = "for (object o : door) { print(o); } print(due, size(seat), size(seat[2]), total(door), second, last);";
    assert_eq!(printed(total, body), "door_2\ndoor_3\ndoor_4\n[20 30 40] 3 3 4.5 30 40\n");
}

#[test]
fn an_index_out_of_bounds_says_what_they_are() {
    let rule = "an index of `door` must be from 2 to 4, not";
    assert!(errors("", "print(door[1]);", DEMAND).contains(&format!("error[bad-value]: {rule} 1")));
    let run = project("", "integer i = 5; print(door[i]);", DEMAND).try_run("a.vic");
    assert!(run.reply.status == 3 && run.reply.stderr.contains(&format!("{rule} 5")), "{}", run.reply.stderr);
}

const TRIP: &str = "ENUM Class { first, second }
STRUCT Trip { place origin; integer people; float at; Class class; string note = \"none\"; float rate = 0.5; }";

#[test]
fn rows_are_read_into_a_struct_by_the_names_of_its_fields() {
    let body = "for (Trip trip : demand) { print(trip); wait(1); }";
    assert_eq!(printed(TRIP, body), "(north 10 27000 first a, b 0.5)\n(south 25 27900 second none 0.5)\n");
}

#[test]
fn a_table_is_indexed_by_the_numbers_of_its_rows() {
    let body = "for (integer row = 1; row <= size(demand); row++) {
          print(demand[row].origin.position, demand[row].at / 60, demand[row].class);
        }";
    assert_eq!(printed("", body), "(2 22) 450 FIRST\n(2 2) 465 second\n");
}

#[test]
fn a_table_with_no_rows_has_no_turn() {
    let body = "for (Trip trip : demand) { print(trip); } print(size(demand));";
    assert_eq!(project(TRIP, body, "origin,people,at,class\n").run("a.vic").reply.stdout, "0\n");
}

#[test]
fn a_cell_that_does_not_fit_its_field_is_shown() {
    let body = "for (Trip trip : demand) { print(trip); }";
    let table = "origin,people,at,class\nnroth,2.5,7:30,frist\nsouth,,soon,first\n";
    let expected = "demand.csv:2:1: error[unknown-place]: there is no place `nroth`
demand.csv:2:7: error[type-mismatch]: expected an integer, found `2.5`
demand.csv:2:16: error[type-mismatch]: expected a Class, found `frist`
demand.csv:3:7: error[bad-table]: this row has no `people`
demand.csv:3:8: error[type-mismatch]: expected a float, found `soon`
";
    assert_eq!(errors(TRIP, body, table), expected);
    let lacking = errors(TRIP, body, "origin,people,class\nnorth,1,first\n");
    assert_eq!(lacking, "a.hpts:2:51: error[unknown-field]: the table has no column `at`\n");
}

#[test]
fn a_table_too_large_for_the_globals_is_refused() {
    let table = format!("people\n{}", "1\n".repeat(300_000));
    let said = errors("", "print(size(demand));", &table);
    assert!(said.lines().count() == 1 && said.contains("error[too-large]: with `demand`"), "{said}");
}

#[test]
fn a_restored_loop_reads_the_table_as_it_is_now() {
    let body = "for (Trip trip : demand) { wait(1); print(trip.origin, trip.people); }";
    let project = project(TRIP, body, DEMAND);
    project.call("run a.vic --steps 5 --save early.snap");
    project.write("demand.csv", DEMAND.replace("south;25,0", "north;7"));
    assert_eq!(project.run("a.vic --restore early.snap").reply.stdout, "north 10\nnorth 7\n");
}
