//! Drawings as edits, and the lines that keep them.

use std::fs;

use crowdc::{Drawing, Scripts, Session, Settings};

const HALL: &str =
    "WALKABLE (0 0) (20 10)  exit REGION (18 4) (20 6)  GROUP guests AT (2 2) (2 4) DOES NOTHING\n";

fn session_of(scripts: &Scripts) -> Session {
    Session::new(scripts, &Settings::new().interpreted(true).threads(1)).unwrap().0
}

fn scene(text: &str) -> Session {
    session_of(&Scripts::new().text("a.vic", text))
}

fn run(session: &mut Session, steps: u64) {
    (0..steps).for_each(|_| session.step().unwrap());
}

fn place(name: &str) -> Drawing {
    Drawing::Place { name: name.into(), floor: 0, corners: vec![[1.0, 1.0], [3.0, 2.5]] }
}

fn object(name: &str, type_name: &str, settings: &str) -> Drawing {
    let (name, type_name, settings) = (name.into(), type_name.into(), settings.into());
    Drawing::Object { name, type_name, floor: 0, position: [10.0, 8.0], orientation: [0.0, -1.0], settings }
}

fn send(group: &str, place: &str) -> Drawing {
    Drawing::Send { group: group.into(), place: place.into(), leaves: true }
}

#[test]
fn pasted_lines_give_the_same_bits_in_any_units() {
    let mut random = fastrand::Rng::with_seed(20);
    for (units, per_metre) in [("METERS", 1), ("CM", 100), ("MM", 1000)] {
        let side = 30 * per_metre;
        let ground = format!("(-{side} -{side}) ({side} {side})");
        let text = format!("UNITS {units} WALKABLE {ground} WALKABLE HEIGHT -3.5 {ground}\n");
        let mut drawn = scene(&text);
        for turn in 0..4 {
            let mut point = || [(); 2].map(|()| random.f64() * 40.0 - 20.0);
            let (name, floor) = (format!("thing_{turn}"), turn % 2);
            let (type_name, position, orientation) = ("bench".into(), point(), point());
            for drawing in [
                Drawing::Place { name: name.clone(), floor, corners: vec![point(), point(), point()] },
                Drawing::Obstacle { floor, corners: vec![point(), point()] },
                Drawing::Object { name, type_name, floor, position, orientation, settings: "seats=2".into() },
            ] {
                drawn.draw(&drawing).unwrap();
            }
            let placed = drawn.world().objects().last().unwrap().position;
            assert!((placed[0] - position[0]).abs() < 1e-6 && placed[2] == [0.0, -3.5][floor]);
        }
        let pasted = scene(&(text + &drawn.drawn_lines().join("\n")));
        let [drawn, pasted] = [&drawn, &pasted].map(|session| {
            let (world, scene) = (session.world(), session.world().scene());
            let places: Vec<_> = scene.places().map(|it| (it.name(), it.floor(), it.region())).collect();
            format!("{places:?} {:?} {:?}", Vec::from_iter(scene.floors()), Vec::from_iter(world.objects()))
        });
        assert_eq!(drawn, pasted);
    }
}

#[test]
fn a_group_sets_off_in_the_same_step_when_drawn_replayed_and_pasted() {
    let mut drawn = scene(HALL);
    run(&mut drawn, 7);
    let (lines, _) = drawn.draw(&send("guests", "exit")).unwrap();
    assert_eq!(lines[0], "EVENT guests_to_exit WHO guests WHEN TIME 0.7");
    run(&mut drawn, 30);
    let mut pasted = scene(&format!("{HALL}{}", lines.join("\n")));
    run(&mut pasted, 37);
    let positions = |session: &Session| Vec::from_iter(session.world().agents().map(|it| it.position));
    assert!(positions(&drawn)[0][0] > 4.0);
    assert_eq!(positions(&drawn), positions(&pasted));

    let hash = drawn.world().hash();
    drawn.rewind(35).unwrap();
    run(&mut drawn, 35);
    assert_eq!(drawn.world().hash(), hash);
    assert!(drawn.draw(&send("guests", "exit")).unwrap().0[0].starts_with("EVENT guests_to_exit_2 "));
    run(&mut drawn, 200);
    assert_eq!(drawn.world().agents().count(), 0);
}

#[test]
fn a_group_is_redirected_after_an_undo() {
    let mut session = scene(HALL);
    session.draw(&place("corner")).unwrap();
    session.draw(&send("guests", "exit")).unwrap();
    run(&mut session, 40);
    session.undo().unwrap();
    session.draw(&Drawing::Send { group: "guests".into(), place: "corner".into(), leaves: false }).unwrap();
    run(&mut session, 300);
    assert_eq!(session.evaluate("count_in(corner)").unwrap(), "2");
}

