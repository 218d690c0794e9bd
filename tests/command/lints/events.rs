//! Events that only one side knows of.

use super::marked;
use crate::project::Project;

#[test]
fn events_with_no_sender_or_no_hearer() {
    let scene = "
        IMPORT \"a.hpts\"
        GROUP late SIZE 1 RATE 1 ON doors_open          #~ never-raised
        reaction cheer                                  #~ never-raised
        event silent WHO late                           #~ never-raised
        reaction wave ON silent ACTIVATE echo           #~ never-awaited
        event noon WHEN TIME 12                         #~ never-awaited
        event second WHEN EVENT first MATCHED           #~ never-raised
        reaction flee ON second, fire MOTION LEAVE      #~ never-raised
        SCENARIO Watch";
    let machines = "
        IMPORT \"std/scenario.hpts\";
        SMACHINE Watch; { INITIAL a; STATES {
            a RUNS WaitFor(cue),                        //~ never-raised
              Announce(news);                           //~ never-awaited
            b; ENTRY {{ SEND alarm TO ALL; }} }         //~ never-awaited
          TRANSITION a -> b: EVENT alarn;               //~ never-raised
          TRANSITION b -> a: EVENT alarn || happened(fire); }";
    insta::assert_snapshot!(marked(&[("a.vic", scene), ("a.hpts", machines)]));
}

#[test]
fn every_way_to_raise_and_to_await_counts() {
    let scene = "
        IMPORT \"a.hpts\" IMPORT \"a.sobj\"
        SOBJ bell OF bell POSITION (0 0)
        GROUP late SIZE 1 RATE 1 ON Opens RUNS Hear(to_group)
        event by_rule WHEN TIME 1
        event chained WHEN EVENT matched MATCHED
        reaction by_position ACTIVATE activated
        event recalled WHEN TIME 2 WHO REMEMBERS known
        reaction recalled POSTURE sit
        reaction answered POSTURE stand
        SCENARIO Tell";
    let machines = "
        CONST event cues[2] = {one, two};
        GLOBAL event held = three;
        FUNCTION event pick() {{ return four; }}
        FUNCTION void pass(event e, integer n) {{ if (n > 0) { again(e, n - 1); } }}
        FUNCTION void again(event e, integer n) {{ pass(e, n); broadcast(e); }}
        SMACHINE Hear; { PARAMS event e; INITIAL a; STATES { a; } TRANSITION a -> a: EVENT e; }
        SMACHINE Tell; { INITIAL a; STATES { a; ENTRY {{
            broadcast(cues[1]); send(held); send(pick()); pass(five, 1); send(six); send(seven);
            SEND opens; SEND matched; SEND known; SEND answered;
            print(happened(six), sender(seven), happened(rung), happened(passed_on)); }} }
          TRANSITION a -> a: EVENT two || EVENT three || EVENT four || EVENT five || EVENT BY_RULE || EVENT activated
            / SEND to_group TO ALL; }";
    let objects = "
        TEMPLATE telling:
          \"what it sends\"
          news
          BEHAVIOR tell
            Send news
          END
        END
        OBJECT bell
          USE telling(passed_on)
          BEHAVIOR ring
            If true
              Send rung
            EndIf
          END
        END";
    marked(&[("a.vic", scene), ("a.hpts", machines), ("a.sobj", objects)]);
}

#[test]
fn a_part_of_a_program_is_not_judged_alone() {
    let part = "SMACHINE Guard; { INITIAL a; STATES { a; } TRANSITION a -> a: EVENT alarm / SEND help; }
        FUNCTION void spare() {{ }}";
    let project = Project::new(&[("part.hpts", part)]);
    assert_eq!(project.call("check part.hpts --deny-warnings").status, 0);
    assert!(project.call("run part.hpts --steps 1").stderr.starts_with("warning[never-raised]"));

    // Each of two scenes that cannot be read together needs something that the other does not.
    let scene = "IMPORT \"part.hpts\" GROUP staff RUNS Guard\n";
    project.write("day.vic", format!("{scene} event alarm WHEN TIME 1"));
    project.write("night.vic", format!("{scene} reaction help MOTION LEAVE"));
    let found = project.call("check part.hpts --format short").stdout;
    assert_eq!(found, "part.hpts:2:23: warning[unused-name]: the function `spare` is never used\n");
}
