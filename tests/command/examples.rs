//! `crowdc new`, and the examples that it writes.

use crate::project::Project;
use crate::run::Run;

/// An example has no warning, and everyone in it gets out.
fn run_example(choice: &str, options: &str) -> Run {
    let project = Project::new(&[]);
    assert_eq!(project.call(&format!("new fresh {choice}")).status, 0);
    let checked = project.call(&format!("check fresh --deny-warnings {options}"));
    assert_eq!(checked.status, 0, "{}", checked.stderr);
    let run = project.run(&format!("fresh {options}"));
    assert_eq!(run.figures(["alive"]), [0]);
    run
}

#[test]
fn hello_is_the_default() {
    assert_eq!(run_example("", "").reply.stdout.matches("is out at").count(), 5);
}

#[test]
fn the_museum_has_a_tour_and_empties() {
    let printed = run_example("--example museum", "").reply.stdout;
    assert!(printed.contains("the guide shows") && printed.ends_with("the museum is empty\n"), "{printed}");
}

#[test]
fn every_traveller_in_the_station_gets_a_train() {
    let run = run_example("--example station", "--set travellers=200");
    assert_eq!(run.figures(["left"]), [200]);
    assert_eq!(run.reply.stdout.matches("the train to").count(), 8);
    let passed = run.traced("interaction").filter(|line| line["phase"] == "end");
    assert_eq!(passed.filter(|line| line["behavior"] == "go_through").count(), 50);
    assert!(run.rows.iter().any(|row| row.z == 5.0), "nobody is on the gallery");
}

#[test]
fn the_metro_takes_everyone_in_its_tables() {
    let run = run_example("--example metro", "--set growth=0.2");
    assert_eq!(run.summary["records"]["seconds to board"]["count"], 114);
    assert_eq!(run.arrivals("market_street").len() + run.arrivals("high_street").len(), 132);
    assert_eq!(run.reply.stdout.matches("on the platform").count(), 9);
}

#[test]
fn the_lift_takes_the_clerks_to_each_storey_four_at_a_time() {
    let run = run_example("--example lift", "");
    assert_eq!(["accounts", "canteen"].map(|place| run.arrivals(place).len()), [12, 12]);
    assert_eq!(run.most_at_once(|row| row.z % 4.0 != 0.0), 4);
}

#[test]
fn the_office_empties_by_the_exits_of_its_drawing() {
    let arrivals = |options| {
        let run = run_example("--example office", options);
        ["West_exit", "East_exit"].map(|exit| run.arrivals(exit).len())
    };
    let [west, east] = arrivals("--set staff=30");
    assert!(west > 0 && east > 0 && west + east == 30, "{west} and {east}");
    assert_eq!(arrivals("--set staff=30 --set exits_open=1"), [30, 0]);
}

#[test]
fn each_guest_eats_two_apples() {
    assert_eq!(
        run_example("--example fruit", "").reply.stdout,
        "40 apples were eaten
"
    );
}

#[test]
fn the_letters_end_up_in_the_drawers() {
    let printed = run_example("--example desk", "").reply.stdout;
    assert_eq!(
        printed,
        "6 letters were written, and 5 are in the drawers
"
    );
}

#[test]
fn the_market_sells_its_goods_and_passes_its_tests() {
    let printed = run_example("--example market", "").reply.stdout;
    assert!(printed.contains("seizes the thief") && printed.contains("the cloth stalls took"), "{printed}");
    let project = Project::new(&[]);
    project.call("new fresh --example market");
    assert!(project.call("test fresh").stdout.ends_with("2 passed, 0 failed\n"));
}

#[test]
fn new_writes_over_nothing() {
    let project = Project::new(&[("taken/visitor.hpts", "mine")]);
    insta::assert_snapshot!(project.transcript(&["new fresh", "new taken"]));
    assert_eq!(project.read("taken/visitor.hpts"), "mine");
    assert!(!project.path("taken/hello.vic").exists());
}

/// For the examples whose people stay.
fn run_lasting_example(name: &str) -> Run {
    let project = Project::new(&[]);
    assert_eq!(project.call(&format!("new fresh --example {name}")).status, 0);
    assert_eq!(project.call("check fresh --deny-warnings").status, 0);
    project.run("fresh")
}

#[test]
fn at_the_party_the_hungry_eat_and_the_happy_dance() {
    let run = run_lasting_example("party");
    assert!(run.actions("eat", "end").len() >= 40 && run.actions("dance", "begin").len() >= 40);
    assert_eq!(run.people("status", "chatty"), 100);
}

#[test]
fn in_the_park_the_speaker_and_the_listeners_take_turns() {
    let run = run_lasting_example("park");
    assert!(run.actions("declaim", "begin").len() >= 5 && run.actions("cheer", "begin").len() >= 100);
    assert_eq!(run.people("status", "done"), 134);
}

#[test]
fn the_theatre_applauds_and_empties() {
    let run = run_example("--example theatre", "--set listeners=60");
    assert_eq!(run.actions("applause", "end").len(), 60);
}

#[test]
fn the_panic_empties_the_gallery_by_both_exits() {
    let run = run_example("--example panic", "--set visitors=200");
    let [west, east] = ["west_exit", "east_exit"].map(|exit| run.arrivals(exit).len());
    assert!(west > 30 && east > 30 && west + east == 200, "{west} and {east}");
}

#[test]
fn two_doors_save_each_person_a_little_time() {
    run_example("--example doors", "");
    let project = Project::new(&[]);
    project.call("new fresh --example doors");
    let [one, two] = [1, 2].map(|doors| {
        project.call(&format!("run fresh --seeds 1..30 --set doors={doors} --summary study.json"));
        let study: serde_json::Value = serde_json::from_str(&project.read("study.json")).unwrap();
        ["mean", "ci95"].map(|field| study["records"]["seconds for each"][field].as_f64().unwrap())
    });
    assert!(two[0] + two[1] < one[0] - one[1] && two[0] > 0.9 * one[0], "{one:?} and {two:?}");
}
