//! Each group behaviour, measured against the same scene without it.

use crate::measures::{range, simulate, whole, with_and_without};
use crate::run::{Row, Run};

const HALL: &str = "WALKABLE (0 0) (40 30)
    west REGION (1 11) (7 19)  east REGION (32 5) (39 25)  north REGION (15 27) (25 30)";

fn compare(groups: &str, behaviour: &str, seconds: u32) -> [Run; 2] {
    with_and_without(&format!("{HALL} {groups}"), behaviour, seconds)
}

#[test]
fn a_flock_keeps_together_whatever_its_speeds() {
    let runs = compare("GROUP g SIZE 10 IN west SPEED uniform(0.6, 1.8) GOES TO east", "FLOCKING", 16);
    let [with, without] = runs.map(|run| range(run.last_frame().iter().map(|row| row.x)));
    assert!(with < 5.0 && without > 2.0 * with, "{with} against {without}");
}

#[test]
fn a_flock_waits_at_each_goal() {
    let runs = compare("GROUP g AT (30 15) (10 15) GOES TO east GOES TO north", "FLOCKING", 60);
    let [with, without] = runs.map(|run| run.frame(run.arrivals("east")[1])[0].y);
    assert!(with < 17.0 && without > 22.0, "{with} against {without}");
}

#[test]
fn followers_take_on_the_goals_of_their_target() {
    let groups = "GROUP guide AT (20 20) GOES TO north GOES TO east  GROUP g AT (20 18) GOES TO west";
    let [with, without] = compare(groups, "FOLLOWING TARGET guide", 40);
    assert_eq!((with.visits(2), without.visits(2)), (vec!["north", "east"], vec!["west"]));
}

#[test]
fn followers_of_a_group_with_no_goals_keep_near_it() {
    let groups = "GROUP statue AT (30 20) DOES NOTHING  GROUP g AT (5 5) DOES NOTHING";
    let runs = compare(groups, "FOLLOWING TARGET statue", 40);
    let [with, without] = runs.map(|run| run.last_frame()[0].distance_to(run.last_frame()[1]));
    assert!(with < 4.0 && without > 25.0, "{with} against {without}");
}

#[test]
fn temporary_followers_go_back_and_forth() {
    let groups = "here REGION (9 0) (10 5)  there REGION (14 0) (15 5)
        GROUP guide AT (14.5 4) GOES TO there WAITS 1 REPEATS
        GROUP g AT (12 1) GOES TO here WAITS 1 REPEATS FOLLOWING TARGET guide";
    let [with, without] = compare(groups, "TEMPORARY", 150).map(|run| {
        let mut spells = run.visits(2);
        spells.dedup();
        spells.len()
    });
    assert!((4..=16).contains(&with) && without == 1, "{with} against {without}");
}

#[test]
fn goal_changing_takes_people_to_a_group_that_they_like_better() {
    let groups = "CROWD_SEMANTIC SET SOCIOLOGICAL_EFFECTS ON
        GROUP band AT (20 16) WAITS 15 GOES TO north
        GROUP g AT (12 15) (11 15) RELATIONSHIP band 0.9 GOES TO east";
    let [with, without] = compare(groups, "GOAL_CHANGING", 50);
    assert_eq!((with.visits(2), whole(with.group("band"), "size")), (vec!["north"], 3));
    assert_eq!((without.visits(2), whole(without.group("band"), "size")), (vec!["east"], 1));
}

#[test]
fn attraction_spreads_a_group_over_the_region() {
    let [with, without] = compare("GROUP g SIZE 20 IN west GOES TO east", "ATTRACTION TARGET east", 60);
    assert!(with.last_frame().iter().all(|row| row.x > 31.8 && (4.8..25.2).contains(&row.y)));
    let area = |run: &Run| {
        let rows = run.last_frame();
        range(rows.iter().map(|row| row.x)) * range(rows.iter().map(|row| row.y))
    };
    assert!(area(&with) > 70.0 && area(&without) < 45.0, "{} against {}", area(&with), area(&without));
}

#[test]
fn attraction_from_a_reaction_holds_off_the_goals_until_it_is_switched_off() {
    let rules = "event show WHEN TIME 1  reaction show ATTRACTION TARGET north ON
        event over WHEN TIME 40  reaction over ATTRACTION OFF";
    let [with, without] = compare("GROUP g AT (20 15) GOES TO east", rules, 70);
    assert!(with.frame(399)[0].y > 26.8);
    assert!(with.arrivals("east")[0] > 400 && without.arrivals("east")[0] < 200);
}

#[test]
fn a_split_sends_some_but_not_the_leader_elsewhere() {
    let [with, without] = compare("GROUP g SIZE 8 IN west LEADER 2 DOES NOTHING", "SPLIT", 60);
    let sizes: Vec<_> = with.groups().iter().map(|group| whole(group, "size")).collect();
    assert!(matches!(sizes[..], [old @ 1..8, new] if old + new == 8), "{sizes:?}");
    assert_eq!(with.group("g")["leader"], 2);
    let wanderers = |run: &Run| {
        (1..=8).filter(|&id| run.rows.iter().any(|row| row.id == id && row.x > 12.0)).count() as u64
    };
    assert_eq!((wanderers(&with), wanderers(&without), without.groups().len()), (sizes[1], 0, 1));
}

