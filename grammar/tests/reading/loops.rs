//! Formulas, loops, tables and computed names in `.vic` files.

use crowdc_grammar::format::format;
use crowdc_grammar::{Language, vic};

use crate::{outline, read, show};

#[test]
fn formulas() {
    insta::assert_snapshot!(show(
        vic::parse,
        outline::vic,
        &[
            "CONST a (b * 2) CONST p (b -2) CONST q (b - 2) CONST r (-b) CONST s (3) CONST t (b OR NOT c)",
            "WALKABLE HEIGHT (4 * n) (0 0) (w (d + 1)) OBSTACLE HEIGHT h (corner) (corner + vec(1, 1))",
            "GROUP g SIZE (n) SPEED normal (v * 1.1, 0.2) AT (max(a, b + 1) 2) (sqrt (4) 3) RUNS M(Good.fish, (a))",
            "STAIRS s FROM (foot) TO (8 (4 * n) 0) WIDTH (w / 2) UP 0.4",
            "event e WHO (a OR b) NEAR hall WITHIN (r * 2) WHEN TIME (start + 30) AND (EVERY (2 * n))",
            "GROUP g SIZE 2 * n",
            "a POSITION (x + 1 2)",
            "a POSITION (3)",
            "a POSITION ((a) (b + 1) 2 3)",
            "GROUP g SIZE (2 *) SPEED normal(1 +, 2)",
        ],
    ));
}

#[test]
fn loops_and_tables() {
    insta::assert_snapshot!(show(
        vic::parse,
        outline::vic,
        &[
            "for i in -1..n\n  FOR line IN (i + 1) .. 3 seat[i][line + 1] POSITION (i line) END\nend",
            "TABLE demand FILE \"a.csv\"\nFOR row IN demand GROUP flow[row] IN row.origin RATE row.rate END",
            "FOR i IN 1..2\n  end REGION (0 0) (1 1)\n  GROUP g[i] GOES TO end INTERACTS desk\nEND",
            "INTENTION FOR guests LEAVES\nFOR i IN 1..2\n  INTENTION FOR g[i] LEAVES\nEND",
            "GROUP g SIZE 5 RATE 1 ON EACH go LEAVES GROUP h RATE 1 ON each LEAVES",
            "FOR i IN 1..3\n  a[i] POSITION (i 0)",
            "a POSITION (0 0)\nEND",
            "FOR i IN 1..n + 1\n  a[i] POSITION (i 0)\nEND",
            "FOR i IN 5\n  a[i] POSITION (i 0)\nEND",
            "FOR i = 1..5\n  a[i] POSITION (i 0)\nEND",
            "FOR i IN 1..3\n  IMPORT \"a.hpts\"\n  a[i, 2] POSITION (i 0)\n  GROUP g[i] SIZE\nEND",
            "TABLE demand \"a.csv\"",
        ],
    ));
}

#[test]
fn their_words_take_no_name() {
    let scripts = [
        "CONST @ 2 WALKABLE (0 0) (@ @) @ REGION (0 0) (1 1) TAG @\n@ TAG a\n@ POSITION (@ 1)",
        "GROUP @ SIZE @ RATE 1 ON @ RUNS @(@) GOES TO @ LEAVES IN @ GROUP g GOES TO @ WALKABLE FILE \"a.wkt\"",
        "GROUP g RATE 1 ON @ HEADWAY 1 GROUP h RATE 1 ON @\nhall REGION (0 0) (1 1)",
        "INTENTION FOR @ GOES TO @ event @ WHO @ NEAR @ reaction @ ON @ MOTION GO TO @",
    ];
    for script in scripts {
        let meaning = |word: &str| {
            let (tree, errors) = read(vic::parse, &script.replace('@', word));
            assert_eq!(errors, [], "{word} in {script}");
            outline::vic(&tree)
        };
        for word in ["table", "END", "each"] {
            assert_eq!(meaning(word), meaning("xyzzy").replace("xyzzy", word), "{script}");
        }
    }
    let (tree, errors) = read(vic::parse, "GROUP g GOES TO for LEAVES IN hall");
    assert_eq!((tree.items.len(), errors), (1, Vec::new()));
}

#[test]
fn loops_nest_sixteen_deep() {
    let codes = |depth: usize| {
        let text = "FOR i IN 1..1\n".repeat(depth) + &"END\n".repeat(depth);
        read(vic::parse, &text).1.iter().map(|error| error.code).collect::<Vec<_>>()
    };
    assert_eq!([codes(16), codes(17), codes(10_000)], [vec![], vec!["too-deep"], vec!["too-deep"]]);
}

#[test]
fn the_formatter_indents_a_loops_body() {
    let written = "FOR i IN 1 .. (n+1)\nFOR row IN demand\n# One each.\nGROUP g[ i ][row] SIZE (row.people*2)\n\
                   AT (x (i-1))\n   END\n\n      end REGION (0 0) (1 1)\nEND\n  a POSITION (0 0)\n";
    let expected = "FOR i IN 1..(n + 1)\n  FOR row IN demand\n    # One each.\n    GROUP g[i][row] SIZE (row.people * 2)\n      \
                    AT (x (i - 1))\n  END\n\n  end REGION (0 0) (1 1)\nEND\na POSITION (0 0)\n";
    assert_eq!(format(Language::Vic, written).as_deref(), Ok(expected));
}
