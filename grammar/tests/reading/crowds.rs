//! What the `.vic` parser makes of groups, shares, events and reactions.

use crowdc_grammar::vic;
use insta::assert_snapshot;

use crate::vic::files;
use crate::{outline, read};

pub const SAMPLE: &str = include_str!("samples/market.vic");

fn accepted(text: &str) -> String {
    let (module, errors) = read(vic::parse, text);
    assert_eq!(errors, [], "{text}");
    outline::vic(&module)
}

#[test]
fn every_construct() {
    assert_snapshot!(accepted(SAMPLE));
}

#[test]
fn case_and_lines_do_not_matter() {
    let (_, script) = SAMPLE.split_once('\n').unwrap();
    let expected = accepted(script).to_lowercase();
    for variant in
        [script.to_lowercase(), script.to_uppercase(), script.replace('\n', " "), script.replace(' ', "\n")]
    {
        assert_eq!(accepted(&variant).to_lowercase(), expected);
    }
}

#[test]
fn a_place_may_follow_any_line() {
    let lines: Vec<&str> = SAMPLE.lines().collect();
    for end in 1..=lines.len() {
        for (name, space) in [("hall", "\n"), ("line", "\n"), ("event", "\n"), ("target", " ")] {
            let text = format!("{}\n{space}{name} REGION (0 0) (1 1)", lines[..end].join("\n"));
            let expected = format!("{}place {name} region=<0 0><1 1>\n", accepted(&lines[..end].join("\n")));
            assert_eq!(accepted(&text), expected);
        }
    }
}

