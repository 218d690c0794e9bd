//! `--gltf` and `--usd`.

use crate::project::Project;

#[test]
fn a_shot_that_fails_leaves_the_old_file_and_says_what_to_thin() {
    let project = Project::new(&[
        ("a.vic", "field REGION (0 0) (300 300)  GROUP g SIZE 20001 IN field DOES NOTHING"),
        ("old.glb", "old"),
        ("old.usda", "old"),
    ]);
    for (option, name) in [("--gltf", "old.glb"), ("--usd", "old.usda")] {
        let shown = project.call(&format!("run a.vic --steps 2 {option} {name}")).stderr;
        assert!(shown.contains("passes 20000 people") && shown.contains("a smaller crowd"), "{shown}");
        assert_eq!(project.read(name), "old");
    }
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 3);
}

#[test]
fn it_names_the_actions_that_have_no_motion() {
    let show = r#"play("wave", 1); play("wvae", 1); set_posture("siting"); wait(1);"#;
    let machine = format!("SMACHINE M; {{ INITIAL s; STATES {{ s; DO {{{{ {show} }}}} }} }}");
    let project = Project::new(&[("a.vic", "GROUP g RUNS M"), ("a.hpts", &machine)]);
    let told = project.call("run . --duration 3 --gltf a.glb --fps 24000/1001").stderr;
    assert!(told.contains("note: a.glb has no motion for `siting`, `wvae`\n"), "{told}");
}

#[test]
fn bad_options_are_refused_before_the_run() {
    let project = Project::new(&[("a.vic", "GROUP g DOES NOTHING")]);
    let cases = [
        ("--gltf a.glb --fps 0", "frames a second, not 0"),
        ("--gltf a.glb --span 5..2", "as in 10..25.5"),
        ("--fps 24", "--gltf"),
        ("--usd a.usdz", "end in .usda"),
        ("--gltf a.vic", "a.vic"),
    ];
    for (options, message) in cases {
        let reply = project.call(&format!("run a.vic --steps 2 {options}"));
        assert!(reply.stderr.contains(message) && !reply.stderr.contains("2 steps"), "{}", reply.stderr);
    }
    assert_eq!(project.read("a.vic"), "GROUP g DOES NOTHING");
}
