//! Agent types, patterns, resources and inheritance in `.hpts`.

use crowdc_grammar::hpts;
use insta::assert_snapshot;

use crate::hpts::{files, sections};
use crate::{outline, read};

pub const SAMPLE: &str = include_str!("samples/pond.hpts");

#[test]
fn every_construct() {
    let (module, errors) = read(hpts::parse, SAMPLE);
    assert_eq!(errors, []);
    assert_snapshot!(outline::hpts(&module));
}

#[test]
fn precedence() {
    assert_snapshot!(sections(&[
        "PRIORITY a.b[0] IS T == f() IS U AND !(c IS V);",
        "PRIORITY WANTED r ? WEIGHT : DELAY; FREQUENCY WEIGHT;",
        "INTEGRATE {{ if (WANTED r) x = !WANTED s; if (a IS IS) IS y; }}",
    ]));
}

#[test]
fn mistakes_in_types() {
    assert_snapshot!(files(&[
        "AGENT A { ATTRIBUTES { float x = 1 } SENSOR { float y = 2; } }",
        "AGENT A { VARIABLES { float x; } WHEN x; RUNS M; }",
        "AGENT A { ATTRIBUTES { PERSISTENT float x; } }",
        "AGENT A { SITUATION S { WHEN a; WHEN b; REACT; DO {{ }} QUEUE Q; } }",
        "AGENT A EXTENDS B C { }\nABSTRACT D { }",
        "PATTERN P { DEFAULT; MEMBER 1 AS a B\nEVERY 2 C; OTHERS D; }",
    ]));
}

#[test]
fn mistakes_in_machines() {
    assert_snapshot!(files(&[
        "SMACHINE M EXTENDS A, B { }",
        "SMACHINE M FOR A FOR B { FREQUENCY 1; FREQUENCY 2; }",
        "SMACHINE M { RESOURCES a; VARIABLES { VOLATILE int n; } }",
        "SMACHINE M { STATES { a USES; b RUNS C WITH x 1; c; } }",
    ]));
}
