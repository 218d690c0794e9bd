//! No text makes a reader panic or hang, and what is past a limit gives one error.

use crowdc_grammar::diagnostic::MAX_ERRORS;
use crowdc_grammar::expression::MAX_DEPTH;
use crowdc_grammar::{MAX_NAME_LENGTH, hpts, plan, sobj, vic};

use crate::{Parser, outline, read};

/// The codes of a text's errors, having checked what holds for any text.
fn codes<T>(parse: Parser<T>, walk: fn(&T) -> String, text: &str) -> Vec<&'static str> {
    let (tree, errors) = read(parse, text);
    assert!(errors.len() <= MAX_ERRORS);
    for error in &errors {
        for span in error.related.iter().map(|&(span, _)| span).chain([error.span]) {
            assert!(text.get(span.start as usize..span.end as usize).is_some(), "{error:?} in {text}");
        }
        assert!(error.message.len() < 400, "{error:?}");
    }
    assert!(!walk(&tree).contains("skipped=") || !errors.is_empty(), "skipped in silence: {text}");
    errors.iter().map(|error| error.code).collect()
}

fn behaviour(text: &str) -> Vec<&'static str> {
    codes(hpts::parse, outline::hpts, text)
}

fn body(statements: &str) -> Vec<&'static str> {
    behaviour(&format!("ACTION A {{{{ {statements} }}}}"))
}

fn scene(text: &str) -> Vec<&'static str> {
    codes(vic::parse, outline::vic, text)
}

fn object(text: &str) -> Vec<&'static str> {
    codes(sobj::parse, outline::sobj, text)
}

fn process(lines: &str) -> Vec<&'static str> {
    object(&format!("OBJECT o\nBEHAVIOR b\n{lines}\nEND\nEND"))
}

fn shape(text: &str) -> Vec<&'static str> {
    codes(crate::shapes::parse, |_| String::new(), text)
}

fn floor(text: &str) -> Vec<&'static str> {
    codes(plan::parse, |_| String::new(), text)
}

type Reader = fn(&str) -> Vec<&'static str>;

const SAMPLES: [(Reader, &str); 8] = [
    (behaviour, crate::hpts::SAMPLE),
    (scene, crate::vic::SAMPLE),
    (scene, crate::crowds::SAMPLE),
    (floor, crate::plans::SAMPLE),
    (behaviour, crate::agents::SAMPLE),
    (scene, crate::vic::FLOORS),
    (object, crate::sobj::SAMPLE),
    (shape, crate::shapes::SAMPLE),
];

#[test]
fn a_file_that_breaks_off_gives_few_errors() {
    for (reader, sample) in SAMPLES {
        for (end, _) in sample.char_indices() {
            // Each block of a `.sobj` file that is left open is a mistake of its own.
            let most = if sample == crate::sobj::SAMPLE { 5 } else { 3 };
            assert!(reader(&sample[..end]).len() <= most, "{}", &sample[..end]);
        }
    }
}

#[test]
fn mutations_are_survived() {
    let extras: Vec<&str> =
        "{ } {{ }} ( ) ; , \" “ /* \\ \n é 😀 \0 \u{A0} - 1,5 else ANY IN GOES ON NOT WHO ALL PERC SOBJ [ ] END If Else"
            .split(' ')
            .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for (reader, sample) in SAMPLES {
        let pieces: Vec<&str> = sample.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
        for _ in 0..2000 {
            let mut mutant = pieces.clone();
            for _ in 0..random.usize(1..8) {
                let at = random.usize(..=mutant.len());
                let removed = at..mutant.len().min(at + random.usize(..4));
                let source = if random.bool() { &pieces } else { &extras };
                mutant.splice(removed, random.choice(source).copied().filter(|_| random.bool()));
            }
            reader(&mutant.concat());
        }
    }
}

#[test]
fn any_white_space_will_do() {
    // JSON has its own idea of white space.
    for (reader, sample) in SAMPLES.into_iter().filter(|&(_, sample)| sample != crate::shapes::SAMPLE) {
        for space in ["\u{A0}", "\u{202F}", "\u{3000}", "\t"] {
            assert_eq!(reader(&sample.replace(' ', space)), [""; 0]);
        }
    }
}

