//! `EXTERN FUNCTION` and `EXTERN EVENT`.

use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex};

use crowdc::{ErrorKind, Settings, Value, World};

use crate::{on_both, program, run};

#[test]
fn each_type_goes_there_and_back() {
    let scene = "IMPORT \"std/button.sobj\" hall POSITION (1 1) TAG big SOBJ bell OF button POSITION (5 5) GROUP fans RUNS M";
    for (ty, literal, value, printed) in [
        ("integer", "-3", Value::Integer(-3), "-3"),
        ("float", "2", 2.0.into(), "2"),
        ("boolean", "true", true.into(), "true"),
        ("vec", "vec(1, 2.5)", [1.0, 2.5].into(), "(1 2.5)"),
        ("agent", "self", Value::Agent(1), "#1"),
        ("agent", "none", Value::None, "none"),
        ("place", "hall", "hall".into(), "hall"),
        ("place", "none", Value::None, "none"),
        ("object", "bell", "bell".into(), "bell"),
        ("group", "fans", "fans".into(), "fans"),
        ("event", "goal", "goal".into(), "goal"),
        ("tag", "big", "big".into(), "big"),
        ("Mood", "calm", "calm".into(), "calm"),
    ] {
        let machines = format!(
            "ENUM Mood {{ calm, wild }} EXTERN FUNCTION {ty} echo(string note, {ty} it);
            SMACHINE M; {{ INITIAL s; STATES {{ s; ENTRY {{{{ print(echo(\"é\", {literal})); }}}} }} }}"
        );
        let settings = Settings::new().function(&format!("{ty} echo(string, {ty} named)"), move |given| {
            assert_eq!(given, ["é".into(), value.clone()]);
            Ok(value.clone())
        });
        on_both(&program(scene, &machines), settings.unwrap(), |world| {
            run(world, 1);
            assert_eq!(world.take_printed().trim(), printed);
        });
    }
}

#[test]
fn effects_land_in_the_order_of_ids_and_a_guard_sees_the_host_change() {
    let machines = "EXTERN FUNCTION void tell(agent who); EXTERN FUNCTION integer tide();
        SMACHINE M; { INITIAL dry; STATES { dry; wet; ENTRY {{ tell(self); }} } TRANSITION dry -> wet: tide() > 0; }";
    let (told, tide) = (Arc::new(Mutex::new(Vec::new())), Arc::new(AtomicI64::new(0)));
    let (list, level) = (told.clone(), tide.clone());
    let settings = Settings::new().function("int tide()", move |_| Ok(level.load(Ordering::Relaxed).into()));
    let settings = settings.unwrap().function("void tell(agent)", move |given| {
        let [Value::Agent(id)] = *given else { panic!() };
        list.lock().unwrap().push(id);
        Ok(Value::None)
    });
    on_both(&program("GROUP g SIZE 2000 RUNS M", machines), settings.unwrap(), |world| {
        run(world, 5);
        assert_eq!(told.lock().unwrap().len(), 0);
        tide.store(1, Ordering::Relaxed);
        run(world, 2);
        tide.store(0, Ordering::Relaxed);
        assert!(told.lock().unwrap().drain(..).eq(1..=2000));
    });
}

const ASKER: &str = "EXTERN FUNCTION float tide(vec at);\nSMACHINE Main; { INITIAL s; STATES { s; {{ print(tide(vec(0, 0))); }} } }";

#[test]
fn one_that_is_missing_or_mistyped_is_refused_before_the_first_step_and_in_an_edit() {
    let (asker, zero) = (program("", ASKER), |_: &[Value]| Ok(0.0.into()));
    for (settings, words) in [
        (Settings::new(), "a.hpts:1:23: error[missing-extern]: no host provides `float tide(vec)`"),
        (
            Settings::new().function("double tide(float)", zero).unwrap(),
            "provides `float tide(float)`, and not",
        ),
    ] {
        let mut running = World::new(&program("GROUP g", ""), &settings).unwrap();
        let before = running.hash();
        for error in [World::new(&asker, &settings).unwrap_err(), running.edit(&asker).unwrap_err()] {
            assert!(error.kind() == ErrorKind::Extern && error.to_string().contains(words), "{error}");
        }
        assert_eq!(running.hash(), before);
    }
    for signature in ["", "tide()", "float tide", "float tide(,)", "float tide(a b c)", "float ti-de()"] {
        assert_eq!(Settings::new().function(signature, zero).unwrap_err().kind(), ErrorKind::Argument);
    }
}

#[test]
fn a_failure_a_panic_or_a_wrong_result_is_a_run_time_error() {
    type Function = fn(&[Value]) -> Result<Value<'static>, String>;
    let cases: [(Function, _); 3] = [
        (|_| Err("no gauge".into()), "the host's `tide` failed: no gauge"),
        (|_| panic!("dry {}", 1), "the host's `tide` panicked: dry 1"),
        (|_| Ok(true.into()), "the host's `tide` gave a wrong result: a boolean is no `float`"),
    ];
    for (function, words) in cases {
        on_both(
            &program("", ASKER),
            Settings::new().function("float tide(vec)", function).unwrap(),
            |world| {
                for error in [world.step().unwrap_err(), world.step().unwrap_err()] {
                    assert_eq!((error.kind(), error.diagnostics()[0].line), (ErrorKind::RunTime, 2));
                    assert!(error.to_string().contains(words), "{error}");
                }
            },
        );
    }
}

#[test]
fn events_reach_all_or_one() {
    let machines = "EXTERN EVENT wake, spare;
        SMACHINE M; { INITIAL a; STATES { a; b; ENTRY {{ print(step(), self); }} } TRANSITION a -> b: EVENT wake; }";
    let program = program("GROUP g SIZE 3 RUNS M", machines);
    assert!(program.warnings().iter().map(|it| it.code).eq(["never-awaited"]));
    on_both(&program, Settings::new(), |world| {
        run(world, 3);
        world.send_to(2, "wake").unwrap();
        run(world, 3);
        world.send("WAKE").unwrap();
        run(world, 3);
        assert_eq!(world.take_printed(), "3 #2\n6 #1\n6 #3\n");
        assert_eq!(world.send("woke").unwrap_err().kind(), ErrorKind::NoName);
        assert_eq!(world.send_to(4, "wake").unwrap_err().kind(), ErrorKind::NoAgent);
    });
}

#[test]
fn an_agent_that_has_left_comes_back_as_none() {
    let machine =
        "EXTERN FUNCTION agent target(); SMACHINE Main; { INITIAL s; STATES { s; {{ print(target()); }} } }";
    on_both(
        &program("", machine),
        Settings::new().function("agent target()", |_| Ok(Value::Agent(1))).unwrap(),
        |world| {
            let player = world.spawn_player([0.0; 3]).unwrap();
            run(world, 1);
            world.remove_agent(player).unwrap();
            run(world, 1);
            assert_eq!(world.take_printed(), "#1\nnone\n");
        },
    );
}
