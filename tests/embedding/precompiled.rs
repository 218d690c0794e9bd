//! Code that is compiled ahead of time. The system's C compiler links each object file, and the test loads the result.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::process::Command;

use crowdc::{ErrorKind, LevelChange, Precompiled, Program, Purpose, Scripts, Settings, Value, World};

use crate::run;

const SCENE: &str = "CONST many 300  WALKABLE (0 0) (40 40)  exit REGION (39 0) (40 40)
    GROUP people SIZE many RUNS Fidget";

const MACHINES: &str = "
    CONST float pace = 1.5;
    EXTERN EVENT bell;
    SMACHINE Fidget; {
      VARIABLES { float mood; integer turns; }
      INITIAL still;
      INTEGRATE {{ mood = 0.9 * mood + sin(count(2)) + floor(uniform(0, pace)); }}
      STATES { still; moving; DO {{ steer(vec(uniform(-1, 1), 1)); wait(0.5); stop(); }} }
      TRANSITION still -> moving: mood > 3 || EVENT bell; {{ turns++; }}
      TRANSITION moving -> still: DONE;
    }
    SMACHINE Divider; { PARAMS integer by; INITIAL s; STATES { s; {{ print(12 / by); by--; }} } }";

fn scripts(machines: &str) -> Scripts {
    Scripts::new().text("a.vic", SCENE).text("a.hpts", machines)
}

/// The library stays loaded for the rest of the process.
fn link(object: &[u8]) -> &'static Precompiled {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("code.o"), object).unwrap();
    let arguments = ["-shared", "-Wl,--no-undefined,--fatal-warnings", "code.o", "-o", "code.so"];
    assert!(Command::new("cc").args(arguments).current_dir(&folder).status().unwrap().success());
    let path = CString::new(folder.path().join("code.so").to_str().unwrap()).unwrap();
    // SAFETY: both are C strings, the library runs nothing when it is loaded, and the symbol is a `Precompiled`.
    unsafe {
        let library = libc::dlopen(path.as_ptr(), libc::RTLD_NOW);
        assert!(!library.is_null());
        libc::dlsym(library, c"code".as_ptr()).cast::<Precompiled>().as_ref().unwrap()
    }
}

fn precompiled(program: &Program) -> Settings {
    Settings::new().precompiled(link(&program.object_file(None, "code").unwrap()))
}

/// A world with precompiled code, and an interpreted one.
fn pair(program: &Program) -> [World; 2] {
    [precompiled(program), Settings::new().interpreted(true)].map(|it| World::new(program, &it).unwrap())
}

/// Steps both, and gives whether the first is interpreted.
fn run_alike(worlds: &mut [World; 2], steps: usize) -> bool {
    for world in worlds.iter_mut() {
        run(world, steps);
    }
    assert_eq!(worlds[0].hash(), worlds[1].hash());
    worlds[0].is_interpreted()
}

#[test]
fn the_examples_give_the_interpreters_bits() {
    for name in ["herd", "lift", "market", "mob", "party", "terrace"] {
        let folder = format!("{}/examples/{name}", env!("CARGO_MANIFEST_DIR"));
        let program = Scripts::new().file(folder).compile().unwrap();
        assert!(!run_alike(&mut pair(&program), 60), "{name}");
    }
}

#[test]
fn angles_spawns_and_keys_give_the_interpreters_bits() {
    let more = r#"mood += tan(mood) / 99 + asin(sin(mood)) * acos(cos(mood)) / atan(PI + turns);
        mood = lerp(mood, angle(self.heading, rotate(vec(1, 0), mood)), 0.5);
        record("mood", mood, turns); if (chance(0.001)) spawn(Fidget, exit, people, 2, 0.3);"#;
    let machines = MACHINES.replace("INTEGRATE {{", &format!("INTEGRATE {{{{ {more}"));
    assert!(!run_alike(&mut pair(&scripts(&machines).compile().unwrap()), 30));
}

#[test]
fn a_machine_that_only_the_host_spawns_has_code_and_fails_in_its_place() {
    let mut worlds = pair(&scripts(MACHINES).compile().unwrap());
    for world in &mut worlds {
        world.spawn("Divider", &[Value::Integer(3)], [1.0, 1.0, 0.0]).unwrap();
    }
    assert!(!run_alike(&mut worlds, 3));
    let [native, interpreted] = worlds.map(|mut it| (it.step().unwrap_err().to_string(), it.take_printed()));
    assert_eq!(native, interpreted);
    assert!(native.0.starts_with("a.hpts:12:") && native.0.contains("division by zero"), "{}", native.0);
    assert_eq!(native.1, "4\n6\n12\n");
}

