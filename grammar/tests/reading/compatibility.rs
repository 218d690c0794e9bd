//! A new keyword takes no name from a script: one that uses it reads as it would with any other word.

use crowdc_grammar::{hpts, sobj, vic};

use crate::{Parser, outline, read};

/// Checks each script with each word for its `@`.
fn are_names<T>(parse: Parser<T>, outline: fn(&T) -> String, words: &[&str], scripts: &[&str]) {
    for script in scripts {
        let meaning = |word: &str| {
            let text = script.replace('@', word);
            let (tree, errors) = read(parse, &text);
            assert_eq!(errors, [], "{text}");
            outline(&tree)
        };
        let plain = meaning("xyzzy");
        for word in words {
            assert_eq!(meaning(word), plain.replace("xyzzy", word), "{script}");
        }
    }
}

#[test]
fn in_hpts() {
    let words =
        "RESOURCES USES WANTED PRIORITY IN WITH FREQUENCY PERSISTENT EXTENDS FOR IS ABSTRACT AGENT ATTRIBUTES
        VOLATILE SENSORS SITUATION WHEN SCORE REACT QUEUE PATTERN DEFAULT EVERY FROM MEMBER EXTERN FINISH
        STRUCT TEST switch case default";
    let scripts = [
        "ENUM @ { @, b } CONST @ x = @, y = 2; GLOBAL @ @[@]; FUNCTION @ @(@ a, @ @) {{ return @ -1; }}",
        "ACTION @(@ a) { PRE @; DURATION @ * @; DO {{ @ a = 1, b = 2; @ @; if (@) @ c; for (@ i : @) @++; }} }",
        "ACTION A {{ for (@ i = @; @ AND @; @--) SEND @ TO @; SEND @ WITHIN @; @.@ = @(@)[@]; }}",
        "SMACHINE @ { PARAMS @ a, @ @; VARIABLES { @ a = 1, b = 2; @ @; } OUT @; INITIAL @; FINAL @, @; }",
        "SMACHINE M { STATES { @; @ RANDOM; @ RUNS @ AS @ RANDOM; @ [@] RUNS @, @(@) AS a; TO RUNS @ AS a; } }",
        "SMACHINE M { TRANSITION @, @ -> @ DELAY @ WEIGHT @ URGENT: @ / START @ AS @, KILL @, SEND @ TO @; }",
        "SMACHINE M { TRANSITION a -> @ URGENT: EVENT @ OR ENDED @ / SEND @ WITHIN @ TIMEGATE; {{ @ a; }} }",
        "SMACHINE M { TRANSITION @; { ORIGIN @; EXTREMITY @; DELAY @; @ {{ @ a; }} } VARIABLES { @ a; } }",
    ];
    are_names(hpts::parse, outline::hpts, &words.split_whitespace().collect::<Vec<_>>(), &scripts);
}

#[test]
fn in_vic() {
    let scripts = [
        "CONST @ 2 WALKABLE (0 0) (@ @) @ REGION (0 0) (1 1) TAG @\n@ TAG a\n@ ACTION KEYFRAME @\n@ LINE (0 0)",
        "a ACTION KEYFRAME\nobstacle @ LINE (0 0)",
        "GROUP @ SIZE @ RATE 1 FLOCKING ON @ RUNS @(@) GOES TO @\n@ TAG @ POSITION (0 0)",
        "CROWD_STATUS @ ALL @ @ @ BELIEFS STATUS @ @ LEADER @ GROUP_BEHAVIORS FLOCKING @ FOLLOWING @ TARGET @",
        "event @ WHO @ @ OR NOT (@ NEAR @) @ WHEN EVENT @ MATCHED CONDITION (@ NEAR @ WITHIN @ OR @)",
    ];
    are_names(
        vic::parse,
        outline::vic,
        &["height", "WIDTH", "speed_factor", "belt", "is", "headway", "SPACING"],
        &scripts,
    );
    let after_a_file = [
        "WALKABLE FILE \"a.wkt\"\n@ REGION (0 0) (1 1)\nOBSTACLE FILE \"b.wkt\" @ POSITION (0 0)",
        "WALKABLE FILE \"a.wkt\"\n@ TAG a POSITION (0 0)\nOBSTACLE FILE \"b.wkt\"\n@ COST 2 REGION (0 0) (1 1)",
        "TABLE @ FILE \"a.csv\" FOR row IN @\n@[row] POSITION (row.@ 0)\nEND",
        "CONST @ 4 WALKABLE HEIGHT @ FILE \"a.wkt\" GROUP g IN @\nheight POSITION (0 0)",
    ];
    for scripts in [&scripts[..], &after_a_file] {
        are_names(
            vic::parse,
            outline::vic,
            &[
                "places",
                "LAYER",
                "where",
                "thickness",
                "offset",
                "rotation",
                "mesh",
                "slope",
                "climb",
                "feet",
            ],
            scripts,
        );
    }
    are_names(vic::parse, outline::vic, &["interacts"], &["CONST p (1 2) GROUP @ FLOCKING OFF"]);
}

#[test]
fn in_sobj() {
    let commands = sobj::commands::COMMANDS.iter().map(|entry| entry.name);
    let words: Vec<_> = commands.chain(sobj::commands::CLAUSES.iter().copied()).chain(["is"]).collect();
    let scripts = [
        "TEMPLATE @:\n\"?\" @\nTAG @ @\nVAR @ @\nGESTURE @ DURATION @\nCOMMAND @ PART @ ROTATE @\nUSE @(@) AS @\nEND",
        "OBJECT @\nPOS @ (@ 1) (1 @)\nBEHAVIOR @(@)\nIf @ @\nSetVar @[@] (@ + 1)\nSend @\nEndIf\nEND\nEND",
    ];
    // In parentheses, `ALL` is reserved as it is in `.hpts`.
    are_names(
        sobj::parse,
        outline::sobj,
        &words.into_iter().filter(|&word| word != "ALL").collect::<Vec<_>>(),
        &scripts,
    );
}
