//! What the `.hpts` parser accepts, and what it says of the rest.

use crowdc_grammar::hpts;
use crowdc_grammar::token::Kind;
use insta::assert_snapshot;

use crate::{outline, read, show};

pub const SAMPLE: &str = include_str!("samples/library.hpts");

pub fn files(texts: &[&str]) -> String {
    show(hpts::parse, outline::hpts, texts)
}

fn bodies(bodies: &[&str]) -> String {
    let texts: Vec<_> = bodies.iter().map(|body| format!("ACTION A {{{{ {body} }}}}")).collect();
    show(hpts::parse, outline::hpts, &texts)
}

pub fn sections(sections: &[&str]) -> String {
    let texts: Vec<_> = sections.iter().map(|section| format!("SMACHINE M {{ {section} }}")).collect();
    show(hpts::parse, outline::hpts, &texts)
}

#[test]
fn every_construct() {
    let (module, errors) = read(hpts::parse, SAMPLE);
    assert_eq!((errors, module.comments.len()), (vec![], 2));
    assert_snapshot!(outline::hpts(&module));
}

#[test]
fn only_the_reserved_words_cannot_be_names() {
    let grammar = include_str!("../../src/hpts/grammar.lalrpop").replace('"', " ");
    let keywords = hpts::tokens(&grammar).into_iter().filter_map(|token| match token.kind {
        Kind::Keyword(word) => Some(word),
        _ => None,
    });
    let script = "SMACHINE @ { VARIABLES { float @; } INITIAL @; STATES { @ [@]; {{ @ = @(@.@); SEND @; }} }
        TRANSITION @ -> @: @ > 1 && EVENT @ / KILL @; TRANSITION @ { ORIGIN @; EXTREMITY @; @ == 2; } }";
    let mut reserved: Vec<_> =
        keywords.filter(|word| !read(hpts::parse, &script.replace('@', word)).1.is_empty()).collect();
    reserved.sort_unstable();
    reserved.dedup();
    assert_snapshot!(reserved.join(" "));
}

#[test]
fn precedence() {
    assert_snapshot!(bodies(&[
        "a = b += c ? d : e ? f : g;",
        "a || b AND NOT c == d < e + f * -g.h[1]++;",
        "a - b - c; a / b % c; (a + b) * +c; --a - -1;",
        r#"f(1e6, .5, 1., -9223372036854775808, "a\t\"b\"\\", none);"#,
        "if (a) if (b) c(); else d();",
        "if (a) while (b) if (c) d(); else e(); else f();",
        "for (;;) break; for (i = 0; i < 2; i++, j--); integer a, b = 1;",
        "{{ x(); }} MODE DELAY = START - WEIGHT; SEND SEND TO TO;",
        "float NEAR = NEAR + WITHIN;",
    ]));
}

#[test]
fn forms_of_transitions() {
    assert_snapshot!(sections(&[
        "TRANSITION a -> b; TRANSITION a -> b: / SEND e; TRANSITION a, b -> c: x / ;",
        "TRANSITION a -> b: x / {{ }} TRANSITION a -> b: x / TIMEGATE; TRANSITION a -> b: x TIMEGATE;",
        "TRANSITION a -> b: x / SEND e; TIMEGATE; {{ }} TRANSITION a -> b: 0 < i / 1 / RESUME ALL",
        "TRANSITION ANY -> b WEIGHT 2 URGENT DELAY c ? 1 : 2: x / START;",
        "TRANSITION t { URGENT; WEIGHT > 2 / START A {{ }} DELAY -1; EXTREMITY b; ORIGIN a, c; }",
        "TRANSITION t; { ORIGIN a; EXTREMITY b; TIMEOUT } TRANSITION u { ORIGIN ANY; EXTREMITY b; }",
    ]));
}

