//! The built-in figure: its feet, its hands, its head, and how smoothly it moves.

use std::collections::HashMap;

use crowdc::figures::{Joint, Posed, Poser};
use crowdc::{HandTarget, Program, Scripts, Settings, World};
use glam::{DVec3, Quat, Vec3};

use super::{distance, staged};

/// A step of 0.1 s has three frames.
const FRAMES: u32 = 3;

pub fn film(program: &Program, steps: u32, mut visit: impl FnMut(&World, Posed)) -> u64 {
    let mut world = World::new(program, &Settings::new().threads(1)).unwrap();
    let mut poser = Poser::new(&world);
    for _ in 0..steps {
        world.step().unwrap();
        poser.record(&world);
        for frame in 1..=FRAMES {
            poser.pose(&world, f64::from(frame) / f64::from(FRAMES), |person| visit(&world, person));
        }
    }
    world.hash()
}

pub fn joint<'a>(person: &Posed<'a>, name: &str) -> Joint<'a> {
    person.joints().find(|joint| joint.name.ends_with(name)).unwrap()
}

/// Under the heel and under the ball of each foot.
fn soles(person: &Posed) -> [[[f64; 3]; 2]; 2] {
    ["left", "right"].map(|side| {
        let [shin, foot, toes] =
            ["shin", "foot", "toes"].map(|name| joint(person, &format!("{side}_{name}")));
        let scale = distance(shin.position, foot.position) / 0.42;
        let beyond = |joint: Joint, by: Vec3| {
            (DVec3::from(joint.position) + scale * (Quat::from_array(joint.rotation) * by).as_dvec3()).into()
        };
        [beyond(foot, Vec3::new(0.0, 0.055, -0.08)), beyond(toes, Vec3::new(0.0, 0.0, -0.02))]
    })
}

fn example(name: &str) -> Program {
    Scripts::new()
        .file(format!("{}/examples/{name}/{name}.vic", env!("CARGO_MANIFEST_DIR")))
        .compile()
        .unwrap()
}

/// The furthest that a planted foot has slid, and the number of footfalls. A foot rolls about its heel and then about
/// its toes, so it slides by the least that either has moved between two frames.
fn slide(program: &Program, steps: u32) -> (f64, u32) {
    let (mut planted, mut furthest, mut footfalls) = (HashMap::new(), 0.0_f64, 0);
    film(program, steps, |_, person| {
        for (side, is_planted) in ["left", "right"].into_iter().zip(person.planted_feet()) {
            let key = (person.id(), side);
            if !is_planted {
                footfalls += u32::from(planted.remove(&key).is_some());
                continue;
            }
            let soles = soles(&person)[usize::from(side == "right")];
            let (before, slid) = planted.entry(key).or_insert((soles, 0.0));
            *slid += distance(before[0], soles[0]).min(distance(before[1], soles[1]));
            *before = soles;
            furthest = furthest.max(*slid);
        }
    });
    (furthest, footfalls)
}

const COURSE: &str =
    "move_to(vec(14, 0)); move_to(vec(14, 6)); face(vec(0, 0)); wait(2); move_to(vec(0, 0));";

const STAIRS: &str =
    "WALKABLE (0 0) (20 10)  WALKABLE HEIGHT 3 (14 0) (20 10)  STAIRS s FROM (8 0 5) TO (14 3 5) WIDTH 3
    top REGION (16 3 2) (19 3 8)  foot REGION (1 2) (4 8)  GROUP g SIZE 6 IN foot GOES TO top GOES TO foot";

const COUNTERFLOW: &str = "WALKABLE (0 0) (20 4)  west REGION (0 0) (5 4)  east REGION (15 0) (20 4)
    GROUP a SIZE 25 IN west GOES TO east  GROUP b SIZE 25 IN east GOES TO west";

fn on_a_slope() -> Program {
    let ramp = "v -5 -1 5\nv 20 4 5\nv 20 4 -10\nv -5 -1 -10\nf 1 2 3 4\n";
    let scene = "WALKABLE MESH \"ramp.obj\"  GROUP g AT (0 0) RUNS Main";
    super::scripts(scene, "", COURSE).text("ramp.obj", ramp).compile().unwrap()
}

