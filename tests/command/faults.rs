//! Run-time errors that one statement can cause, and what a run leaves behind after one.

use crate::project::Project;

const SCENE: &str = r#"
    IMPORT "agent.hpts"
    WALKABLE (0 0) (9 9)
    post POSITION (5 5)
    GROUP one AT (1 1) RUNS Clumsy
"#;

/// The statement is line 8. Its operands are variables, so that nothing is known before the run.
fn agent_that_does(statement: &str) -> String {
    format!(
        "SMACHINE Idler; {{ INITIAL idle; STATES {{ idle; }} }}
SMACHINE Clumsy; {{
  VARIABLES {{
    integer zero; integer most = 9223372036854775807; integer least = -most - 1; integer items[3];
    float nan = 0.0 / zero; float infinity = 1.0 / zero; agent nobody; place nowhere;
  }}
  INITIAL trying; STATES {{ trying; DO {{{{ wait(0.1);
{statement}
}}}} }} }}"
    )
}

/// Each statement, above the message and the place of its error.
fn faults_of(statements: &[&str]) -> String {
    let fault = |statement: &&str| {
        let project = Project::new(&[("scene.vic", SCENE), ("agent.hpts", &agent_that_does(statement))]);
        let reply = project.try_run("scene.vic --steps 3").reply;
        assert_eq!((reply.status, reply.stdout.as_str()), (3, ""), "{statement}");
        let heading: Vec<_> = reply.stderr.lines().take(2).collect();
        format!("{statement}\n{}\n\n", heading.join("\n"))
    };
    statements.iter().map(fault).collect()
}

#[test]
fn integers() {
    insta::assert_snapshot!(faults_of(&[
        "print(most + 1);",
        "print(least - 1);",
        "print(most * 2);",
        "print(least / (zero - 1));",
        "most++;",
        "print(1 / zero);",
        "print(1 % zero);",
        "print(int(nan));",
        "print(round(infinity));",
        "print(floor(1e19 + zero));",
        "print(random_int(3, zero));",
    ]));
}

#[test]
fn the_least_integer_has_no_opposite() {
    let faults = faults_of(&["print(-least);", "print(abs(least));"]);
    assert_eq!(faults.matches("integer overflow").count(), 2, "{faults}");
}

#[test]
fn indices_references_and_assertions() {
    insta::assert_snapshot!(faults_of(&[
        "print(items[zero - 1]);",
        "items[zero + 3] = 1;",
        "print(nobody.position);",
        "print(nowhere.position);",
        "print(random_point(nowhere));",
        "spawn(Idler, nowhere);",
        "close(post);",
        "assert(zero > 0, \"there are\", zero, \"at\", post);",
    ]));
}

#[test]
fn motion() {
    insta::assert_snapshot!(faults_of(&[
        "go_to(vec(nan, 0));",
        "move_to(vec(0, -infinity));",
        "steer(vec(infinity, 0));",
        "face(vec(nan, 0));",
        "set_speed(nan);",
        "spawn(Idler, vec(nan, 1));",
    ]));
}

#[test]
fn the_output_files_are_whole_up_to_the_step_of_the_error() {
    let agent = agent_that_does(r#"play("bow", 0.3); print(1 / zero);"#);
    let run = Project::new(&[("scene.vic", SCENE), ("agent.hpts", &agent)]).try_run("scene.vic");
    assert_eq!(run.reply.status, 3);
    assert_eq!(run.frames_of(1), (0..=4).collect());
    let actions: Vec<_> =
        run.traced("action").map(|line| format!("{} {}", line["step"], line["phase"])).collect();
    assert_eq!(actions, [r#"1 "begin""#, r#"4 "end""#]);
    assert_eq!(run.figures(["spawned", "alive"]), [1, 1]);
}

#[test]
fn the_lowest_id_is_reported_on_any_number_of_threads() {
    let scene =
        r#"IMPORT "row.hpts"  yard REGION (0 0) (99 99)  GROUP all_of_them SIZE 3000 IN yard RUNS Row"#;
    let row =
        r#"SMACHINE Row; { INITIAL s; STATES { s; {{ print(self.id); assert(self.id < 1700, "high"); }} } }"#;
    let project = Project::new(&[("scene.vic", scene), ("row.hpts", row)]);
    for threads in [1, 5] {
        let reply = project.try_run(&format!("scene.vic --threads {threads}")).reply;
        assert!(reply.stderr.contains("agent #1700,"), "{}", reply.stderr);
        assert!(reply.stdout.lines().eq((1..=1700).map(|id| id.to_string())));
    }
}

#[test]
fn an_error_in_the_first_value_of_a_global_comes_before_any_step() {
    let script = r#"GLOBAL integer guests = 0;
GLOBAL integer slices = 12 / guests;
SMACHINE Main; { INITIAL s; STATES { s; {{ print("never"); }} } }"#;
    let project = Project::new(&[("cake.hpts", script)]);
    insta::assert_snapshot!(
        project.transcript(&["run cake.hpts --backend jit", "run cake.hpts --backend interp"])
    );
}
