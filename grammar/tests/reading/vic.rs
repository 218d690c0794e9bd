//! What the `.vic` parser accepts, and what it says of the rest.

use crowdc_grammar::token::Kind;
use crowdc_grammar::vic;
use insta::assert_snapshot;

use crate::{outline, read, show};

pub const SAMPLE: &str = include_str!("samples/library.vic");
pub const FLOORS: &str = include_str!("samples/museum.vic");

pub fn files(texts: &[&str]) -> String {
    show(vic::parse, outline::vic, texts)
}

#[test]
fn every_construct() {
    let (module, errors) = read(vic::parse, SAMPLE);
    assert_eq!((errors, module.comments.len()), (vec![], 3));
    assert_snapshot!(outline::vic(&module));
}

#[test]
fn only_the_reserved_words_cannot_be_names() {
    let grammar = include_str!("../../src/vic/grammar.lalrpop").replace('"', " ");
    let keywords = vic::tokens(&grammar).into_iter().filter_map(|token| match token.kind {
        Kind::Keyword(word) => Some(word),
        _ => None,
    });
    let script = "CONST @ 1 GROUP @ SIZE @ IN @ RUNS @(@) @ REGION (@ @) (1 1) TAG @, @ @ POSITION (0 0)
        ACTION KEYFRAME @ DURATION @ GROUP @ STATUS @ GOES TO @ RELATIONSHIP @ @ FOLLOWING TARGET @ ON
        CROWD_STATUS ALL @ PERC 5 @ INTENTION FOR @ APPLIES @ BELIEFS STATUS ALL @ LEADER ALL
        event @ WHO ALL_GROUPS NEAR @ GROUP_STATUS @ REMEMBERS @ WHEN EVENT @ MATCHED OR REACTION @ MATCHED
        reaction: @ ON @, @ MOTION GO TO @ SPLIT ON ACTIVATE @ GROUP_STATUS @ @ POSITION (0 0)";
    let mut reserved: Vec<_> =
        keywords.filter(|word| !read(vic::parse, &script.replace('@', word)).1.is_empty()).collect();
    reserved.sort_unstable();
    reserved.dedup();
    assert_snapshot!(reserved.join(" "));
}

#[test]
fn clauses_in_any_order() {
    assert_snapshot!(files(&[
        "GROUP g ON bell RUNS Position(1) UNTIL 9 RATE 2 IN exit POISSON SIZE 3",
        "exit TAG out ORIENTATION(1,0) REGION (0 0),(1 -1)\nsize TAG small POSITION (+1 2)",
        "event REGION (0 0) (1 1) GROUP crowd SIZE memory IN event",
    ]));
}

#[test]
fn mistakes_in_points() {
    assert_snapshot!(files(&[
        "WALKABLE (0 0) (1 2\nhall REGION (0 0) (1 1)",
        "OBSTACLE (1) (2 3 4 5) (1,5 2) (1,5 2,5)",
        "WALKABLE 0 0 10 10\nGROUP g",
        "hall REGION (0 0) (10-2 1) TAG a",
        "hall ASSOCIATED_REGION 3 PTS: (0 0) (1 1)",
    ]));
}

#[test]
fn mistakes_in_items() {
    assert_snapshot!(files(&[
        "WALKABEL (0 0) (1 1) GRUOP g SIZE 3 hall REGOIN (0 0) (1 1)",
        "WALKABLE \"hall.wkt\"\nUNITS ells",
        "GROUP SIZE 10 IN hall",
        "GROUP g SIZE\nGROUP h SIZE 3 IN\nhall REGION (0 0) (1 1)",
        "GROUP g SPEED 1,3 RADIUS 0.2m SIZE 3 * 2 IN a",
        "GROUP g SIZE 3 SIZE 4 FROM 3",
        "GROUP g COLOUR red SPEED 1",
        "GROUP all SIZE 3",
        "GROUP h SIZE 3 IN hall SPEED self.speed RUNS Walker(hall)",
        "till POSITION (1 1) TYPE single ACTION pay LINE (1 2) (1 5)",
        "SCENARIO Bell(1\nCONST integer n = 3",
    ]));
}

#[test]
fn floors_and_objects() {
    let (module, errors) = read(vic::parse, FLOORS);
    assert_eq!(errors, []);
    assert_snapshot!(outline::vic(&module));
}

#[test]
fn what_follows_an_object_is_its_behaviour_or_a_clause() {
    assert_snapshot!(files(&[
        "GROUP g INTERACTS tap drink(2) INTERACTS door LEAVES INTERACTS door leave INTERACTS pump speed()",
        "GROUP g INTERACTS tap\n  drink\nhall REGION (0 0) (1 1) GROUP h INTERACTS tap yard TAG open",
        "INTENTION ALL INTERACTS tap PERC 5 INTERACTS tap drink FOR g INTERACTS tap",
        "reaction e ACTION INTERACTION SOBJ tap ACTION INTERACTION SOBJ tap go POSTURE sit SOBJ tap OF tap",
    ]));
}

#[test]
fn mistakes_in_floors_and_objects() {
    assert_snapshot!(files(&[
        "WALKABLE HEIGHT (0 0) (1 1)\nGROUP g",
        "WALKABLE (0 0) (1 1) HEIGHT 3\nOBSTACLE HIEGHT 3 (0 0) (1 1)",
        "STAIRS up FROM (0 0) TO (0 3 5) WIDHT 2 BELT 1 BELT 2\nGROUP g WIDTH 2",
        "SOBJ t table POSITION (1 1)\nSOBJ u OF table WITH legs 4\nSOBJ v OF table SIZE 3",
        "event e WHEN INTERACTION tap MATCHED\nreaction e ATTACH tram MOTION DETATCH",
    ]));
}

#[test]
fn parts_of_plans() {
    assert_snapshot!(files(&[
        r#"OBSTACLE HEIGHT 3 FILE "a.dxf" LAYER "A-WALL", walls, 0 THICKNESS (t / 2) GROUP g"#,
        r#"WALKABLE FILE "a.geojson" WHERE type = "floor", ramp AND "floor no" = -1 AND open = true"#,
        r#"PLACES HEIGHT 3 FILE "a.dxf" TAG exits LAYER exits COST 2 hall POSITION (0 0)"#,
        r#"PLACES FILE "a.geojson" WHERE tag = exit hall REGION HEIGHT 3 FILE "a.dxf" LAYER hall TAG rooms"#,
        r#"PLACES "a.dxf""#,
        r#"PLACES FILE "a.dxf" POSITION (0 0)"#,
        r#"WALKABLE FILE "a.dxf" LAYER A-WALL"#,
        r#"WALKABLE FILE "a.geojson" WHERE use "floor""#,
        r#"WALKABLE FILE "a.geojson" WHERE use == "floor""#,
        r#"OBSTACLE (0 0) (1 1) THICKNESS 2"#,
        r#"OBSTACLE FILE "a.dxf" THICKNESS 1 THICKNESS 2"#,
        r#"FOR i IN 1..2 PLACES FILE "a.dxf" END"#,
    ]));
}
