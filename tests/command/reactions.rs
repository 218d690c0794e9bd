//! Events and reactions: in which step things happen, what they interrupt, and what a group remembers.

use crate::measures::simulate;
use crate::run::Run;

const YARD: &str = "WALKABLE (0 0) (30 30)
    home REGION (0 0) (4 4)  shop REGION (14 0) (18 4)  stage REGION (0 14) (4 18)";

fn yard(rest: &str, seconds: u32) -> Run {
    simulate(&format!("{YARD} {rest}"), seconds)
}

fn idle(rules: &str, seconds: u32) -> Run {
    yard(&format!("GROUP g AT (2 2) DOES NOTHING {rules}"), seconds)
}

#[test]
fn matched_and_activate_each_take_one_step() {
    let rules = "event bell WHEN TIME 1
        event echo WHEN EVENT bell MATCHED
        reaction listen ON echo ACTION KEYFRAME turn DURATION 1 ACTIVATE heard
        event heard";
    assert_eq!(
        idle(rules, 5).timeline(&["event", "reaction", "action", "control"]),
        [
            "10 event bell g",
            "11 event echo g",
            "11 reaction listen g",
            "11 control reactive g",
            "11 action turn begin",
            "21 action turn end",
            "21 control scripted g",
            "22 event heard g",
        ]
    );
}

#[test]
fn an_event_matches_each_time_that_its_tests_become_true() {
    let rules = "event tick WHEN EVERY 2
        event window WHEN TIME 1 AND NOT TIME 2 OR CONDITION (time() > 2.95)";
    assert_eq!(
        idle(rules, 5).timeline(&["event"]),
        ["10 event window g", "20 event tick g", "30 event window g", "40 event tick g"]
    );
}

#[test]
fn a_finished_reaction_stays_matched_until_the_event_that_tests_it_matches() {
    let rules = "event bell WHEN TIME 1  reaction nod ACTION KEYFRAME nod DURATION 1
        event later WHEN REACTION nod MATCHED AND EVERY 3";
    assert_eq!(idle(rules, 10).timeline(&["event"]), ["10 event bell g", "30 event later g"]);
}

#[test]
fn who_picks_groups() {
    let scene = "GROUP a AT (2 2) STATUS busy DOES NOTHING  GROUP b AT (8 2) EMOTION SAD DOES NOTHING
        GROUP c AT (25 25) STATUS busy EMOTION SAD DOES NOTHING
        event near WHO NEAR home WHEN TIME 1
        event wider WHO NEAR home WITHIN 5 NOT a WHEN TIME 2
        event both WHO GROUP_STATUS busy EMOTION SAD WHEN TIME 3
        event either WHO (a OR b) AND NOT EMOTION SAD WHEN TIME 4";
    assert_eq!(
        yard(scene, 5).timeline(&["event"]),
        ["10 event near a", "20 event wider b", "30 event both c", "40 event either a"]
    );
}

#[test]
fn events_that_raise_each_other_take_turns() {
    let run = idle(
        "event ping WHEN TIME 0  reaction ping ACTIVATE pong  event pong  reaction pong ACTIVATE ping",
        5,
    );
    let turns: Vec<_> =
        (0..50).map(|step| format!("{step} event {} g", ["ping", "pong"][step % 2])).collect();
    assert_eq!(run.timeline(&["event"]), turns);
}

#[test]
fn an_interrupted_walk_goes_on() {
    let scene = "GROUP g AT (6 2) GOES TO shop GOES TO home
        event music WHEN TIME 2  reaction music MOTION GO TO stage";
    assert_eq!(yard(scene, 70).visits(1), ["stage", "shop", "home"]);
}

#[test]
fn an_interrupted_wait_goes_on_with_what_was_left() {
    let scene = "GROUP g AT (2 2) WAITS 10 LEAVES
        event bell WHEN TIME 3  reaction bell ACTION KEYFRAME turn DURATION 5";
    assert_eq!(yard(scene, 20).timeline(&["leave"]), ["150 leave g"]);
}