#[test]
fn attachment() {
    assert_snapshot!(files(&[
        "SMACHINE A {}\nTRANSITION a -> b;\nSMACHINE B {}\nCONST int n = 1;\nTRANSITION c -> d;",
        "SMACHINE A { STATES { a; EXIT {{{ x(); }}} {{ y(); }} ENTRY; DO {{ }} } FINAL a; FINAL b; }",
        "TRANSITION a -> b;",
        "SMACHINE { STATES { a; } }\nTRANSITION a -> a;",
    ]));
}

#[test]
fn mistakes_in_tokens() {
    assert_snapshot!(bodies(&[
        r#"print("abc);"#,
        r#"print(“abc”, 'abc', "a\qb");"#,
        "float x = 1,5;",
        "f(99999999999999999999, 1e999, 3m); a - 9223372036854775808;",
        "x = a & b; y = a − b;",
        "# note\nx();",
        "x(); /* note",
    ]));
}

#[test]
fn mistakes_in_statements() {
    assert_snapshot!(bodies(&[
        "x = 1\ny = 2;",
        r#"print(1 + ); print("ü", 2 3); z();"#,
        "integer n = ; float x = 1 2; z();",
        "x = 1 +\n",
        r#"print("a"; print "b";"#,
        "x = a and b; whlie (x) { retrun 1; }",
        "send alarm TO ALL;",
        "if x > 1 { y(); } else { z(); } w();",
        "if (x y) { y = ; } else { z(); }",
        "for (agent a in neighbors(2)) { f(a); } g();",
        "for (i = 0; i j; i++) f(i); g();",
        "START Child(1); z();",
        "integer DONE = 1;",
    ]));
}

#[test]
fn mistakes_in_braces() {
    assert_snapshot!(files(&[
        "SMACHINE M { STATES { a; ENTRY { x(); } b; } }",
        "SMACHINE M { STATES { a; DO {{ x(); } b; } }",
        "SMACHINE M { STATES { a; DO x(); }} b; } }",
        "SMACHINE M { STATES { a; DO {{ x(); }}} b; } }",
        "SMACHINE M { STATES { a; {{ x();\nb; {{ y(); }} } }",
        "ACTION A {{\n  if (a) {\n    x();\n  if (b) {\n    y();\n  }\n}}",
        "ACTION A {{\n  if (a)\n    x();\n  }\n}}",
        "SMACHINE M { STATES { a;\nTRANSITION a -> a; }",
        "SMACHINE M { STATES { a; }\nSMACHINE N { }",
        "SMACHINE M { INITIAL a; }\nSTATES { a; } }",
    ]));
}

#[test]
fn mistakes_in_machines() {
    assert_snapshot!(sections(&[
        "INITIAL a\nSTATES { a\nb; }",
        "initial a; STATS { a; entry {{ }} }",
        "float x; INITIAL a, b;",
        "INITIAL a; INITIAL b; STATES { {{ }} a; DO {{ }} DO {{ }} }",
        "STATES { DONE; a [1 2]; {{ }} b; } TRANSITION a -> DONE;",
        "FUNCTION void f() {{ }} INITIAL a;",
        "TRANSITION a => b; {{ }} TRANSITION a -> b x > 1;",
        "TRANSITION a -> b: x / send e; TRANSITION a -> b: x SEND e;",
        "TRANSITION t { ORIGIN a; x; } TRANSITION u { ORIGIN a; EXTREMITY b; x; y; }",
    ]));
}

#[test]
fn mistakes_in_declarations() {
    assert_snapshot!(files(&[
        "CONST n = 3;\nCONST float x;\nFUNCTION f() {{ }}\nGLOBAL float y;",
        "ENUM E { a b }\nIMPORT walking;",
        "SMACHINE M { VARIABLES { integer a = 1 integer n; } }",
    ]));
}

#[test]
fn what_a_host_provides() {
    assert_snapshot!(files(&[
        "EXTERN EVENT e, f;\nEXTERN FUNCTION float tide(vec at, integer a, b);\nSMACHINE M { ON FINISH {{ }} }",
        "EXTERN FUNCTION tide();\nENUM E { a }",
        "EXTERN FUNCTION void greet() {{ }}\nENUM E { a }",
        "EXTERN alarm;\nENUM E { a }",
    ]));
}