#[test]
fn a_planted_foot_stays_where_it_is() {
    let at_speed = |speed| staged(&format!("GROUP g AT (0 0) SPEED {speed} RUNS Main"), "", COURSE);
    let scenes = [0.3, 0.8, 1.34, 2.0, 3.0, 5.0].map(at_speed).into_iter();
    let others = [on_a_slope(), staged(STAIRS, "", ""), staged(COUNTERFLOW, "", ""), example("fruit")];
    let slides: Vec<_> = scenes.chain(others).map(|program| slide(&program, 400)).collect();
    assert!(slides.iter().all(|&(furthest, footfalls)| furthest < 0.02 && footfalls > 15), "{slides:?}");
}

#[test]
fn feet_stand_on_the_treads_and_on_the_slope() {
    let mut heights = Vec::new();
    film(&staged(STAIRS, "", ""), 400, |_, person| {
        let planted = soles(&person).into_iter().zip(person.planted_feet()).filter(|it| it.1);
        heights.extend(planted.map(|([heel, toes], _)| (100.0 * heel[2].min(toes[2])).round() as i32));
    });
    heights.sort_unstable();
    heights.dedup();
    assert!(
        (17..=20).contains(&heights.len()) && heights[0] == 0 && heights.last() == Some(&300),
        "{heights:?}"
    );

    film(&on_a_slope(), 400, |_, person| {
        for (soles, is_planted) in soles(&person).into_iter().zip(person.planted_feet()) {
            let lowest = soles.map(|[x, _, height]| height - x / 5.0).into_iter().fold(9.0, f64::min);
            assert!(lowest > -0.03 && (!is_planted || lowest < 0.03), "{soles:?}");
        }
    });
}

/// The furthest that a hand is from its target when its gesture ends, and the number of gestures.
pub fn miss(program: &Program, steps: u32) -> (f64, u32) {
    let mut misses = HashMap::new();
    film(program, steps, |world, person| {
        let state = world.body_states().find(|it| it.id == person.id()).unwrap();
        for (hand, grip) in state.hands.into_iter().zip(person.grips()) {
            if let Some(reach) = hand.reach.filter(|it| (world.time() - it.start - it.length).abs() < 1e-6)
                && let HandTarget::Point(target) = reach.target
            {
                misses.insert((person.id(), world.steps()), distance(grip.unwrap(), target));
            }
        }
    });
    (misses.values().copied().fold(0.0, f64::max), misses.len() as u32)
}

/// Touches 24 random points in front of the body, at those heights and no further ahead.
pub fn touching(heights: std::ops::Range<f64>, ahead: f64) -> String {
    let mut random = fastrand::Rng::with_seed(7);
    let (mut gestures, mut lines) = (String::new(), String::new());
    for number in 0..24 {
        let (x, y) = (0.25 + (ahead - 0.25) * random.f64(), 0.5 * random.f64() - 0.25);
        let height = heights.start + (heights.end - heights.start) * random.f64();
        let shape = ["grasp", "point", "pinch", "flat", "fist"][number % 5];
        gestures += &format!("GESTURE g{number} DURATION 1 AT ({x:.2} {height:.2} {y:.2}) HAND {shape}\n");
        lines += &format!("DoGesture g{number} {}\n", ["LeftHand", "RightHand"][random.usize(..2)]);
    }
    format!("POS spot (0 0) ORIENTATION (1 0)\n{gestures}BEHAVIOR touch\nGotoPos spot\n{lines}END")
}

pub const BEFORE_A_THING: &str =
    "SOBJ it OF thing POSITION (3 3) ORIENTATION (1 1)  GROUP g AT (1 1) RUNS Main";

#[test]
fn a_hand_ends_on_its_target() {
    let anywhere = staged(BEFORE_A_THING, &touching(0.15..1.65, 0.55), "interact(it);");
    let misses = [anywhere, example("fruit"), example("lift"), example("desk")].map(|it| miss(&it, 600));
    assert!(misses.iter().all(|&(furthest, count)| furthest < 0.02 && count >= 2), "{misses:?}");
}