#[test]
fn a_newer_reaction_interrupts_an_older_whose_action_starts_again() {
    let rules = "event old WHEN TIME 1  reaction old ACTION KEYFRAME read DURATION 5
        event new WHEN TIME 2  reaction new ACTION KEYFRAME sneeze DURATION 1";
    let run = idle(rules, 10);
    assert_eq!(
        [run.actions("read", "begin"), run.actions("read", "end")],
        [[(10, 1), (30, 1)], [(20, 1), (80, 1)]]
    );
    assert_eq!(run.timeline(&["control"]), ["10 control reactive g", "80 control scripted g"]);
}

#[test]
fn a_reaction_that_is_raised_again_starts_over_and_ends_once() {
    let rules = "event knock WHEN EVERY 2 AND NOT TIME 5
        reaction knock ACTION KEYFRAME look DURATION 3 ACTIVATE done  event done";
    let run = idle(rules, 15);
    assert_eq!(run.actions("look", "begin"), [(20, 1), (40, 1)]);
    assert_eq!(run.timeline(&["event"]), ["20 event knock g", "40 event knock g", "71 event done g"]);
}

#[test]
fn a_line_for_the_group_waits_for_every_member() {
    let scene = "GROUP g AT (12 2) (2 2) DOES NOTHING
        event sale WHEN TIME 1  reaction sale MOTION GO TO shop POSTURE seated";
    let run = yard(scene, 30);
    let last = run.arrivals("shop")[1];
    assert_eq!(run.actions("seated", "begin").iter().filter(|begin| begin.0 >= last).count(), 2);
}

#[test]
fn a_group_remembers_what_it_passed_and_matched_until_newer_things_push_it_out() {
    let scene = "GROUP sharp AT (2 2) GOES TO shop  GROUP vague AT (2 3) MEMORY 1 GOES TO shop
        event bell WHO sharp WHEN TIME 1
        event heard WHO REMEMBERS bell WHEN TIME 20
        event homesick WHO REMEMBERS home WHEN TIME 21
        event imagined WHO REMEMBERS stage WHEN TIME 22";
    assert_eq!(
        yard(scene, 25).timeline(&["event"]),
        ["10 event bell sharp", "200 event heard sharp", "210 event homesick sharp"]
    );
}

#[test]
fn an_empty_group_matches_nothing() {
    let rules = "GROUP nobody SIZE 0 IN home FLOCKING FORMATION LINE GOES TO shop
        event bell WHEN TIME 1
        event met WHEN CONDITION (nobody NEAR home)  reaction met SPLIT";
    assert_eq!(idle(rules, 3).timeline(&["event"]), ["10 event bell g"]);
}

#[test]
fn each_party_matches_when_it_has_come() {
    let scene = "GROUP g SIZE 4 PARTIES OF 2 IN home RATE 1 DOES NOTHING
        event closed WHO g WHEN TIME 1  reaction closed MOTION GO TO shop MOTION LEAVE";
    let run = yard(scene, 30);
    let matched: Vec<_> = run.traced("event").map(|line| &line["group"]).collect();
    assert_eq!(matched, ["g_1", "g_2"]);
    assert_eq!(run.figures(["left"]), [4]);
}

#[test]
fn newcomers_from_a_source_do_not_keep_a_reaction_going() {
    let scene = "GROUP g IN home RATE 0.5 GOES TO stage LEAVES
        event sale WHEN TIME 1  reaction sale MOTION GO TO shop CHANGE_EMOTION HAPPY";
    let run = yard(scene, 90);
    assert!(run.figures(["left"])[0] > 10 && run.group("g")["emotion"] == "HAPPY");
}

#[test]
fn a_full_memory_does_not_make_an_event_match_again_and_again() {
    let scene = "GROUP g AT (2 2) MEMORY 1 DOES NOTHING  event seen WHO REMEMBERS home WHEN TIME 0";
    assert_eq!(yard(scene, 10).traced("event").count(), 1);
}
