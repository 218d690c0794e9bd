//! What goes beside the binary, and scripts that are for a host.

use crate::project::Project;

#[test]
fn the_completions_and_the_page_name_the_commands_and_their_options() {
    let project = Project::new(&[]);
    for call in ["completions bash", "completions zsh", "completions fish", "man"] {
        let text = project.call(call).stdout.replace("\\-", "-").to_lowercase();
        assert!(["repl", "deny-warnings", "budget-ms"].iter().all(|word| text.contains(word)), "{call}");
    }
}

#[test]
fn check_takes_a_hosts_functions_on_trust_and_run_has_none() {
    let script = "EXTERN FUNCTION integer tide(); GLOBAL integer first = 10 / tide(); EXTERN EVENT flood;
        SMACHINE Main; { INITIAL a; STATES { a; b; {{ print(first); }} } TRANSITION a -> b: EVENT flood; }";
    let wrong =
        "EXTERN FUNCTION string name(); EXTERN FUNCTION void act(float x);\nCONST float c = act(1, 2);";
    let project = Project::new(&[("a.hpts", script), ("b.hpts", wrong)]);
    insta::assert_snapshot!(project.transcript(&[
        "check a.hpts",
        "run a.hpts",
        "check b.hpts --format short"
    ]));
}