#[test]
fn every_type_on_offer_can_be_put_down() {
    let tower = [0, 4, 8].map(|height| format!("WALKABLE HEIGHT {height} (-300 -300) (300 300)\n")).concat();
    let scripts = Scripts::new().text("a.vic", tower).text("a.sobj", "OBJECT Door\nEND\nOBJECT kiosk\nEND");
    let types = session_of(&scripts).object_types();
    assert_eq!(types[..3], ["Door", "kiosk", "automatic_door"]);
    assert!(!types.contains(&"door".into()) && !types.contains(&"lockable".into()));
    for name in &types {
        let mut session = session_of(&scripts);
        let (lines, _) = session.draw(&object("it", name, "")).unwrap();
        assert_eq!(lines[0].starts_with("IMPORT"), !types[..2].contains(name), "{lines:?}");
    }
    let mut session = scene(HALL);
    assert!(session.draw(&object("far", "bus", "")).unwrap_err().to_string().contains("no ground"));
    session.draw(&object("seat", "bench", "")).unwrap();
    let (lines, _) = session.draw(&object("sofa", "bench", " seats=2,seconds = 1.5, ")).unwrap();
    assert_eq!(
        lines,
        ["SOBJ sofa OF bench POSITION (10 8) ORIENTATION (0 -1) WITH seats = 2, seconds = 1.5"]
    );
}

#[test]
fn a_name_adds_no_text_and_replaces_nothing() {
    let mut session = scene(HALL);
    run(&mut session, 2);
    session.draw(&place("later")).unwrap();
    session.rewind(2).unwrap();
    for name in
        ["", " a", "1a", "a b", "a\n:quit", "a POSITION (1 1) b", "a#", "a[1]", "EXIT", "later", "all"]
    {
        assert!(session.draw(&place(name)).is_err(), "{name}");
    }
    for drawing in [
        object("a OF door\nSOBJ b", "door", ""),
        object("a", "door\nOBSTACLE (0 0) (1 1)", ""),
        object("a", "bench", "seats = 2 OBSTACLE (0 0) (1 1)"),
        object("a", "bench", "seconds = 1,5"),
        send("guests OR guests", "exit"),
        send("guests", "exit MOTION LEAVE"),
        Drawing::Obstacle { floor: 1, corners: vec![[1.0, 1.0], [2.0, 2.0]] },
        Drawing::Obstacle { floor: 0, corners: vec![] },
        Drawing::Obstacle { floor: 0, corners: vec![[f64::NAN, 1e300], [2.0, 2.0]] },
    ] {
        assert!(session.draw(&drawing).is_err(), "{drawing:?}");
    }
    assert_eq!(session.unsaved_edits(), ["later REGION (1 1) (3 2.5)"]);
    for name in ["size", "end", "Küche", "_1"] {
        session.draw(&place(name)).unwrap();
        assert!(session.world().scene().place(name).is_ok());
    }
}

#[test]
fn a_line_that_is_saved_in_the_file_is_no_longer_an_edit() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("a.vic"), "UNITS CM WALKABLE (0 0) (2000 1000)\n");
    fs::write(&path, text).unwrap();
    let mut session = session_of(&Scripts::new().file(&path));
    session.draw(&Drawing::Obstacle { floor: 0, corners: vec![[1.0, 1.0], [2.0, 3.0]] }).unwrap();
    session.draw(&object("seat", "bench", "")).unwrap();
    let lines = session.drawn_lines();
    assert_eq!((lines.len(), &lines), (3, &session.unsaved_edits()));

    fs::write(&path, format!("{text}# {0}\n{0} (100 300)", lines[0])).unwrap();
    session.reload().unwrap();
    assert_eq!(session.drawn_lines(), lines);
    fs::write(&path, format!("{text}obstacle (100, 100)\n  (200 300) # a pillar\n{}", lines[1..].join("\n")))
        .unwrap();
    session.reload().unwrap();
    assert_eq!(session.unsaved_edits(), [""; 0]);
    assert_eq!(session.world().scene().floors().next().unwrap().obstacles.len(), 1);
}

#[test]
fn a_keyword_as_a_name_is_refused_or_can_be_pasted() {
    let compile = |text: String| Scripts::new().text("a.vic", text).compile();
    let mut faults = Vec::new();
    for keyword in crowdc_grammar::vic::keywords::KEYWORDS {
        let (name, mut session) = (&keyword.spelling.to_lowercase(), scene(HALL));
        if session.draw(&place(name)).is_err() {
            continue;
        }
        for leaves in [false, true] {
            _ = session.draw(&Drawing::Send { group: "guests".into(), place: name.into(), leaves });
        }
        session.draw(&place("next")).unwrap();
        let pasted = compile(format!("{HALL}{}", session.drawn_lines().join("\n")));
        if !pasted.is_ok_and(|it| crate::anew(&it).scene().names() == session.world().scene().names()) {
            faults.push(name.clone());
        }
    }
    assert_eq!(faults, [""; 0]);
}