#[test]
fn adaptability_fans_paths_out_over_the_region() {
    let groups = "stand POSITION (35 15) REGION (32 2) (39 28)  GROUP g SIZE 12 IN west GOES TO stand";
    let [with, without] = compare(groups, "ADAPTABILITY", 40)
        .map(|run| range((1..=12).map(|id| run.frame_when(id, |row| row.x > 29.0)[id as usize - 1].y)));
    assert!(with > 12.0 && without < 5.0, "{with} against {without}");
}

#[test]
fn the_rest_walk_behind_a_leader() {
    let groups = "GROUP g AT (6 14) (6 16) (3 15) (5 12) (5 18) GOES TO east";
    let [with, without] = compare(groups, "LEADER 3", 40);
    let behind = |run: &Run| {
        let rows = run.frame_when(3, |row| row.x > 25.0);
        rows.iter().filter(|row| row.x < rows[2].x - 0.2 && row.distance_to(rows[2]) < 5.0).count()
    };
    assert_eq!((behind(&with), behind(&without)), (4, 0));
    assert!(with.group("g")["leader"] == 3 && without.group("g")["leader"].is_null());
}

#[test]
fn an_unreachable_goal_hangs_no_group() {
    for behaviour in ["", "FLOCKING", "LEADER 2", "FORMATION WEDGE", "ADAPTABILITY"] {
        let scene = format!(
            "{HALL} WALKABLE (50 0) (55 5)  island REGION (50 0) (55 5)
            booth POSITION (52 2) TYPE INDIVIDUAL ACTION PARAMETERS KEYFRAME pay
            GROUP g AT (20 20) (21 20) (22 20) GOES TO island APPLIES booth GOES TO north LEAVES {behaviour}
            event call WHEN TIME 1  reaction call MOTION GO TO island"
        );
        let run = simulate(&scene, 40);
        assert_eq!((run.figures(["left"]), run.visits(1)), ([3], vec!["north"]), "{behaviour}");
    }
}

fn in_the_middle(row: &Row) -> bool {
    (15.0..25.0).contains(&row.x) && (10.0..20.0).contains(&row.y)
}

#[test]
fn repulsion_routes_only_that_group_around_the_region() {
    let groups = "middle REGION (15 10) (25 20)
        GROUP others AT (8 15) GOES TO east  GROUP g SIZE 6 IN west GOES TO east";
    let [with, without] = compare(groups, "REPULSION TARGET middle", 50).map(|run| {
        assert_eq!(run.arrivals("east").len(), 7);
        (1..=7).filter(|&id| run.rows.iter().any(|row| row.id == id && in_the_middle(row))).count()
    });
    assert_eq!((with, without), (1, 7));
}

#[test]
fn repulsion_empties_the_region_while_it_lasts() {
    let groups = "middle REGION (15 10) (25 20)  GROUP g SIZE 6 IN middle WAITS 20 GOES TO middle";
    let rules = "event smell WHEN TIME 1  reaction smell REPULSION TARGET middle ON
        event aired WHEN TIME 15  reaction aired REPULSION OFF";
    let [with, without] = compare(groups, rules, 50);
    let inside = |run: &Run| run.frame(149).into_iter().filter(|row| in_the_middle(row)).count();
    assert_eq!((inside(&with), inside(&without), with.arrivals("middle").len()), (0, 6, 6));
}

#[test]
fn without_safe_wandering_people_walk_through_others() {
    let groups = "GROUP statue AT (20 15) DOES NOTHING  GROUP g AT (15 15) GOES TO east";
    let [off, on] = compare(groups, "SAFE_WANDERING OFF", 20).map(|run| {
        assert_eq!(run.visits(2), ["east"]);
        run.rows.chunks(2).map(|pair| pair[0].distance_to(&pair[1])).fold(f64::INFINITY, f64::min)
    });
    assert!(off < 0.2 && on > 0.35, "{off} against {on}");
}

#[test]
fn a_flock_does_not_wait_for_all_that_a_source_will_ever_send() {
    let run =
        simulate(&format!("{HALL} GROUP g IN west RATE 0.5 FLOCKING GOES TO north GOES TO east LEAVES"), 120);
    assert!(run.figures(["left"])[0] > 10);
}

#[test]
fn an_unreachable_attraction_holds_off_no_goal() {
    let rest = "island REGION (50 0) (55 5)  GROUP g AT (20 15) GOES TO east
        event show WHEN TIME 1  reaction show ATTRACTION TARGET island ON";
    assert_eq!(simulate(&format!("{HALL} {rest}"), 30).visits(1), ["east"]);
}

#[test]
fn followers_of_a_group_that_has_gone_do_their_own_goals() {
    let rest = "GROUP statue AT (2 2) DOES NOTHING  GROUP g AT (20 15) GOES TO east FOLLOWING TARGET statue
        event removed WHO statue WHEN TIME 3  reaction removed MOTION LEAVE";
    assert_eq!(simulate(&format!("{HALL} {rest}"), 30).visits(2), ["east"]);
}