#[test]
fn the_code_outlasts_a_change_of_the_level_and_its_snapshot() {
    let program = scripts(MACHINES).compile().unwrap();
    let mut worlds = pair(&program);
    for world in &mut worlds {
        world
            .schedule(LevelChange::new().piece("yard", "WALKABLE (40 0) (50 9)  well POSITION (45 5)"), 3)
            .unwrap();
    }
    assert!(!run_alike(&mut worlds, 9));
    worlds[0] = World::restore(&program, &precompiled(&program), &worlds[0].save()).unwrap().0;
    assert!(!run_alike(&mut worlds, 9));
}

#[test]
fn code_from_other_scripts_is_refused() {
    let original = scripts(MACHINES).constant("many", "20").constant("pace", "2");
    let settings = precompiled(&original.compile().unwrap());
    let snapshot = World::new(&original.compile().unwrap(), &settings).unwrap().save();
    let reordered = scripts(MACHINES).constant("pace", "2").constant("many", "20").purpose(Purpose::Run);
    assert!(!World::new(&reordered.compile().unwrap(), &settings).unwrap().is_interpreted());

    let origin = "from other scripts or constants (a.vic a.hpts --set many=20 --set pace=2)";
    let others = [
        (original.clone().constant("pace", "3"), origin),
        (original.clone().constant("many", "21"), origin),
        (original.clone().text("a.hpts", MACHINES.replace("0.9", "0.8")), origin),
        (original.clone().text("a.hpts", format!("{MACHINES} EXTERN FUNCTION float tide();")), origin),
        (original.clone().dt(0.05), "for a step of 0.1 s, and not of 0.05 s"),
    ];
    let settings = settings.function("float tide()", |_| Ok(Value::Float(0.0))).unwrap();
    for (other, why) in others {
        let program = other.compile().unwrap();
        let error = World::new(&program, &settings).unwrap_err();
        let expected = format!("the precompiled code was built {why}; build it again with `crowdc build`");
        assert_eq!((error.kind(), error.to_string()), (ErrorKind::Refused, expected));
        assert_eq!(World::restore(&program, &settings, &snapshot).unwrap_err().kind(), ErrorKind::Refused);
    }
}

#[test]
fn code_from_another_release_or_build_is_refused() {
    let program = scripts(MACHINES).compile().unwrap();
    let object = program.object_file(None, "code").unwrap();
    let find = |bytes: &[u8]| object.windows(bytes.len()).position(|window| window == bytes).unwrap();
    let release = find(concat!(env!("CARGO_PKG_VERSION"), "\0").as_bytes());
    let magic = find(b"crowdc\0o");
    for (at, why) in
        [(release, "is from crowdc 8."), (magic + 16, "another build"), (magic, "is not the symbol")]
    {
        let mut changed = object.clone();
        changed[at] = if changed[at] == b'8' { b'7' } else { b'8' };
        let error = World::new(&program, &Settings::new().precompiled(link(&changed))).unwrap_err();
        assert!(error.kind() == ErrorKind::Refused && error.to_string().contains(why), "{error}");
    }
}

#[test]
fn an_edit_interprets_what_it_changes_and_an_order_changes_no_machine() {
    let original = scripts(MACHINES).compile().unwrap();
    let edited = scripts(&MACHINES.replace("0.9", "0.8")).compile().unwrap();
    let mut worlds = pair(&original);
    assert!(!run_alike(&mut worlds, 10));
    for (program, is_interpreted) in [(&edited, true), (&original, false)] {
        for world in &mut worlds {
            world.edit(program).unwrap();
            world.send("bell").unwrap();
        }
        assert_eq!(run_alike(&mut worlds, 10), is_interpreted);
    }
    for world in &mut worlds {
        world.guide("people", "MOTION GO TO exit").unwrap();
    }
    assert!(!run_alike(&mut worlds, 10));
    worlds[0] = World::restore(&original, &precompiled(&original), &worlds[0].save()).unwrap().0;
    assert!(!run_alike(&mut worlds, 10));
}

/// The system that builds the code and the one that runs it may give `0.0 / 0` different signs.
#[test]
fn the_sign_of_a_constant_nan_is_no_change() {
    let [first, second] = ["0.0 / 0", "-(0.0 / 0)"].map(|nan| {
        scripts(&MACHINES.replace("{{ turns++; }}", &format!("{{{{ print(mood + {nan}); }}}}")))
            .compile()
            .unwrap()
    });
    let mut worlds = pair(&first);
    for world in &mut worlds {
        world.edit(&second).unwrap();
    }
    assert!(!run_alike(&mut worlds, 20));
    let [native, interpreted] = worlds.map(|mut world| world.take_printed());
    assert!(!native.is_empty() && native == interpreted);
}
