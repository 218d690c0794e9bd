//! An author's own characters, and what is said about bad ones.

use crowdc::{Program, Scripts, Settings, World};
use serde_json::{Value, json};

use super::poses::{BEFORE_A_THING, film, jerk, joint, miss, touching};
use super::{distance, scripts};

const STICK: &str = include_str!("../../shots/stick.gltf");
const ALONE: &str = "GROUP g AT (0 0) RUNS Main";

fn cast(clauses: &str, scene: &str, members: &str, statements: &str) -> Scripts {
    scripts(&format!("CHARACTER stick FILE \"stick.gltf\" {clauses}\n{scene}"), members, statements)
}

fn playing(clauses: &str, scene: &str, members: &str, statements: &str) -> Program {
    let scripts = cast(clauses, scene, members, statements).text("stick.gltf", STICK);
    let program = scripts.compile().unwrap_or_else(|error| panic!("{error}"));
    assert!(program.warnings().iter().all(|it| it.code != "bad-model"));
    program
}

/// The message and the help of the one diagnostic about the model.
fn complaint(clauses: &str, change: impl Fn(&mut Value)) -> String {
    let mut model = serde_json::from_str(STICK).unwrap();
    change(&mut model);
    let compiled = cast(clauses, ALONE, "", "").text("stick.gltf", model.to_string()).compile();
    let all = compiled.map_or_else(|error| error.diagnostics().to_vec(), |program| program.warnings());
    let found: Vec<_> = all.iter().filter(|it| it.code == "bad-model").collect();
    assert!(found.len() == 1 && found[0].file == "a.vic" && found[0].line == 1, "{all:?}");
    format!("{}: {}", found[0].message, found[0].help.as_deref().unwrap_or_default())
}

#[test]
fn its_pace_follows_the_ground_covered() {
    let strides = |speed: f64| {
        let scene = format!("GROUP g AT (0 0) SPEED {speed} RUNS Main");
        let (mut was_ahead, mut falls) = (false, Vec::new());
        film(&playing("", &scene, "", "move_to(vec(90, 0));"), 200, |_, person| {
            let [left, right] = ["LeftFoot", "RightFoot"].map(|name| joint(&person, name).position[0]);
            falls.extend((left > right && !was_ahead).then_some(left));
            was_ahead = left > right;
        });
        (falls[falls.len() - 1] - falls[2]) / (falls.len() - 3) as f64
    };
    // The clip's legs are 0.85 m long and swing by 22° each way.
    let strides = [1.0, 1.3, 2.0].map(strides);
    assert!(strides.iter().all(|stride| (1.1..1.9).contains(stride)), "{strides:?}");
    assert!((strides[2] / strides[1] - 1.0).abs() < 0.1, "{strides:?}");
}

#[test]
fn it_is_scaled_plays_its_clips_and_blends_them() {
    let show = "wait(1); play(\"greet\", 3); move_to(vec(3, 0)); play(\"greet\", 1); wait(9);";
    let program =
        playing("TALL 0.9 CLIP greet = \"Wave hello\"", "GROUP g AT (0 0) SPEED 0.7 RUNS Main", "", show);
    let mut hands = Vec::new();
    film(&program, 150, |_, person| hands.push(joint(&person, "RightHand").position[2]));
    assert!(hands[20] < 0.55 && hands[90] > 0.8 && hands[440] < 0.55, "{hands:?}");
    let (metres, place) = jerk(&program, 150, "");
    assert!(metres < 0.05, "{metres} {place}");
}

#[test]
fn it_reaches() {
    let (furthest, count) =
        miss(&playing("", BEFORE_A_THING, &touching(1.0..1.5, 0.45), "interact(it);"), 400);
    assert!(furthest < 0.02 && count == 24, "{furthest} {count}");
}

#[test]
fn characters_play_their_own_groups_and_share_the_rest() {
    let scene = "CHARACTER a FILE \"stick.gltf\"  CHARACTER b FILE \"stick.gltf\"
        GROUP g SIZE 2 RUNS Main  GROUP h SIZE 4 RUNS Main";
    let world = World::new(&playing("PLAYS g", scene, "", ""), &Settings::new()).unwrap();
    let mut cast: Vec<_> = world.agent_views().map(|it| (it.body().id, it.character().unwrap())).collect();
    cast.sort_unstable();
    assert_eq!(cast, [(1, 0), (2, 0), (3, 2), (4, 1), (5, 2), (6, 1)]);
}

#[test]
fn a_mistake_lists_what_the_file_has() {
    let keep = |_: &mut Value| {};
    assert_eq!(
        complaint("WALKS Wlak", keep),
        "`stick.gltf` has no clip `Wlak`: did you mean `Walk`? it has `Idle`, `Walk`, `Wave hello`"
    );
    let bone = complaint("BONE head = skull", keep);
    assert!(
        bone.starts_with("`stick.gltf` has no bone `skull`") && bone.contains("`mixamorig:Head`"),
        "{bone}"
    );
    assert!(complaint("BONE tail = \"mixamorig:Hips\"", keep).contains("the roles are `spine`, `head`"));
    assert!(complaint("HIDES Sword", keep).contains("`Body`"));
    let rigid = complaint("", |model| _ = model["nodes"][16].as_object_mut().unwrap().remove("skin"));
    assert!(rigid.contains("has no skin") && rigid.contains("`Body`"), "{rigid}");
    assert!(
        complaint("", |model| model["animations"][1]["name"] = json!("Go"))
            .contains("`WALKS`; it has `Idle`, `Go`")
    );
    assert!(complaint("", |model| model["nodes"][15]["scale"] = json!([1, 1, 1])).contains("180.00 m tall"));
    assert!(complaint("", |model| model["nodes"][2]["name"] = json!("Kopf")).contains("`BONE head = "));
}

#[test]
fn a_name_is_found_however_its_accents_are_encoded() {
    let model = STICK.replace("Wave hello", "Gru\u{308}ssen");
    cast("CLIP wave = \"gr\u{fc}ssen\"", ALONE, "", "").text("stick.gltf", model).compile().unwrap();
}

#[test]
fn a_damaged_file_gives_an_error_or_a_sound_pose() {
    fn numbers<'v>(value: &'v mut Value, found: &mut Vec<&'v mut Value>) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| numbers(item, found)),
            Value::Object(fields) => fields.values_mut().for_each(|field| numbers(field, found)),
            Value::Number(_) => found.push(value),
            _ => {}
        }
    }
    let mut random = fastrand::Rng::with_seed(3);
    let (mut refused, mut posed) = (0, 0);
    for _ in 0..300 {
        let (mut model, mut found) = (serde_json::from_str::<Value>(STICK).unwrap(), Vec::new());
        numbers(&mut model, &mut found);
        *found.swap_remove(random.usize(..found.len())) =
            json!([0, 1, 2, 7, 15, 99, 5126, 1_u64 << 31][random.usize(..8)]);
        let walk = "look_at(vec(3, 3)); move_to(vec(5, 0));";
        match cast("", ALONE, "", walk).text("stick.gltf", model.to_string()).compile() {
            Err(_) => refused += 1,
            Ok(program) => {
                posed += 1;
                film(&program, 8, |_, it| {
                    assert!(it.joints().all(|it| distance(it.position, [0.0; 3]).is_finite()))
                });
            }
        }
    }
    assert!(refused > 30 && posed > 30, "{refused} {posed}");
}