#[test]
fn everyday_words_name_groups_where_no_keyword_announces_one() {
    let scripts = [
        "event e WHO @",
        "event e WHO @ WHEN TIME 1",
        "event e WHO NOT @ OR (@) AND @\nreaction e",
        "CROWD_STATUS @ @\nGROUP g",
        "CROWD_STATUS @ ALL @ g @",
        "BELIEFS STATUS @ @\nLEADER @\nGROUP g",
        "GROUP_BEHAVIORS FOLLOWING @ TARGET @ FLOCKING @\nSPLIT @ OFF",
    ];
    let words =
        "exit stage queue goal line leader crowd event near time target action group set stairs status";
    let mut wrong = Vec::new();
    for script in scripts {
        for word in words.split(' ') {
            let (module, errors) = read(vic::parse, &script.replace('@', word));
            if !errors.is_empty()
                || outline::vic(&module) != accepted(&script.replace('@', "xyz")).replace("xyz", word)
            {
                wrong.push(script.replace('@', word));
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn on_is_a_switch_or_an_event() {
    assert_snapshot!(files(&[
        "GROUP g RATE 2 FLOCKING ON bell",
        "GROUP g RATE 2 FLOCKING ON ON split SPLIT ON LEAVES",
        "GROUP g FLOCKING ON hall REGION (0 0) (1 1)",
        "GROUP g FOLLOWING OFF TARGET h ATTRACTION TARGET a ON LOOK_AT b FORMATION OFF",
        "reaction on ON on FLOCKING ON\nSET SOCIOLOGICAL_EFFECTS OFF",
    ]));
}

#[test]
fn precedence() {
    assert_snapshot!(files(&[
        "event e WHO a OR b c AND NOT d OR NOT (f OR g) h",
        "event e WHEN TIME t (EVERY f(2) OR TIME 3) WHO a AND WHO b WHEN RANDOM 4",
        "event e WHEN CONDITION (not a and near Near b.position within 1 + 2 == near OR x < -1)",
    ]));
}

#[test]
fn a_condition_keeps_its_place_in_the_file() {
    let text = "CONST n 1 event e WHEN CONDITION ( /* é */ tram NEAR stop )";
    let (module, _) = read(vic::parse, text);
    let Some(vic::tree::Item::Event(event)) = module.items.last() else { panic!("no event") };
    let Some(vic::tree::Test::Condition(id)) = event.when else { panic!("no condition") };
    let span = module.expressions[id].span;
    assert_eq!(&text[span.start as usize..span.end as usize], "tram NEAR stop");
}

#[test]
fn mistakes_in_groups() {
    assert_snapshot!(files(&[
        "GROUP g GOES hall LEAVES",
        "GROUP g GOES TO\nGROUP h DOES nothng SPEED 1 FLOKING ON SIZE 2",
        "GROUP g GROUPS 3 EMOTION a EMOTION b",
        "GROUP g FLOCKING TARGET h SPLIT ALL FORMATION LINE WEDGE",
        "GROUP g FORMATION SQUARE SIZE 2",
        "GROUP g FOLLOWING h SIZE 2",
        "GROUP g LEADER GOES TO hall",
        "GROUP g MOTION GO TO line SIZE 3",
    ]));
}

#[test]
fn mistakes_in_shares() {
    assert_snapshot!(files(&[
        "CROWD_EMOTION HAPPY\nGROUP g",
        "CROWD_EMOTION\nGROUP g",
        "CROWD_EMOTION 80 HAPPY",
        "CROWD_STATUS PERCENTAGE 30% busy PERCENTAGE 70 idle",
        "CROWD_STATUS PERCENTAGE 30\nPERCENTAGE 70 idle",
        "CROWD_EMOTON fair PERC 80 HAPPY\nGROUP g",
        "EMOTIONS low high\nSET SOCIOLOGICAL_EFFECTS yes",
        "INTENTION PERCENTAGE 20 ALL LEAVES\nINTENTION staff GOES TO a",
        "BELIEFS EMOTON ALL HAPPY LEADER 10",
        "GROUP_BEHAVIORS FLOCKING a\nADAPTABILTY PERCENTAGE 20 SPLIT ALL ALL",
    ]));
}

#[test]
fn mistakes_in_rules() {
    assert_snapshot!(files(&[
        "event e WHEN TIEM 5 WHO g",
        "event e WHEN bell WHO g",
        "event e WHEN EVENT bell\nreaction e MOTION LEAVE",
        "event e WHEN TIME\nreaction e MOTION LEAVE",
        "event e WHO\nreaction e MOTION LEAVE",
        "event e WHO a OR WHEN TIME 1",
        "event e WHO (a OR b WHEN TIME 1",
        "event e TIME 5\nevent f WHO a && b",
        "event WHEN TIME 5",
        "event e WHO g\nreacton e MOTION LEAVE",
        "event e WHO g\nhall REGOIN (0 0) (1 1)",
        "event e WHO g MOTION LEAVE ACTIVATE f",
        "reaction e GOES TO exit POSTURE sit",
        "reaction e MOTION exit POSTURE sit ACTION wave ACTIVATE f",
        "reaction e MOTION GO TO\nCHANGE_EMOTION SAD",
        "reaction e WHEN TIME 3 MOTION LEAVE",
    ]));
}

#[test]
fn mistakes_in_conditions() {
    assert_snapshot!(files(&[
        "event e WHEN CONDITION (a NEAR) OR CONDITION (a b) OR CONDITION ()",
        "event e WHEN CONDITION (f(a > 1) WHO g\nreaction e MOTION LEAVE",
        "event e WHEN CONDITION a > 1 WHO g",
        "event e WHEN CONDITION (a > 1,5) CONDITION (a > 3m) CONDITION (EVENT f MATCHED)",
    ]));
}

/// Without a heading, the clauses under it may each clash with the item above.
#[test]
fn a_missing_word_gives_few_errors() {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let pieces: Vec<&str> = SAMPLE.split_inclusive(|c| !is_letter(c)).collect();
    for (at, piece) in pieces.iter().enumerate() {
        let text = [&pieces[..at].concat(), piece.trim_start_matches(is_letter), &pieces[at + 1..].concat()]
            .concat();
        let errors = read(vic::parse, &text).1;
        assert!(errors.len() <= 3, "without word {at}, {piece}: {errors:#?}");
    }
}
