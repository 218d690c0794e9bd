//! Budgets and the level of detail, in crowds that are large enough for several threads.

use crate::project::Project;
use crate::run::{OUTPUTS, Run};

/// Each walks east, and counts its timeout and the bell in a child that is slow and for a while suspended.
const SCRIPT: &str = "
GLOBAL integer timeouts; GLOBAL integer bells;
AGENT Person; { RUNS Live; }
PATTERN Party EXTENDS Person; { DEFAULT Person; }
SMACHINE Live;
{
  INITIAL a;
  STATES { a; ENTRY {{ steer(vec(1, 0)); }} b [0.2]; c [0.3]; d; }
  TRANSITION a -> b: true / START Notice;
  TRANSITION b -> c: TIMEOUT / SUSPEND Notice;
  TRANSITION c -> d: TIMEOUT / RESUME Notice, SEND own;
}
SMACHINE Notice;
{
  FREQUENCY 3;
  INITIAL a;
  STATES { a [0.5]; b; }
  TRANSITION a -> b: TIMEOUT; {{ timeouts++; }}
  TRANSITION b -> b: EVENT own; {{ bells++; }}
}
SMACHINE Tally;
{
  INITIAL s;
  STATES { s; DO {{ if (range > 0) { focus(vec(0, 0), range); } wait_until(bells == 660); print(timeouts); finish(); }} }
}";

fn project() -> Project {
    let scene = "IMPORT \"script.hpts\" CONST range 0.0 yard REGION (0 0) (60 60)
        GROUP people SIZE 600 IN yard PARTIES OF 10 OF Party SCENARIO Tally";
    Project::new(&[("scene.vic", scene), ("script.hpts", SCRIPT)])
}

#[test]
fn nothing_is_lost_and_threads_change_nothing() {
    let project = project();
    for (options, longest_wait) in [
        ("", 0.0),
        ("--budget-agents 165", 0.3),
        ("--set range=5", 0.0),
        ("--budget-agents 165 --set range=5", 0.3),
    ] {
        let run = project.run(&format!(". --steps 200 --threads 3 {options}"));
        assert_eq!(
            (run.reply.stdout.as_str(), &run.summary["longest_wait"]),
            ("660\n", &longest_wait.into()),
            "{options}"
        );
        let alone = project.call(&format!("run . --steps 200 --threads 1 {options} {OUTPUTS}"));
        run.assert_same_as(&Run::read(&project, alone));
    }
}

#[test]
fn those_who_wait_for_a_turn_keep_moving() {
    let run = project().run(". --steps 60 --budget-agents 10");
    // The second agent has its only turn in step 0.
    let [start, end] = [0, 59].map(|frame| run.frame(frame)[0].x);
    assert!(end - start > 3.0, "from {start} to {end}");
    assert_eq!(run.summary["longest_wait"], 6.0);
}

/// How many have a turn in a step depends on the clock, but somebody has.
#[test]
fn the_least_time_serves_everyone_in_the_end() {
    let project = project();
    for options in ["", "--budget-agents 400 --set range=5"] {
        let reply =
            project.call(&format!("run . --steps 100000 --budget-ms 0.001 --summary summary.json {options}"));
        assert_eq!((reply.status, reply.stdout.as_str()), (0, "660\n"), "{}", reply.stderr);
        assert!(reply.stderr.contains("no agent went without a turn for more than"), "{}", reply.stderr);
    }
}

#[test]
fn a_budget_must_be_a_positive_number() {
    let project = project();
    for option in
        ["--budget-ms 0", "--budget-ms -1", "--budget-ms nan", "--budget-ms inf", "--budget-agents 0"]
    {
        let reply = project.call(&format!("run . {option}"));
        assert!(reply.status == 2 && reply.stderr.contains("--budget-"), "{option}: {reply:?}");
    }
}
