//! States, guards and cycles.

use super::marked;

#[test]
fn states_that_cannot_be_reached() {
    let script = "
        SMACHINE A; { INITIAL a; FINAL z; STATES { a; b; by_any; z;
            island;                                   //~ unreachable-state
            beyond;                                   //~ unreachable-state
            after; }                                  //~ unreachable-state
          TRANSITION a -> b: chance(0.5);
          TRANSITION b -> z: chance(0.5);
          TRANSITION ANY -> by_any: chance(0.5);
          TRANSITION island -> beyond: chance(0.5);
          TRANSITION z -> after: true; }              //~ never-fires
        SMACHINE Base; { INITIAL a; STATES { a; hook; placeholder; } }
        SMACHINE Hooked EXTENDS Base; { STATES { placeholder [1]; } TRANSITION a -> hook; TRANSITION hook -> placeholder; }
        SMACHINE Late EXTENDS Hooked; { INITIAL placeholder; STATES {
            a; } }                                    //~ unreachable-state";
    insta::assert_snapshot!(marked(&[("a.hpts", script)]));
}

#[test]
fn transitions_that_an_earlier_one_always_beats() {
    let script = "
        SMACHINE A; { PARAMS integer n, event e; INITIAL a; STATES { a; b; c; d [2]; f RANDOM; g; }
          TRANSITION a -> b: n > 3 || EVENT e;
          TRANSITION a -> c: n >= 3;
          TRANSITION a -> c: n>5 && chance(0.5);      //~ never-fires
          TRANSITION a -> d: EVENT e || n > 4;        //~ never-fires
          TRANSITION b -> f DELAY 3;
          TRANSITION b -> g: n == 1;                  //~ never-fires
          TRANSITION c -> a: 0 > n;                   //~ never-fires
          TRANSITION c -> b URGENT: n < 1;
          TRANSITION d -> a: TIMEOUT;
          TRANSITION d -> b: EVENT e;                 //~ never-fires
          TRANSITION f -> a URGENT;
          TRANSITION f -> b; }                        //~ never-fires";
    insta::assert_snapshot!(marked(&[("a.hpts", script)]));
}

#[test]
fn transitions_that_only_look_beaten() {
    let script = "
        GLOBAL integer turns;
        FUNCTION boolean coin() {{ return chance(0.5); }}
        AGENT Fickle; { ATTRIBUTES { VOLATILE float whim = uniform(0, 1); } }
        SMACHINE A FOR Fickle; { PARAMS integer n, event e; INITIAL a; STATES { a; b RANDOM; c [0, 2]; d [2]; f; g; }
          TRANSITION a -> b: chance(0.5);   TRANSITION a -> c: chance(0.5);
          TRANSITION a -> d: coin();        TRANSITION a -> f: coin();
          TRANSITION a -> g: whim > 0.5;    TRANSITION a -> b: whim > 0.6;
          TRANSITION b -> a;                TRANSITION b -> c WEIGHT 2;
          TRANSITION c -> a: TIMEOUT;       TRANSITION c -> b: EVENT e;
          TRANSITION d -> a: TIMEOUT;       TRANSITION d -> b URGENT: EVENT e;
          TRANSITION f -> a: n > 5;         TRANSITION f -> b: n > 3;     TRANSITION f -> c: n < 3;
          TRANSITION f -> d: n - 1 == 2;    TRANSITION f -> g: n + 1 == 2;
          TRANSITION g -> a: n == 1;        TRANSITION g -> b: n++ < 0;   TRANSITION g -> c: n == 1;
          TRANSITION g -> d: true;          TRANSITION ANY -> f: turns > 9; }
        SMACHINE Base; { INITIAL a; STATES { a; b; c; } TRANSITION a -> b: turns > 1; TRANSITION b -> c; }
        SMACHINE Eager EXTENDS Base; { TRANSITION a -> c; }";
    marked(&[("a.hpts", script)]);
}

