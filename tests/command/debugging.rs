//! The shell's questions and breakpoints.

use crate::project::Project;

const SCENE: &str = r#"IMPORT "a.hpts" IMPORT "a.sobj" WALKABLE (0 0) (20 10)
    SOBJ bar OF counter POSITION (10 5)
    GROUP guests AT (2 2) (2 4) (2 8) OF Patron
    GROUP idlers AT (4 2) DOES NOTHING"#;

const SCRIPT: &str = "GLOBAL integer served;
AGENT Patron;
{
  ATTRIBUTES { integer coins = 2 * self.id; }
  SITUATION Broke; { WHEN coins < 0 || coins == 2 && served > 0; QUEUE Sulk; }
  RUNS Guest(self.id), Watch;
}
ACTION Sulk() {{ wait(1); }}
FUNCTION integer debt() FOR Patron {{ return 10 - coins; }}
SMACHINE Watch; { VARIABLES { integer laps = 7; } INITIAL s; STATES { s; } }
SMACHINE Guest FOR Patron;
{
  PARAMS integer rank;
  VARIABLES { integer laps = 1; agent host; }
  INITIAL waiting;
  STATES { waiting [rank, 99]; buying; DO {{ interact(bar); }} }
  TRANSITION waiting -> buying: EVENT round && (coins > 3 || served > 0) && (laps > 5 || rank > 0);
  TRANSITION waiting -> buying: host != none && host.id > 0 && served > 0;
}";

const OBJECT: &str = "OBJECT counter
  VAR    price 3
  VAR    is_open false
  VAR    cups[2] 1
  POS    front (-1 0)
  SENSOR near (-3 -3) (3 3)
  BEHAVIOR buy
    CheckVar    (price > 0 && cups[0] > 0)
    CheckVar    (self IS Patron)
    Acquire     front
    GotoPos     front
    DoBehavior  pay(price)
  END
  BEHAVIOR pay(due)
    Subroutine
    WaitVar     (is_open && self.coins >= due)
    DecreaseVar self.coins due
  END
  BEHAVIOR restock
    SetVar      cups 9
  END
END";

/// What the shell writes on each stream, which is the same on both engines.
fn session(input: &str) -> String {
    let project = Project::new(&[("a.vic", SCENE), ("a.hpts", SCRIPT), ("a.sobj", OBJECT)]);
    let [jit, interpreted] =
        ["jit", "interp"].map(|backend| project.shell(&format!("a.vic --backend {backend}"), input));
    assert_eq!(jit, interpreted);
    format!("{input}\n{}", jit.shown("repl a.vic"))
}

#[test]
fn why_names_the_false_parts_and_the_pending_events() {
    insta::assert_snapshot!(session(":step 2\n:send round\n:step 5\n:why 1\n:why 3"));
}

#[test]
fn an_object_can_be_shown_explained_and_set() {
    insta::assert_snapshot!(session(
        ":why bar\n:step\n:send round\n:step 200\n:show BAR\n:why bar
:set bar.cups[0] 1 - 1\n:set bar.is_open true\n:step\nagent(2).coins\n:why bar\n:rewind 1\n:step\nbar.is_open
:set bar.near 1\n:set bar.price true\n:set bar.cups 1\n:why pub"
    ));
}

#[test]
fn an_expression_is_evaluated_as_an_agent() {
    insta::assert_snapshot!(session(
        ":step 3\n:as 2 self\n:as 2 coins + rank + debt()\n:as #2 nearest(9).position\n:as 2 laps\n:as 2.Watch laps
:as 3 TIMEOUT\n:as 4 count(2.5)\n:as 4 time_in_state() >= 0\n:as 2 coins = 99\n:as 2 coins
:as 4 coins\n:as 2 host.id\n:as 9 1\n:as 2.Clock 1\n:as bar price\n:as 2"
    ));
}