#[test]
fn deep_nesting_is_one_error() {
    let nests: [(Reader, [&str; 5]); 17] = [
        (body, ["x = ", "(", "1", ")", ";"]),
        (body, ["x = ", "!", "true", "", ";"]),
        (body, ["x = ", "f() + ", "1", "", ";"]),
        (body, ["integer x = ", "f(", "", ")", ";"]),
        (body, ["", "x = ", "1", "", ";"]),
        (body, ["", "if (a) { ", "", " }", ""]),
        (body, ["", "if (a) b(); else ", "c();", "", ""]),
        (scene, ["CONST x ", "f(", "1", ")", ""]),
        (scene, ["event e WHO ", "NOT ", "g", "", ""]),
        (scene, ["event e WHEN ", "(TIME 1 OR ", "TIME 2", ")", ""]),
        (scene, ["event e WHEN CONDITION (", "(", "a NEAR b", ")", ")"]),
        (process, ["Wait ", "(", "1", ")", ""]),
        (process, ["Wait ", "f(", "1", ")", ""]),
        (process, ["GotoPos ", "(0 ", "1", ")", ""]),
        (process, ["", "If a\n", "Attach\n", "EndIf\n", ""]),
        (process, ["", "ON_CANCEL\nWhile a\n", "Attach\n", "EndWhile\nEND\n", ""]),
        (floor, ["", "GEOMETRYCOLLECTION (", crate::plans::SAMPLE, ")", ""]),
    ];
    for (reader, [before, open, inside, close, after]) in nests {
        let nest = |depth| format!("{before}{}{inside}{}{after}", open.repeat(depth), close.repeat(depth));
        assert_eq!(reader(&nest(60)), [""; 0], "{open}");
        assert_eq!(reader(&nest(MAX_DEPTH as usize)), ["too-deep"], "{open}");
        assert_eq!(reader(&nest(200_000)), ["too-deep"], "{open}");
    }
}

#[test]
fn statements_and_expressions_share_one_depth() {
    let nest =
        |blocks, signs| format!("{}{}x;{}", "{ ".repeat(blocks), "!".repeat(signs), " }".repeat(blocks));
    assert_eq!(body(&nest(127, 127)), [""; 0]);
    assert_eq!(body(&nest(127, 128)), ["too-deep"]);
    let nest = |blocks, signs| {
        format!("{}Wait ({}x)\n{}", "If a\n".repeat(blocks), "!".repeat(signs), "EndIf\n".repeat(blocks))
    };
    assert_eq!(process(&nest(127, 126)), [""; 0]);
    assert_eq!(process(&nest(127, 127)), ["too-deep"]);
}

#[test]
fn a_long_name_is_refused() {
    assert_eq!(scene(&format!("GROUP {}", "é".repeat(MAX_NAME_LENGTH))), [""; 0]);
    assert_eq!(scene(&format!("GROUP {}", "é".repeat(1_000_000))), ["name-too-long"]);
}

#[test]
fn errors_are_capped() {
    assert_eq!(body(&"x = ;\n".repeat(MAX_ERRORS)), ["syntax"; MAX_ERRORS]);
    for codes in
        [body(&"x = ;\n".repeat(50_000)), body(&"@ ".repeat(50_000)), scene(&"GROUP g 1\n".repeat(50_000))]
    {
        assert_eq!((codes.len(), codes.last()), (MAX_ERRORS, Some(&"too-many-errors")));
    }
}

#[test]
fn recovery_does_not_go_round_in_circles() {
    let text = "(1, 2)\ndoor\nREGION(readers 120\nCONST a RATE FOR GOES b 0.1 DURATION\n6e2\n";
    assert!(!scene(text).contains(&"too-many-errors"));
}

#[test]
fn long_runs_of_one_token_are_survived() {
    for (reader, _) in SAMPLES {
        for token in
            ["{", "}", "{{ ", "{ ", "{{ } ", "{{ { }} ", "(", ")", "\"", "'", "/*", "a ", "a;", "1,", "-"]
        {
            assert!(!reader(&token.repeat(50_001)).is_empty(), "{token}");
        }
    }
}

#[test]
fn long_runs_of_one_line_are_survived() {
    for line in [
        "If a",
        "Else",
        "EndWhile",
        "END",
        "ON_CANCEL",
        "If a\nEndWhile",
        "While a\n END",
        "OBJECT",
        "Wiat",
        "(",
    ] {
        assert!(!process(&format!("{line}\n").repeat(50_000)).is_empty(), "{line}");
    }
}

#[test]
fn long_lists_of_tests_are_flat() {
    for tests in ["TIME 1 ", "TIME 1 AND ", "CONDITION (a) OR ", "TIME 1 WHEN "] {
        assert_eq!(scene(&format!("event e WHEN {} TIME 2", tests.repeat(50_000))), [""; 0], "{tests}");
    }
    for tests in ["CONDITION ( ", "CONDITION (+) ", "( ", "EVENT "] {
        assert!(!scene(&format!("event e WHEN {}", tests.repeat(50_000))).is_empty(), "{tests}");
    }
}