#[test]
fn timeout_with_no_maximum_and_done_with_no_do() {
    let script = "
        SMACHINE A; { INITIAL timed; STATES { timed [0, 1]; busy; DO {{ wait(1); }}
            bare; {{ if (TIMEOUT) { print(1); } }} }  //~ never-true
          TRANSITION timed -> busy: DONE;             //~ never-true
          TRANSITION busy -> bare: TIMEOUT || DONE;   //~ never-true
          TRANSITION timed, busy -> bare: (TIMEOUT || DONE) && chance(0.5);
          TRANSITION timed,
            bare -> busy: TIMEOUT;                    //~ never-true
          TRANSITION ANY -> bare URGENT: TIMEOUT && chance(0.5); }
        SMACHINE Base; { INITIAL work; STATES { work; over; } TRANSITION work -> over: DONE; }
        SMACHINE Sweep EXTENDS Base; { STATES { work; DO {{ wait(1); }} } }";
    insta::assert_snapshot!(marked(&[("a.hpts", script)]));
}

#[test]
fn cycles_with_no_gate() {
    let script = "
        SMACHINE Spin; { MODE TIMEGATE; INITIAL a; STATES { a; b [0, 5]; ENTRY {{ print(1); }} out; }
          TRANSITION a -> out: time() > 9;
          TRANSITION a -> b;
          TRANSITION b -> a: true; }                  //~ no-timegate
        SMACHINE Partly; { INITIAL a; STATES { a; b; }
          TRANSITION a -> b: true / TIMEGATE;
          TRANSITION b -> b; }                        //~ no-timegate
        SMACHINE Late; { MODE TIMEGATE; INITIAL a; STATES { a; b; }
          TRANSITION a -> b: step() > 3;
          TRANSITION b -> a: step() > 5; }            //~ no-timegate
        SMACHINE Toggle; { MODE TIMEGATE; PARAMS integer n, event e; INITIAL a; STATES { a; b; c; d; }
          TRANSITION a -> b: n > 3; TRANSITION b -> a: n < 3; TRANSITION b -> c: n > 9; TRANSITION b -> d: n > 5;
          TRANSITION c -> c: EVENT e; TRANSITION d -> d: time_in_state() > 1; }
        SMACHINE Plain; { INITIAL a; STATES { a; } TRANSITION a -> a; }
        SMACHINE Gated; { INITIAL a; STATES { a; b; } TRANSITION a -> b; TRANSITION b -> a: true / TIMEGATE; }
        SMACHINE Delayed; { MODE TIMEGATE; INITIAL a; STATES { a; } TRANSITION a -> a DELAY 1; }
        SMACHINE Held; { MODE TIMEGATE; INITIAL a; STATES { a [1]; } TRANSITION a -> a; }
        SMACHINE Drawn; { MODE TIMEGATE; INITIAL a; STATES { a RANDOM; b; } TRANSITION a -> a; TRANSITION a -> b; }
        SMACHINE Counted; { MODE TIMEGATE; VARIABLES { integer i; } INITIAL a; STATES { a; b; }
          TRANSITION a -> b: i == 9; TRANSITION a -> a; {{ i++; }} }";
    insta::assert_snapshot!(marked(&[("a.hpts", script)]));
}

#[test]
fn a_machine_with_an_error_gets_no_lint_and_its_neighbour_does() {
    let script = "
        SMACHINE Base; { INITIAL a; STATES { a; b; } }
        SMACHINE Main EXTENDS Base; { TRANSITION a -> bb: EVENT go; }   //~ unknown-state
        SMACHINE Other; { INITIAL a; STATES { a; b; } }                 //~ unreachable-state";
    marked(&[("a.hpts", script)]);
    marked(&[("a.hpts", "SMACHINE Main; { INITIAL a; STATES { a; b; } TRANSITION a b; } //~ syntax")]);
}