#[test]
fn a_scenario_and_a_directed_agent_have_their_own_variables() {
    let script = "SMACHINE Extra; { PARAMS integer part; INITIAL s; STATES { s; t; } TRANSITION s -> t: time() > part; }
        AGENT Cat; { ATTRIBUTES { integer lives = 9; } }
        SMACHINE Main; { VARIABLES { integer act = 3; } INITIAL s; STATES { s; ENTRY {{ direct(agent(1), Extra(1)); }} t; }
          TRANSITION s -> t: time() > 2; }";
    let project = Project::new(&[
        ("a.vic", "IMPORT \"a.hpts\" GROUP g AT (0 0) OF Cat SCENARIO Main"),
        ("a.hpts", script),
    ]);
    let input = ":step 2\n:as Main act\n:as 1 lives\n:as 1 part + self.lives
        :break Extra.t if part == 1\n:break Main.t if act == 3\n:step 99\n:step 99";
    let reply = project.shell("a.vic", input);
    assert_eq!(reply.stdout, "3\n9\n10\n");
    let notes = "note: paused at step 12: #1 has entered Extra.t\nnote: paused at step 22: the scenario has entered Main.t\n";
    assert_eq!(reply.stderr, notes);
}

#[test]
fn a_breakpoint_can_have_an_agent_and_a_condition() {
    insta::assert_snapshot!(session(
        ":step\n:send round\n:break Guest.buying for 1\n:break Guest.buying if rank > 2 && coins == 6\n:break\n:step 99
:unbreak Guest.buying\n:rewind to 1\n:break for #2\n:step 99\n:unbreak for 2
:break if bar.near > 0\n:step 200\n:step 5\n:unbreak\n:break for 3 if self.position.x > 7\n:step 200"
    ));
}

#[test]
fn a_bad_breakpoint_is_refused_and_a_failing_one_pauses() {
    insta::assert_snapshot!(session(
        ":break Guest.buying if ranks > 2\n:break Guest.buying if rank\n:break Guest.buying for me\n:break Guest.buying when true
:break Guest.buying if\n:break if served\n:unbreak for 5\n:break
:break Guest.buying if host.id > 0\n:step\n:send round\n:step 99"
    ));
}

#[test]
fn questions_and_breakpoints_leave_the_run_as_it_was() {
    let hash_after = |asked: &str| {
        let shown = session(&format!(":step\n:send round\n:step 25\n{asked}\n:step 60\n:hash"));
        shown
            .lines()
            .rfind(|line| line.len() == 16 && u64::from_str_radix(line, 16).is_ok())
            .unwrap()
            .to_string()
    };
    let asked =
        ":why bar\n:why 2\n:as 2 uniform(0, 1) + (coins += 1)\n:break Guest.buying if uniform(0, 1) > 1
        :break for 2 if (served += 1) < 0";
    assert_eq!(hash_after(asked), hash_after(""));
}

#[test]
fn why_gives_the_first_pending_sending_and_the_part_that_refuses_it() {
    let script = "EVENT noise(float loudness);
        SMACHINE Main; { INITIAL s; STATES { s [9]; DO {{ SEND noise(0.5); SEND noise(0.75); }} t; }
          TRANSITION s -> t: EVENT noise && noise.loudness > 1; }";
    let reply = Project::new(&[("a.hpts", script)])
        .shell("a.hpts", ":step 4\nSEND noise(0.25) TO ALL;\n:step 2\n:why Main");
    for line in [
        "  noise.loudness > 1 is false",
        "`noise(0.5)` is pending since step 1, for 0.5 s, and 2 more after it",
    ] {
        assert!(reply.stdout.contains(line), "{}", reply.stdout);
    }
}

#[test]
fn typed_code_has_the_aliases_of_the_scripts() {
    let kit =
        "GLOBAL integer count; CONST integer STEP = 2; FUNCTION float cost(integer n) {{ return 2.5 * n; }}";
    let script = "IMPORT \"kit.hpts\" AS kit; EVENT ask(integer n);
        SMACHINE Main; { INITIAL s; STATES { s; {{ kit.count += kit.STEP; }} } TRANSITION s -> s: EVENT ask; {{ print(kit.cost(ask.n)); }} }";
    let input = ":step 2\nkit.count\n:as Main kit.cost(2)\n:set kit.count 40\n:set kit.STEP 3\n:edit Main\nSTATES { s; {{ kit.count += 5 * kit.STEP; }} }\n\n:send ask(4)\n:step 1\nkit.count";
    let reply = Project::new(&[("a.hpts", script), ("kit.hpts", kit)]).shell("a.hpts", input);
    let values: Vec<_> = reply.stdout.lines().filter(|line| line.parse::<f64>().is_ok()).collect();
    assert_eq!(values, ["4", "5", "10", "55"], "{}", reply.stdout);
}
