//! How the time to compile one `DO` or one machine grows with its length.

use std::fmt::Write;

use crowdc_runtime::Backend;

use crate::{load, medians, seconds, verdict};

const LENGTHS: [usize; 2] = [1_000, 10_000];

/// A name, and the script of that length.
type Shape = (&'static str, fn(usize) -> String);

const SHAPES: [Shape; 3] = [("waits", waits), ("branches", branches), ("states", states)];

fn repeated(length: usize, line: impl Fn(usize) -> String) -> String {
    (0..length).fold(String::new(), |mut text, index| {
        _ = writeln!(text, "{}", line(index));
        text
    })
}

fn one_do(body: &str) -> String {
    format!("SMACHINE Long; {{ VARIABLES {{ float n; }} INITIAL s; STATES {{ s; DO {{{{ {body} }}}} }} }}")
}

fn waits(length: usize) -> String {
    one_do(&repeated(length, |i| format!("n += {i}; wait(0.1);")))
}

/// Each line has a local that lives across its waits.
fn branches(length: usize) -> String {
    one_do(&repeated(length, |i| {
        format!(
            "float a{i} = uniform(0, 1); if (a{i} > 0.5) play(\"nod\", a{i}); else wait_until(time() > n); n += a{i};"
        )
    }))
}

/// Each state has bounds, a body, a `DO` and two transitions.
fn states(length: usize) -> String {
    let states = repeated(length, |i| format!("s{i} [0.1, 2]; {{{{ n += {i}; }}}} DO {{{{ wait(0.2); }}}}"));
    let transitions = repeated(length, |i| {
        let [next, far] = [i + 1, 7 * i + 3].map(|state| state % length);
        format!(
            "TRANSITION s{i} -> s{next}: DONE && n > {i}; TRANSITION s{i} -> s{far}: TIMEOUT; {{{{ n--; }}}}"
        )
    });
    format!("SMACHINE Long; {{ VARIABLES {{ integer n; }} INITIAL s0; STATES {{ {states} }} {transitions} }}")
}

/// The milliseconds from the text to a world with native code.
fn cost(script: &str) -> f64 {
    let files = [("a.vic", "IMPORT \"a.hpts\" GROUP one SIZE 1 RUNS Long"), ("a.hpts", script)];
    1e3 * seconds(|| assert_eq!(load(&files, Backend::Jit, 1).backend(), Backend::Jit))
}

pub fn growth() -> bool {
    println!("Checking and compiling one long DO or machine: ms");
    println!("  {:10} {:9} {:9}     ratio", "", LENGTHS[0], LENGTHS[1]);
    let ratios = SHAPES.map(|(name, script)| {
        let scripts = LENGTHS.map(script);
        let [short, long] = medians(|| scripts.each_ref().map(|script| cost(script)));
        println!("  {name:10} {short:9.0} {long:9.0} {:9.1}", long / short);
        long / short
    });
    verdict("a ratio of at most 12", ratios.iter().all(|&ratio| ratio <= 12.0))
}
