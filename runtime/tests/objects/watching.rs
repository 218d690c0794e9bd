//! Those who wait on their senses take no turns.

use crowdc_runtime::{Settings, World};

use crate::program;

const YARD: &str = r#"IMPORT "a.hpts" WALKABLE (0 0) (100 100) west REGION (0 0) (40 100)
    GROUP guards SIZE 500 IN west RUNS Guard  GROUP thieves AT (90 50) OF Thief"#;
const GUARD: &str = "AGENT Thief; { }
    SMACHINE Guard; { INITIAL idle; STATES { idle; DO {{ wait_until(touching(Thief) != none); }} alert; }
    TRANSITION idle -> alert: nearest_visible(Thief, 10, 90) != none;
    TRANSITION idle -> alert: !(none == nearest_visible(0.1)); }";

#[test]
fn a_watcher_sleeps_unless_its_guard_also_reads_the_clock() {
    let turns = |machines: &str| {
        let mut world =
            World::new(program(&[("a.vic", YARD), ("a.hpts", machines)]), &Settings::default()).unwrap();
        (0..100).for_each(|_| world.step().unwrap());
        world.turns_taken()
    };
    assert!((500..=3 * 501).contains(&turns(GUARD)));
    assert!(turns(&GUARD.replace("90) != none", "90) != none && time() > 1")) >= 100 * 500);
}
