//! Listing and awaiting what an agent sees and touches.

use std::time::Duration;

use crowdc::{LevelChange, Scripts, Session, Settings, World};
use fastrand::Rng;

use crate::{on_both, program, run};

const THIEF: &str = "AGENT Thief; { }";
const GUARD: &str = "SMACHINE Guard; { INITIAL idle;
    STATES { idle; alert; DO {{ wait_until(touching(Thief) != none); print(step(), \"caught\", touching(Thief)); }} }
    TRANSITION idle -> alert: nearest_visible(Thief, 10, 90) != none; {{ print(step(), \"spots\"); }} }";

#[test]
fn lists_hold_what_is_seen_nearest_first() {
    let scene = "IMPORT \"std/bench.sobj\" WALKABLE (0 0) (20 10) OBSTACLE (8 7) (9 10)
        WALKABLE HEIGHT 3 (26 0) (36 10) STAIRS up FROM (20 0 5) TO (26 3 5) WIDTH 2
        SOBJ far OF bench POSITION (15 2) SOBJ close OF bench POSITION (7 2) SOBJ hidden OF bench POSITION (10 9)
        GROUP eye AT (5 5) RUNS Eye  GROUP others AT (7 5) (3 5) (11 9.5) (5.45 5)  GROUP thieves AT (12 5) (26.5 3 5) OF Thief";
    let eye = "SMACHINE Eye; { VARIABLES { float far = 99; } INITIAL s; STATES { s; DO {{
        print(visible(99), visible(far, 90), visible(2), visible(Thief, 99), visible(Thief, 10, 90), visible(-1), visible(sqrt(-1)));
        print(nearest_visible(99), nearest_visible(Thief, far), nearest_visible(Thief, PI), nearest_visible(sqrt(-1)));
        print(touching(), touching(0.01), touching(Thief), touching(Thief, 7));
        print(visible_objects(seat, 99), visible_objects(seat, 5), visible_objects(seat, 99, 60));
    }} } }";
    on_both(&program(scene, &format!("{THIEF} {eye}")), Settings::new(), |world| {
        run(world, 1);
        let expected = "[#5 #2 #3 #6 #7] [#5 #2 #6 #7] [#5 #2 #3] [#6 #7] [#6] [] []\n#5 #6 none none\n#5 none none #6\n\
                        [close far] [close] [far]\n";
        assert_eq!(world.take_printed(), expected);
    });
}

#[test]
fn a_guard_waits_for_a_sight_and_a_touch_and_says_why() {
    let scene = "WALKABLE (0 0) (30 10) OBSTACLE (8 7) (9 10) GROUP guard AT (5 5) RUNS Guard";
    on_both(&program(scene, &format!("{THIEF} {GUARD}")), Settings::new(), |world| {
        run(world, 3);
        assert!(world.why(1).unwrap().contains("it sees nobody: there is no such agent"));
        let thief = world.spawn("Thief", &[], [25.0, 5.0, 0.0]).unwrap();
        for ([x, y], why) in [
            ([25.0, 5.0], "is 20 m away and out of range"),
            ([2.0, 5.0], "is 3 m away and outside its field of view"),
            ([11.0, 9.5], "is 7.5 m away and hidden"),
        ] {
            world.move_agent(thief, [x, y, 0.0]).unwrap();
            run(world, 3);
            let text = world.why(1).unwrap();
            assert!(text.contains(&format!("it sees nobody: the nearest, #2, {why}")), "{text}");
        }
        for x in [11.0, 5.45] {
            world.move_agent(thief, [x, 5.0, 0.0]).unwrap();
            run(world, 4);
        }
        assert_eq!(world.take_printed(), "12 spots\n16 caught #2\n");
    });
}

#[test]
fn a_watch_outlasts_edits_and_rewinds() {
    let thief = "AGENT Thief; { RUNS Sneak; } SMACHINE Sneak; { INITIAL s; STATES { s; DO {{ move_to(vec(1, 5)); }} } }";
    let scripts = Scripts::new()
        .text(
            "a.vic",
            "WALKABLE (0 0) (30 10) GROUP guard AT (5 8) RUNS Guard GROUP thief AT (25 5) OF Thief",
        )
        .text("a.hpts", format!("{thief} {GUARD}"));
    let printed = |meddle: fn(&mut Session)| {
        let (mut session, _) = Session::new(&scripts, &Settings::new()).unwrap();
        (0..30).for_each(|_| session.step().unwrap());
        meddle(&mut session);
        (0..120).for_each(|_| session.step().unwrap());
        session.world_mut().take_printed()
    };
    let plain = printed(|_| {});
    assert!(plain.ends_with(" spots\n"), "{plain}");
    assert_eq!(printed(|session| session.rewind(7).unwrap()), plain);
    assert_eq!(printed(|session| _ = session.evaluate("1 + 1").unwrap()), plain);
}

#[test]
fn a_process_that_waits_on_a_sense_goes_on() {
    let post = "OBJECT post\nPOS p (0 0)\nBEHAVIOR watch\nGotoPos p\nWaitVar (nearest_visible(3) != none)\nPrint \"seen\"\nEND\nEND";
    let scripts = Scripts::new()
        .text("a.vic", "SOBJ p OF post POSITION (0 0) GROUP g AT (1 0) INTERACTS p")
        .text("a.sobj", post);
    on_both(&scripts.compile().unwrap(), Settings::new(), |world| {
        run(world, 50);
        assert_eq!(world.take_printed(), "");
        world.spawn_player([2.0, 0.0, 0.0]).unwrap();
        run(world, 2);
        assert_eq!(world.take_printed(), "seen\n");
    });
}

/// Watchers of several kinds among walkers, on two floors with a door. `POLL` is where they can be kept awake.
fn building(rng: &mut Rng) -> (String, String) {
    let (thieves, watchers) = ([1, 3, 20][rng.usize(..3)], [30, 700][rng.usize(..2)]);
    let scene = format!(
        "IMPORT \"std/walking.hpts\" IMPORT \"std/automatic_door.sobj\"
        WALKABLE (0 0) (40 30) WALKABLE HEIGHT 3 (46 0) (66 30) STAIRS up FROM (40 0 15) TO (46 3 15) WIDTH 4
        OBSTACLE (29.9 0) (30.1 14) OBSTACLE (29.9 16) (30.1 30) SOBJ d OF automatic_door POSITION (30 15)
        OBSTACLE (10 10) (12 20) TALL 1
        a REGION (20 0) (40 30) TAG spot  b REGION (46 3 10) (52 3 20) TAG spot  hall REGION (0 0) (40 30)
        GROUP below SIZE {watchers} IN hall RUNS Watcher  GROUP above SIZE 10 IN b RUNS Watcher
        GROUP thieves SIZE {thieves} IN a OF Thief"
    );
    let (range, degrees) = (rng.u32(2..12), [90, 200, 360][rng.usize(..3)]);
    let machines = format!(
        "AGENT Thief; {{ RUNS Wanderer(spot, 1); }}
        SMACHINE Watcher; {{ INITIAL s; STATES {{ s RUNS Eyes, Skin, Slow; }} }}
        SMACHINE Eyes; {{ INITIAL blind; STATES {{ blind; seeing; ENTRY {{{{
            agent first = nearest_visible(Thief, {range}, {degrees}); print(step(), self, \"sees\", first);
            assert(first == visible(Thief, {range}, {degrees})[0] && can_see(first, {range}, {degrees})); }}}} }}
          TRANSITION blind -> seeing: none != nearest_visible(Thief, {range}, {degrees}) POLL;
          TRANSITION seeing -> blind: nearest_visible(Thief, {range}, {degrees}) == none POLL;
            {{{{ print(step(), self, \"sees none\"); assert(size(visible(Thief, {range}, {degrees})) == 0); }}}} }}
        SMACHINE Skin; {{ INITIAL s; STATES {{ s; DO {{{{ while (true) {{
          wait_until(touching(0.3) != none POLL); print(step(), self, \"touches\"); wait_until(touching(0.3) == none POLL); }} }}}} }} }}
        SMACHINE Slow; {{ FREQUENCY 0.2; INITIAL s; STATES {{ s [1]; }}
          TRANSITION s -> s: touching(Thief, 2) != none POLL; {{{{ print(step(), self, \"feels\"); }}}} }}"
    );
    (scene, machines)
}

#[test]
fn sleepers_do_what_those_who_ask_in_every_step_do() {
    for seed in 0..8 {
        let (scene, machines) = building(&mut Rng::with_seed(seed));
        let play = |poll: &str, threads: usize, is_interpreted: bool| {
            let program = program(&scene, &machines.replace("POLL", poll));
            let settings = Settings::new().seed(seed).threads(threads).interpreted(is_interpreted);
            let settings = if seed % 4 == 3 { settings.budget(200, Duration::ZERO) } else { settings };
            let mut world = World::new(&program, &settings).unwrap();
            let mut rng = Rng::with_seed(seed);
            let mut jumper = world.spawn("Thief", &[], [5.0, 5.0, 0.0]).unwrap();
            let mut printed = String::new();
            for step in 0..200 {
                let spot = [40.0 * rng.f64(), 30.0 * rng.f64(), 0.0];
                match rng.u32(..20) {
                    0 | 1 => world.move_agent(jumper, spot).unwrap(),
                    2 => {
                        world.remove_agent(jumper).unwrap();
                        jumper = world.spawn("Thief", &[], spot).unwrap();
                    }
                    _ => {}
                }
                world.step().unwrap();
                printed += &world.take_printed();
                if step == 90 && is_interpreted {
                    world = World::restore(&program, &settings, &world.save()).unwrap().0;
                }
            }
            (printed, world.hash())
        };
        let (asleep, awake) = (play("", 2, false), play("|| time() < 0", 1, false));
        assert!(asleep.0.contains("sees #") && asleep.0.contains("sees none"), "seed {seed}");
        assert!(asleep.0 == awake.0, "seed {seed}");
        assert!(asleep == play("", 1, true), "seed {seed}");
    }
}

#[test]
fn a_watcher_sees_past_where_the_host_has_taken_a_wall_away() {
    let scene = "WALKABLE (0 0) (30 10) GROUP guard AT (5 5) RUNS Guard GROUP thief AT (12 5) OF Thief";
    on_both(&program(scene, &format!("{THIEF} {GUARD}")), Settings::new(), |world| {
        for (step, tall) in [(0, "TALL 2"), (5, ""), (10, "TALL 1")] {
            world
                .schedule(LevelChange::new().piece("wall", &format!("OBSTACLE (8 3) (9 7) {tall}")), step)
                .unwrap();
        }
        run(world, 15);
        assert_eq!(world.take_printed(), "10 spots\n");
    });
}
