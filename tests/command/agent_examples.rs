//! The examples of agent types and resources.

use std::collections::BTreeSet;

use crate::project::Project;
use crate::run::Run;

fn example(name: &str, options: &str) -> Run {
    let project = Project::new(&[]);
    assert_eq!(project.call(&format!("new fresh --example {name}")).status, 0);
    assert_eq!(project.call("check fresh --deny-warnings").status, 0);
    project.run(&format!("fresh {options}"))
}

#[test]
fn a_herd_travels_together_and_runs_from_the_wolves() {
    let run = example("herd", "");
    let [first, later] = [0, 350].map(|frame| run.frame(frame));
    // The first herd has 21 members, and the wolves start far from it.
    assert!(later[..21].iter().all(|deer| deer.distance_to(later[0]) < 15.0));
    assert!(run.rows.iter().any(|row| row.id == 2 && row.distance_to(first[0]) > 30.0));
    assert!(run.actions("Run", "end").len() >= 10 && run.actions("Graze", "end").len() >= 100);
    // Two wolves may catch one deer.
    let caught: BTreeSet<_> =
        run.reply.stdout.lines().filter_map(|line| line.rsplit_once('#')).map(|it| it.1).collect();
    assert!(!caught.is_empty() && run.figures(["left"]) == [caught.len() as u64], "{}", run.reply.stdout);
}

#[test]
fn the_mob_loots_and_then_scatters() {
    let run = example("mob", "--duration 130");
    assert!(run.reply.stdout.ends_with("the mob has scattered\n"), "{}", run.reply.stdout);
    let looting = run.actions("loot", "begin");
    assert!(looting.len() > 400 && looting.iter().all(|&(step, _)| (200..1250).contains(&step)));
    assert_eq!(example("mob", "--set people=15").reply.stdout, "");
}

#[test]
fn the_guest_does_three_things_at_once_with_one_right_hand() {
    let run = example("terrace", "");
    assert_eq!((run.reply.stdout.lines().count(), run.figures(["left"])), (3, [1]));
    let spans = |names: &[&str]| {
        let of = |name| run.actions(name, "begin").into_iter().zip(run.actions(name, "end"));
        let mut spans: Vec<_> =
            names.iter().flat_map(|&name| of(name)).map(|(begin, end)| (begin.0, end.0)).collect();
        spans.sort_unstable();
        spans
    };
    let right_hand =
        spans(&["turn_page", "take_glass", "sip", "put_glass_down", "lift_cigarette", "lower_cigarette"]);
    let mouth = spans(&["sip", "lift_cigarette", "puff", "lower_cigarette"]);
    assert_eq!([right_hand.len(), mouth.len()], [6 + 3 * 5 + 2 * 8, 5 + 3 * 8]);
    assert!([right_hand, mouth].iter().all(|spans| spans.windows(2).all(|pair| pair[0].1 <= pair[1].0)));
    let pages = spans(&["turn_page"]);
    assert!(
        [spans(&["sip"]), spans(&["puff"])]
            .iter()
            .all(|spans| spans[0].1 < pages[1].0 && spans[4].0 > pages[1].1)
    );
}