/// The largest change in how far a joint moves from one frame to the next, in metres, with where that was. It
/// takes the joints whose names contain `part`.
pub fn jerk(program: &Program, steps: u32, part: &str) -> (f64, String) {
    let (mut paths, mut worst) = (HashMap::<u64, Vec<Vec<[f64; 3]>>>::new(), (0.0, String::new()));
    film(program, steps, |world, person| {
        let path = paths.entry(person.id()).or_default();
        path.push(person.joints().map(|joint| joint.position).collect());
        let [.., first, second, third] = &path[..] else { return };
        for (index, joint) in person.joints().enumerate().filter(|(_, it)| it.name.contains(part)) {
            let steady = [0, 1, 2].map(|axis| 2.0 * second[index][axis] - first[index][axis]);
            let change = distance(steady, third[index]);
            assert!(change.is_finite());
            if change > worst.0 {
                worst = (change, format!("{} of {} in step {}", joint.name, person.id(), world.steps()));
            }
        }
    });
    worst
}

#[test]
fn no_joint_jumps() {
    let actions = "seated wave crouching cheer clap dance laugh shout talk speak look rest slump read write phone loot \
        pay point sip stretch bow throw unheard_of";
    let show: String = actions.split_whitespace().map(|name| format!("play(\"{name}\", 1.5);")).collect();
    let scenes = [
        staged(
            "GROUP g AT (0 0) RUNS Main",
            "",
            &format!("{show} set_posture(\"seated\"); wait(2); {COURSE}"),
        ),
        staged(BEFORE_A_THING, &touching(0.15..1.65, 0.55), "interact(it);"),
        staged(STAIRS, "", ""),
        staged(COUNTERFLOW, "", ""),
        on_a_slope(),
    ];
    let examples = ["fruit", "lift", "desk", "party"].map(example);
    // A foot in a quick step changes its speed fastest.
    for (part, most) in [("", 0.15), ("hips", 0.08)] {
        let jerks: Vec<_> = scenes.iter().chain(&examples).map(|program| jerk(program, 500, part)).collect();
        assert!(jerks.iter().all(|(metres, _)| *metres < most), "{jerks:#?}");
    }
}

#[test]
fn a_head_turns_to_what_it_can_see_and_no_further_than_a_neck_can() {
    for (degrees, least, most) in
        [(0.0, -5.0, 5.0), (45.0, 30.0, 50.0), (-100.0, -95.0, -55.0), (180.0, -10.0, 10.0)]
    {
        let (y, x) = libm::sincos(f64::to_radians(degrees));
        let look = format!("face(vec(9, 0)); wait(1); look_at(vec({:.3}, {:.3}));", 5.0 * x, 5.0 * y);
        let mut turned = 0.0;
        film(&staged("GROUP g AT (0 0) RUNS Main", "", &look), 40, |_, person| {
            let forward = Quat::from_array(joint(&person, "head").rotation) * Vec3::NEG_Y;
            turned = libm::atan2f(forward.y, forward.x).to_degrees();
        });
        assert!((least..most).contains(&turned), "{turned} for {degrees}");
    }
}

#[test]
fn people_differ_sit_and_show_their_mood() {
    let heads = |(clauses, statements): (&str, &str)| {
        let mut heads = HashMap::new();
        let scene = format!("room REGION (0 0) (30 30)  GROUP g SIZE 30 IN room {clauses} RUNS Main");
        film(&staged(&scene, "", statements), 30, |_, it| {
            _ = heads.insert(it.id(), joint(&it, "head").position[2])
        });
        (1..=30).map(|id| heads[&id]).collect::<Vec<_>>()
    };
    let [usual, seated, sad] = [("", ""), ("", "set_posture(\"seated\");"), ("EMOTION sad", "")].map(heads);
    let (least, most) =
        usual.iter().fold((9.0_f64, 0.0_f64), |(least, most), &it| (least.min(it), most.max(it)));
    assert!(least > 1.3 && most < 1.8 && most - least > 0.15, "{usual:?}");
    assert!(
        (0..30).all(|at| seated[at] < usual[at] - 0.2 && sad[at] < usual[at] - 0.005),
        "{seated:?} {sad:?}"
    );
}

#[test]
fn posing_changes_no_result() {
    let mut world = World::new(&example("fruit"), &Settings::new()).unwrap();
    crate::run(&mut world, 200);
    assert_eq!(film(&example("fruit"), 200, |_, _| {}), world.hash());
}
