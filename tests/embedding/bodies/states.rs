//! What a host is told of each body.

use crowdc::{BodyState, HandShape, HandTarget, Settings, World};

use super::{distance, scripts, staged};
use crate::{on_both, run};

const SHOP: &str = "WALKABLE (0 0) (20 20)  SOBJ shelf OF thing POSITION (10 10) ORIENTATION (0 1)
    GROUP g AT (10 8) RUNS Main";

const SHELF: &str = "
    POS     front (-0.5 0) ORIENTATION (1 0)
    PART    jars[2] (-0.05 1 -0.05) (0.05 1 0.05) TALL 0.1 ROUND AT (0 0.2) (0 -0.2)
    GESTURE take[2] DURATION 1 AT jars HAND pinch
    GESTURE taste DURATION 1 AT own_mouth POSTURE seated
    BEHAVIOR borrow
      GotoPos   front
      DoGesture take[1] LeftHand
      HandOver  jars[1] LeftHand
      DoGesture taste LeftHand
    END
    BEHAVIOR put_back
      MoveHand jars[1] LeftHand
      TakeBack jars[1] LeftHand
    END";

const BORROWING: &str = "interact(shelf, borrow); print(holds(\"jars\")); move_to(vec(5, 5)); wait(1);
    interact(shelf, put_back); print(holds(\"jars\"));";

fn state(world: &World) -> BodyState<'_> {
    world.body_states().next().unwrap()
}

fn run_until(world: &mut World, is_due: impl Fn(BodyState) -> bool) {
    while !is_due(state(world)) {
        assert!(world.steps() < 500, "it does not come to that");
        run(world, 1);
    }
}

fn does(name: &'static str) -> impl Fn(BodyState) -> bool {
    move |state| state.clip.is_some_and(|clip| clip.name == name)
}

fn shown_jars(world: &World) -> Vec<bool> {
    world.objects().next().unwrap().parts.iter().map(|part| part.is_shown).collect()
}

#[test]
fn a_hand_reaches_takes_carries_and_puts_back() {
    on_both(&staged(SHOP, SHELF, BORROWING), Settings::new(), |world| {
        run_until(world, does("take"));
        let BodyState { clip, gaze, hands: [left, right], .. } = state(world);
        let (clip, reach) = (clip.unwrap(), left.reach.unwrap());
        let HandTarget::Point(point) = reach.target else { panic!("{reach:?}") };
        assert!(distance(point, [10.2, 10.0, 1.05]) < 1e-9, "{point:?}");
        assert!((clip.start - (world.time() - 0.1)).abs() < 1e-9);
        assert_eq!((reach.shape, reach.start, reach.length), (HandShape::Pinch, clip.start, 1.0));
        assert_eq!((clip.length, gaze, left.holds, right.reach), (Some(1.0), Some(point), None, None));

        run_until(world, does("taste"));
        let BodyState { posture, hands: [left, _], .. } = state(world);
        let held = left.holds.unwrap();
        assert_eq!((held.object, held.part, held.item), (Some(0), "jars", 1));
        assert_eq!((posture, left.reach.unwrap().target), (Some("seated"), HandTarget::Mouth));
        assert_eq!((world.scene().part_index(held), shown_jars(world)), (Some(1), vec![true, false]));

        run_until(world, |state| state.gait_velocity[0] < -0.5);
        let BodyState { posture, hands: [left, _], .. } = state(world);
        assert!(posture.is_none() && left.reach.is_none() && left.holds.is_some());

        run_until(world, |state| state.hands[0].holds.is_none());
        run(world, 5);
        assert_eq!((world.take_printed().as_str(), shown_jars(world)), ("true\nfalse\n", vec![true, true]));
    });
}

#[test]
fn a_snapshot_and_an_edit_keep_all_of_it() {
    let program = staged(SHOP, SHELF, &format!("look_at(vec(1, 2)); set_posture(\"proud\"); {BORROWING}"));
    let other = format!("PART extra[3]\nGESTURE shrug\n{SHELF}");
    let edited = staged(SHOP, &other, &format!("look_at(vec(1, 2)); set_posture(\"proud\"); {BORROWING}"));
    let mut world = World::new(&program, &Settings::new()).unwrap();
    for _ in 0..25 {
        run(&mut world, 4);
        let (mut copy, _) = World::restore(&program, &Settings::new(), &world.save()).unwrap();
        assert_eq!((state(&copy), copy.hash()), (state(&world), world.hash()));
        copy.edit(&edited).unwrap();
        assert_eq!(state(&copy), state(&world));
    }
}

#[test]
fn an_interruption_lowers_the_hand() {
    let program = staged(&SHOP.replace("GROUP g AT (10 8) RUNS Main", ""), SHELF, "");
    on_both(&program, Settings::new(), |world| {
        let id = world.spawn_player([10.0, 9.0, 0.0]).unwrap();
        world.interact(id, "shelf", Some("borrow"), &[]).unwrap();
        run_until(world, does("take"));
        world.cancel_interaction(id).unwrap();
        run(world, 2);
        let BodyState { clip, gaze, hands, .. } = state(world);
        assert_eq!((clip, gaze, hands), (None, None, Default::default()));
    });
}

#[test]
fn a_gaze_follows_its_target_until_that_has_left() {
    let scene = "far POSITION (9 0)  GROUP g AT (0 5) RUNS Main  GROUP h AT (0 0) GOES TO far LEAVES";
    on_both(&staged(scene, "", "look_at(nearest(9), 1.2);"), Settings::new(), |world| {
        run(world, 30);
        let [x, y, _] = world.agent(2).unwrap().position;
        let gaze = world.body_states().find(|it| it.id == 1).unwrap().gaze;
        assert!(x > 2.0 && gaze == Some([x, y, 1.2]), "{gaze:?}");
        run(world, 100);
        assert_eq!((world.population(), state(world).gaze), (1, None));
    });
}

#[test]
fn the_gait_takes_two_steps_in_about_a_second_and_rests_with_the_body() {
    let program = staged("GROUP g AT (0 0) SPEED 1.34 RUNS Main", "", "move_to(vec(30, 0));");
    on_both(&program, Settings::new(), |world| {
        run(world, 30);
        let mut cycles = 0.0;
        for _ in 0..100 {
            let before = state(world).gait_phase;
            run(world, 1);
            cycles += (state(world).gait_phase - before).rem_euclid(1.0);
        }
        assert!((9.0..10.0).contains(&cycles), "{cycles}");
        run(world, 200);
        let rest = state(world).gait_phase;
        run(world, 10);
        assert_eq!(state(world).gait_phase, rest);
    });
}

#[test]
fn a_part_turns_about_its_hinge() {
    let lid = "PART lid (0 1 0) (1 1 1) TALL 0.1
        COMMAND open PART lid ROTATE 90 ABOUT (0 1 0) AXIS (0 0 1) DURATION 1
        BEHAVIOR lift\nDoCommand open\nEND";
    on_both(&staged(SHOP, lid, "operate(shelf, lift);"), Settings::new(), |world| {
        run(world, 30);
        let part = world.objects().next().unwrap().parts[0];
        let placed = |point: [f64; 3]| {
            let turned = glam::DQuat::from_array(part.rotation) * glam::DVec3::from(point);
            (turned + glam::DVec3::from(part.translation)).to_array()
        };
        assert!(distance(placed([0.0, 0.7, 1.0]), [0.0, 0.7, 1.0]) < 1e-9);
        assert!(distance(placed([1.0, 0.0, 1.0]), [0.0, 0.0, 0.0]) < 1e-9, "{:?}", placed([1.0, 0.0, 1.0]));
    });
}

#[test]
fn mistakes_are_named() {
    let cases = [
        ("GESTURE g HAND claw", "a hand has no shape `claw`"),
        ("PART p (0 0) (1 1) COLOUR \"mauve\"", "`mauve` is no colour"),
        ("PART p[3] (0 0) (1 1) AT (0 0) (1 1)", "there are 2 points for 3 of these"),
        ("PART p[3]\nGESTURE g[2] AT p", "there are 3 of these, for 2 of `g`"),
        ("PART p\nCOMMAND c PART p ROTATE 9 AXIS (0 0 0)", "this is no direction"),
        ("PART p\nBEHAVIOR b\nHandOver p Foot\nEND", "expected a hand"),
    ];
    for (members, message) in cases {
        let error = scripts(SHOP, members, "").compile().unwrap_err();
        assert!(error.diagnostics().iter().any(|it| it.message == message && it.file == "a.sobj"), "{error}");
    }
}
