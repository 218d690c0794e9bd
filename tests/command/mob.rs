//! The library's mob, in its three designs.

use std::collections::BTreeSet;

use crate::measures::{length, range};
use crate::project::Project;
use crate::run::{Row, Run};

/// A square with a shop on either side, and a refuge to the north. `more` adds to the mob's line, and to the scene.
fn riot(size: u32, more: &str, seconds: u32) -> Run {
    let scene = format!(
        "IMPORT \"std/mob.hpts\" IMPORT \"own.hpts\" WALKABLE (-30 -20) (30 30)
         town REGION (-12 -12) (12 12)  square REGION (-3 -3) (3 3) TAG meeting  alley REGION (-8 22) (8 29) TAG refuge
         west REGION (-26 -3) (-20 3) TAG shop  east REGION (20 -3) (26 3) TAG shop
         GROUP mob SIZE {size} IN town WITH attractor_points = meeting WITH loot_points = shop WITH flee_points = refuge {more}"
    );
    let own = "AGENT Singer EXTENDS Rioter; { RUNS Song AS conduct; }
        SMACHINE Song EXTENDS Unrest; { STATES { looting; DO {{ play(\"sing\", 5); }} } }";
    Project::new(&[("scene.vic", &scene), ("own.hpts", own)]).run(&format!("scene.vic --duration {seconds}"))
}

fn looters(run: &Run) -> usize {
    run.actions("loot", "begin").iter().map(|&(_, agent)| agent).collect::<BTreeSet<_>>().len()
}

/// The mean distance from their centre.
fn spread(rows: &[&Row]) -> f64 {
    let mean = |of: &dyn Fn(&Row) -> f64| rows.iter().map(|row| of(row)).sum::<f64>() / rows.len() as f64;
    let (x, y) = (mean(&|row| row.x), mean(&|row| row.y));
    mean(&|row| length(row.x - x, row.y - y))
}

#[test]
fn a_mob_loots_only_when_it_is_large_enough() {
    for design in ["OF Rioter", "OF LedRioter", "PARTIES OF 6 OF Gang"] {
        let [few, many] = [12, 60].map(|size| riot(size, design, 70));
        assert!(
            looters(&few) == 0 && looters(&many) >= 25,
            "{design}: {} and {}",
            looters(&few),
            looters(&many)
        );
        assert!(few.last_frame().iter().all(|row| length(row.x, row.y) < 7.0), "{design}: the few gather");
    }
}

#[test]
fn a_mob_keeps_together_better_with_leaders() {
    for seed in 1..=2 {
        let [alone, led] = ["Rioter", "LedRioter"].map(|design| {
            let run = riot(60, &format!("OF {design} SIMULATION SEED {seed}"), 70);
            (400..700).step_by(10).map(|frame| spread(&run.frame(frame))).sum::<f64>() / 30.0
        });
        assert!(led < 0.6 * alone, "seed {seed}: {led} with leaders and {alone} without");
    }
}

#[test]
fn a_scene_sets_the_thresholds() {
    let bold = riot(3, "OF Rioter WITH loot_threshold = 0 WITH give_up_threshold = 0", 40);
    let meek = riot(60, "OF Rioter WITH loot_threshold = 100", 40);
    assert_eq!([&bold, &meek].map(looters), [3, 0]);
}

#[test]
fn a_few_flee_from_authority_and_many_do_not() {
    for design in ["OF Rioter", "OF LedRioter", "PARTIES OF 6 OF Gang"] {
        let more = format!(
            "{design} WITH loot_threshold = 100 WITH fear = 10 WITH sight = 20
             GROUP police AT (0 -8) (1 -8) SIZE 2 RATE 10 FROM 30 OF Authority DOES NOTHING"
        );
        let [few, many] =
            [6, 60].map(|size| riot(size, &more, 60).last_frame().iter().filter(|row| row.y > 20.0).count());
        assert!(few == 6 && many < 15, "{design}: {few} and {many}");
    }
}

#[test]
fn a_gang_marches_in_rows_that_face_its_way() {
    let run = riot(8, "OF Gang WITH abreast = 2 WITH loot_threshold = -1 WITH give_up_threshold = -1", 40);
    let rows = run.frame_when(2, |row| row.x.abs() > 17.0);
    let [long, wide] = [range(rows.iter().map(|row| row.x)), range(rows.iter().map(|row| row.y))];
    assert!((long - 3.0 * 1.2).abs() < 0.6 && (0.9..1.6).contains(&wide), "{long} by {wide}");
    assert_eq!(looters(&run), 8);
}

#[test]
fn a_state_of_the_library_can_be_replaced() {
    let run = riot(3, "OF Singer WITH loot_threshold = 0 WITH give_up_threshold = 0", 40);
    assert_eq!((looters(&run), run.actions("sing", "end").len()), (0, 3));
}

#[test]
fn with_no_points_a_mob_stands() {
    let groups = ["Rioter", "LedRioter", "Gang"]
        .map(|design| format!("GROUP {design}s SIZE 1 OF {design} WITH base_strength = 99\n"));
    let scene = format!("IMPORT \"std/mob.hpts\" WALKABLE (0 0) (50 50) {}", groups.concat());
    let run = Project::new(&[("scene.vic", &scene)]).run(". --duration 10");
    assert!(run.frame(0).iter().zip(run.last_frame()).all(|(first, last)| first.distance_to(last) < 0.1));
}

#[test]
fn enemies_count_as_threat_and_not_as_strength() {
    let scene = "IMPORT \"std/mob.hpts\"
        GROUP reds AT (0 0) (1 0) (2 0) OF LedRioter WITH faction = 1 WITH loot_desire = 1 WITH flee_threshold = -9
        GROUP blues AT (0 1) OF LedRioter WITH faction = 2 WITH loot_desire = 5 WITH flee_threshold = -9
        GROUP neutrals AT (1 1) OF Rioter";
    let asked = [1, 4, 5].map(|id| format!(":as {id} vec(strength, threat)\n")).concat();
    let reply = Project::new(&[("a.vic", scene)]).shell("a.vic", &format!(":step 20\n{asked}:as 3 chief"));
    assert_eq!(reply.stdout, "(3 1)\n(1 3)\n(4 0)\n#1\n");
}

#[test]
fn the_stronger_desire_wins_while_an_authority_is_in_view() {
    let throwers =
        |run: &Run| run.actions("throw", "begin").iter().map(|it| it.1).collect::<BTreeSet<_>>().len();
    for design in ["OF Rioter", "OF LedRioter", "PARTIES OF 6 OF Gang"] {
        let [angry, greedy, unwatched] = [(9, 1), (1, 1), (9, 0)].map(|(desire, police)| {
            let more = format!(
                "{design} WITH base_strength = 40 WITH loot_desire = 2 WITH throw_desire = {desire} WITH sight = 60
                 GROUP police SIZE {police} IN square OF Authority DOES NOTHING"
            );
            riot(12, &more, 45)
        });
        assert_eq!((throwers(&angry), looters(&angry)), (12, 0), "{design}");
        for run in [greedy, unwatched] {
            assert!(throwers(&run) == 0 && looters(&run) > 6, "{design}: {} loot", looters(&run));
        }
    }
}
