//! The group, the speed and the radius that `spawn` can give.

use crate::project::Project;

const SCENE: &str = r#"IMPORT "a.hpts" WALKABLE (0 0) (30 10) gate POSITION (2 5) exit REGION (28 4) (30 6)
    GROUP visitors SIZE 0 GOES TO exit LEAVES SCENARIO Main"#;

fn project(body: &str) -> Project {
    let script = format!(
        "SMACHINE Guest; {{ INITIAL s; STATES {{ s; ENTRY {{{{ print(self.group, self.speed, self.radius); }}}} }} }}
         AGENT Cart; {{ ATTRIBUTES {{ float width = 2 * self.radius; }} RUNS Guest; }}
         SMACHINE Main; {{ INITIAL s; STATES {{ s; DO {{{{ {body} }}}} }} }}"
    );
    Project::new(&[("a.vic", SCENE), ("a.hpts", &script)])
}

#[test]
fn what_is_left_out_is_as_usual() {
    let body = "spawn(Guest, gate); spawn(Guest, gate, visitors); spawn(Guest, gate, none, 2);
        spawn(Cart, gate, visitors, uniform(0.5, 0.5), 0.45); wait(1); print(agent(4).width);";
    let run = project(body).run("a.vic --duration 2");
    let printed = "none 1.34 0.2\nvisitors 1.34 0.2\nnone 2 0.2\nvisitors 0.5 0.45\n0.9\n";
    assert_eq!(run.reply.stdout, printed);
    let groups: Vec<_> = run.traced("spawn").map(|line| line["group"].as_str()).collect();
    assert_eq!(groups, [None, Some("visitors"), None, Some("visitors")]);
    let first = run.frame(1);
    assert!(first[..3].iter().all(|other| other.distance_to(first[3]) >= 0.64), "{first:?}");
}

#[test]
fn the_agent_follows_the_goals_of_its_group_at_its_own_speed() {
    let run = project("spawn(Guest, gate, visitors, 2); spawn(Guest, vec(2, 8), visitors, 1);")
        .run("a.vic --duration 40");
    let [quick, slow] = [1, 2].map(|id| run.frames_of(id).len());
    assert_eq!(run.figures(["left"]), [2]);
    assert!((125..150).contains(&quick) && (255..290).contains(&slow), "{quick} and {slow} steps");
}

#[test]
fn a_figure_out_of_range_is_an_error() {
    let checked = project("spawn(Guest, gate, none, 1, 3);").call("check a.vic --format short");
    assert!(
        checked.stdout.contains("error[bad-value]: a radius must be from 0.05 to 2, not 3"),
        "{checked:?}"
    );
    let run = project("spawn(Guest, gate, none, sqrt(time() - 1));").try_run("a.vic");
    assert!(run.reply.stderr.contains("a speed must be from 0 to 1000, not NaN"), "{}", run.reply.stderr);
}

#[test]
fn one_who_waits_for_room_keeps_its_figures_over_an_edit_and_a_snapshot() {
    let project = project("spawn(Cart, gate, visitors, 0.7, 0.8);");
    project.write("a.vic", SCENE.replace("(0 0) (30 10)", "(0 4.5) (30 5.5)"));
    let input = ":step 5\npopulation()\n:save a.snap\n:restore a.snap\nWALKABLE (0 0) (30 10)\n\n:step 2";
    assert_eq!(project.shell("a.vic", input).stdout, "0\nvisitors 0.7 0.8\n");
}
