//! Errors that stop one agent, and going on after one that has stopped the world.

use crowdc::{ErrorKind, Program, Scripts, Settings, Value, World};

use crate::{on_both, program, run};

const HALL: &str = "WALKABLE (0 0) (60 40) gate REGION (59 0) (60 40)";

/// Something of each kind that runs scripts, each with effects. `TRAP` stands before `AFTER`, in each of them.
const SCENE: &str = "IMPORT \"bell.sobj\"  WALKABLE (0 0) (60 40)  SOBJ gong OF bell POSITION (30 39)
    GROUP crowd SIZE 600 RUNS Counter
    GROUP late SIZE 6 RATE 5 AT (1 1) (3 1) (5 1) SPEED (pace()) RUNS Greeter
    GROUP waiters SIZE 2 WAITS (pause()) LEAVES
    EVENT noon WHEN CONDITION (is_noon())
    SCENARIO Early  SCENARIO Late";
const MACHINES: &str = "GLOBAL integer turns; GLOBAL integer heard; GLOBAL integer ids[..2000];
    FUNCTION boolean trap(integer kind, integer id) {{ TRAP return true; }}
    FUNCTION float pace() {{ trap(3, 0); return 1; }}
    FUNCTION float pause() {{ trap(4, 0); return 0.5; }}
    FUNCTION boolean is_noon() {{ return trap(5, 0) && time() > 0.25; }}
    SMACHINE Counter; { INITIAL s;
      STATES { s; {{ print(\"before\", self.id, time()); turns += 1; trap(1, self.id); turns += 1000; record(\"id\", self.id);
                     print(\"after\", self.id, time()); }} t; {{ trap(1, self.id); }} }
      TRANSITION s -> t: EVENT ping {{ heard += 1; push(ids, self.id); spawn(Greeter, self.position); }} }
    SMACHINE Greeter; { INITIAL s; STATES { s; DO {{ print(\"hello\"); wait(0.2); print(\"bye\"); leave(); }} } }
    SMACHINE Early; { INITIAL s; STATES { s; {{ print(\"early\", time()); trap(2, 0); if (time() > 0.45) { broadcast(ping); } }} } }
    SMACHINE Late; { INITIAL s; STATES { s; t; } TRANSITION s -> t: EVENT noon {{ print(\"noon\"); }} }";
const BELL: &str = "OBJECT bell
  BEHAVIOR ring
    DoAlways
    Print \"ding\"
    CheckVar (trap(6, 0))
    Print \"dong\"
    Wait 0.1
  END
END";

fn with_trap(trap: &str) -> Program {
    let scripts = Scripts::new().text("a.vic", SCENE).text("bell.sobj", BELL);
    scripts.text("a.hpts", MACHINES.replace("TRAP", trap)).compile().unwrap()
}

/// All the effects of a run: its lines in any order, its counts, and how many have come and gone.
fn effects_of(world: &mut World, printed: &str) -> (Vec<String>, String) {
    let mut lines: Vec<_> = printed.lines().map(String::from).collect();
    lines.sort();
    let summary = world.summary();
    let Value::List(ids) = world.global("ids").unwrap() else { panic!() };
    let globals = ["turns", "heard"].map(|name| world.global(name).unwrap());
    (
        lines,
        format!(
            "{globals:?} {} {} {} {}",
            ids.len(),
            summary.spawned,
            summary.left,
            world.records()["id"].count
        ),
    )
}

#[test]
fn after_an_error_and_an_edit_no_effect_is_lost_or_doubled() {
    const STEPS: u64 = 16;
    let mended = with_trap("");
    let mut sound = World::new(&mended, &Settings::new()).unwrap();
    run(&mut sound, STEPS as usize);
    let printed = sound.take_printed();
    let expected = effects_of(&mut sound, &printed);
    let mut random = fastrand::Rng::with_seed(21);
    for (kind, is_endless) in [1, 1, 1, 2, 3, 4, 5, 6].map(|it| (it, false)).into_iter().chain([(1, true); 2])
    {
        let from = match kind {
            4 => 0.0,
            _ => random.u8(1..7) as f64 / 10.0 - 0.05,
        };
        let who = if kind == 1 { format!("id % {} == 0", random.u16(1..400)) } else { "true".into() };
        let deed = if is_endless { "while (true) { }" } else { "assert(false);" };
        let trap = format!("if (kind == {kind} && {who} && time() >= {from}) {{ {deed} }}");
        let broken = with_trap(&trap);
        let hashes = [(false, 2, false), (true, 1, false), (false, 3, true)].map(
            |(is_interpreted, threads, is_saved)| {
                let settings = Settings::new().interpreted(is_interpreted).threads(threads);
                let mut world = World::new(&broken, &settings).unwrap();
                let error = (0..STEPS).find_map(|_| world.step().err()).expect(&trap);
                assert_eq!(error.kind(), ErrorKind::RunTime);
                let failed_step = world.steps();
                if !is_endless {
                    // An edit that mends nothing leads to the same error.
                    world.edit(&broken).unwrap();
                    assert_eq!(world.step().unwrap_err().to_string(), error.to_string());
                }
                let mut printed = world.take_printed();
                if is_saved {
                    world = World::restore(&mended, &settings, &world.save()).unwrap().0;
                } else {
                    world.edit(&mended).unwrap();
                }
                assert_eq!(world.steps(), failed_step);
                run(&mut world, (STEPS - failed_step) as usize);
                printed += &world.take_printed();
                let found = effects_of(&mut world, &printed);
                assert_eq!(found.1, expected.1, "{trap}");
                let odd = found.0.iter().zip(&expected.0).find(|(a, b)| a != b);
                assert_eq!((odd, found.0.len()), (None, expected.0.len()), "{trap}");
                world.hash()
            },
        );
        assert_eq!([hashes[0]; 2], hashes[1..], "{trap}");
    }
}

#[test]
fn a_turn_that_fails_anywhere_in_a_move_is_completed_once() {
    let machines = r#"EVENT tip(integer coins);
        FUNCTION integer say(integer number) {{ print(time(), number); assert(number != BROKEN); print("done", number); return 1; }}
        SMACHINE Child; { INITIAL a; ON START {{ say(1); }} ON TERMINATE {{ say(2); }}
          STATES { a; ENTRY {{ say(3); }} b; {{ say(4); }} } TRANSITION a -> b: true {{ say(5); }} }
        SMACHINE M; { VARIABLES { integer first = say(6); integer second = 5; } INITIAL s;
          ON START {{ say(7); print(first, second); }}
          STATES {
            s RUNS Child; ENTRY {{ say(8); }} EXIT {{ say(9); }} DO {{ wait(0.3); say(10); SEND tip(4); SEND next; }}
            t; ENTRY {{ say(11); }} {{ say(12); }}
            u [say(13) / 5.0]; DO {{ say(14); wait(0.1); say(15); }} }
          TRANSITION s -> t: EVENT tip && say(16) == 1 {{ say(17); print(tip.coins); }}
          TRANSITION t -> u: EVENT next {{ say(18); }}
          TRANSITION u -> s: TIMEOUT; }"#;
    for scene in ["GROUP g SIZE 1 RUNS M", "SCENARIO M"] {
        let with_broken = |number: u32| program(scene, &machines.replace("BROKEN", &number.to_string()));
        let mended = with_broken(0);
        let mut sound = World::new(&mended, &Settings::new()).unwrap();
        run(&mut sound, 14);
        let expected = sound.take_printed();
        for number in 1..=18 {
            let settings = Settings::new().threads(1).interpreted(number % 3 != 0);
            let mut world = World::new(&with_broken(number), &settings).unwrap();
            assert!((0..14).any(|_| world.step().is_err()), "{number}");
            world.edit(&mended).unwrap();
            let steps = 14 - world.steps();
            run(&mut world, steps as usize);
            assert_eq!(world.take_printed(), expected, "{scene}: {number}");
        }
    }
}

#[test]
fn what_a_host_sends_to_a_mended_world_arrives_once() {
    let machine = "EXTERN EVENT ping; SMACHINE M; { INITIAL s; STATES { s; {{ assert(self.id == 1 || time() < 0.15); }} }
        TRANSITION s -> s: EVENT ping {{ print(self.id); }} }";
    let scene = "GROUP g SIZE 2 RUNS M";
    on_both(&program(scene, machine), Settings::new(), |world| {
        assert!((0..5).any(|_| world.step().is_err()));
        world.edit(&program(scene, &machine.replace("0.15", "9"))).unwrap();
        world.send("ping").unwrap();
        run(world, 5);
        assert_eq!(world.take_printed(), "1\n2\n");
    });
}

#[test]
fn an_isolated_error_stops_its_agent_and_nobody_else() {
    let machines = "GLOBAL integer full[..1];
        AGENT Odd; { ATTRIBUTES { integer share = 6 / (self.id - self.id); } }
        SMACHINE M; { INITIAL s; STATES { s; DO {{
          wait(1); print(self.id);
          assert(self.id != 2);
          while (self.id == 3) { }
          if (self.id > 4) { push(full, 1); }
          move_to(gate); leave(); }} } }";
    let scene = format!("{HALL} GROUP g SIZE 6 RUNS M");
    let scripts = program(&scene, machines);
    on_both(&scripts, Settings::new().isolate_errors(true), |world| {
        run(world, 12);
        let odd = world.spawn("Odd", &[], [1.0, 1.0, 0.0]).unwrap();
        // The errors are still found in the text that they came from.
        world.edit(&program(&scene, &format!("\n\n{machines}"))).unwrap();
        let stopped = world.take_stopped();
        let found: Vec<_> = stopped.iter().map(|it| (it.agent, it.step, it.diagnostic.line)).collect();
        assert_eq!(found, [(2, 10, 5), (3, 10, 6), (6, 10, 7), (odd, 12, 2)]);
        assert!(stopped[0].diagnostic.message.contains("agent #2, machine `M`"));
        assert_eq!(world.take_printed(), "1\n2\n3\n4\n5\n6\n");
        let (copy, _) = World::restore(&scripts, &Settings::new(), &world.save()).unwrap();
        assert_eq!(copy.states(2).unwrap(), []);
        run(world, 600);
        let mut left: Vec<_> = world.agent_views().map(|it| (it.body().id, it.group())).collect();
        left.sort_by_key(|it| it.0);
        assert_eq!(left, [2, 3, 6, odd].map(|id| (id, None)));
        assert_eq!(world.take_stopped(), []);
    });
}

#[test]
fn an_isolated_error_in_a_behaviour_frees_the_object() {
    let till = "OBJECT till
      POS desk (1 0)
      BEHAVIOR pay
        Acquire desk
        Wait 1
        CheckVar (is_honest(self))
        Print self
      END
    END";
    let machines = "FUNCTION boolean is_honest(agent who) {{ assert(who.id != 1); return true; }}
        SMACHINE M; { INITIAL s; STATES { s; DO {{ interact(shop, pay); leave(); }} } }";
    let scene = format!("{HALL} SOBJ shop OF till POSITION (5 5) GROUP g AT (4 4) (6 6) (7 7) RUNS M");
    let scripts = Scripts::new().text("a.vic", scene).text("till.sobj", till).text("a.hpts", machines);
    on_both(&scripts.compile().unwrap(), Settings::new().isolate_errors(true), |world| {
        run(world, 100);
        assert!(world.take_stopped().iter().map(|it| it.agent).eq([1]));
        assert!(world.agents().map(|it| it.id).eq([1]));
        assert_eq!(world.take_printed(), "#2\n#3\n");
    });
}

#[test]
fn an_error_of_a_scenario_stops_the_world_in_any_case() {
    let scripts = program("", "SMACHINE Main; { INITIAL s; STATES { s; {{ assert(false); }} } }");
    on_both(&scripts, Settings::new().isolate_errors(true), |world| {
        assert_eq!(world.step().unwrap_err().kind(), ErrorKind::RunTime);
        assert_eq!((world.steps(), world.take_stopped()), (0, Vec::new()));
    });
}
