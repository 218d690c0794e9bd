//! What the built-in figure can do, besides walking. Each action is a function of how far it has come, from 0 to 1.

use super::attitude::{ArmAngles, Layer, angles, arm, metres};
use crate::maths::{bump, smoothstep, wave};

pub struct Action {
    /// What scripts call it. A name also counts as one word of a longer name.
    pub names: &'static [&'static str],
    /// The length of one round.
    pub seconds: f32,
    /// Whether it is done once, over the whole length that a script gives it. Otherwise it repeats.
    pub is_once: bool,
    pub layer: fn(f32) -> Layer,
}

const fn cycle(names: &'static [&'static str], seconds: f32, layer: fn(f32) -> Layer) -> Action {
    Action { names, seconds, is_once: false, layer }
}

const fn once(names: &'static [&'static str], seconds: f32, layer: fn(f32) -> Layer) -> Action {
    Action { names, seconds, is_once: true, layer }
}

/// These two are postures, which move the feet too.
pub const SEATED: usize = 0;
pub const CROUCHING: usize = 1;

pub const ACTIONS: &[Action] = &[
    cycle(&["seated", "sitting", "sit"], 8.0, |_| seated()),
    cycle(&["crouching", "crouch"], 8.0, |_| crouching()),
    cycle(&["wave", "greet"], 1.0, waving),
    cycle(&["cheer"], 1.2, cheer),
    cycle(&["clap", "applause", "applaud"], 0.8, clap),
    cycle(&["dance"], 2.0, dance),
    cycle(&["laugh"], 2.0, laugh),
    cycle(&["shout", "protest"], 0.8, shout),
    cycle(&["talk", "chat", "gossip", "haggle", "order", "served"], 6.0, |at| talk(at, 1.0)),
    cycle(&["speak", "declaim", "present"], 6.0, |at| talk(at, 1.9)),
    cycle(&["look"], 5.0, look_about),
    cycle(&["rest"], 4.0, |_| akimbo()),
    cycle(&["slump", "doze", "nap"], 4.0, slump),
    cycle(&["read", "page"], 4.0, read),
    cycle(&["write"], 2.0, write),
    cycle(&["phone"], 4.0, phone),
    cycle(&["loot", "rummage"], 1.5, loot),
    cycle(&["pay", "buy", "ticket", "fill"], 3.0, pay),
    cycle(&["point"], 4.0, point),
    cycle(&["sip", "drink", "eat", "puff"], 3.0, sip),
    once(&["stretch"], 3.0, stretch),
    once(&["bow"], 2.0, bow),
    once(&["throw", "throwat"], 1.2, throw),
];

/// The action of a name in lower case.
pub fn find(name: &str) -> Option<usize> {
    let find_word = |word: &str| ACTIONS.iter().position(|action| action.names.contains(&word));
    // `sit_down` is a gesture, which leaves sitting to its posture.
    find_word(name).or_else(|| name.split(['_', ' ', '-']).filter_map(find_word).find(|&it| it > CROUCHING))
}

fn layer() -> Layer {
    Layer::default()
}

const HAND_ON_HIP: ArmAngles = arm(-22.0, 36.0, 68.0, 84.0).wrist(45.0, -25.0).open();
const AT_THE_MOUTH: ArmAngles = arm(38.0, 10.0, 36.0, 136.0).wrist(5.0, 5.0).curled(42.0, 48.0);

/// On a seat 0.45 m high, which lies just behind where the body stands.
pub fn seated() -> Layer {
    let on_the_lap = arm(17.0, 5.0, 20.0, 46.0).wrist(62.0, -8.0).curled(14.0, 18.0);
    layer()
        .hips(angles(-12.0, 0.0, 0.0), metres(0.0, -0.375, -0.24))
        .spine(angles(15.0, 0.0, 0.0))
        .both(on_the_lap)
}

pub fn crouching() -> Layer {
    let low = layer().hips(angles(36.0, 0.0, 0.0), metres(0.0, -0.54, -0.14)).spine(angles(22.0, 0.0, 0.0));
    low.head(angles(-28.0, 0.0, 0.0)).both(arm(62.0, 16.0, 25.0, 45.0))
}

/// The ways in which people stand about. The first leaves the arms hanging.
pub const STANCES: [fn() -> Layer; 4] = [
    layer,
    || layer().both(arm(8.0, 3.0, 52.0, 42.0).wrist(25.0, 8.0).curled(28.0, 34.0)),
    || layer().both(arm(-24.0, 6.0, 98.0, 48.0).wrist(55.0, 5.0).curled(30.0, 38.0)),
    || layer().left(HAND_ON_HIP),
];

fn akimbo() -> Layer {
    layer().both(HAND_ON_HIP).spine(angles(-2.0, 0.0, 0.0))
}

fn waving(at: f32) -> Layer {
    let raised = arm(30.0, 66.0, -72.0, 88.0 + 20.0 * wave(2.0 * at)).wrist(70.0, -8.0).open();
    layer().right(raised).spine(angles(0.0, 0.0, -4.0)).head(angles(-4.0, 0.0, 5.0))
}

fn cheer(at: f32) -> Layer {
    let beat = wave(2.0 * at);
    let raised = |lag: f32| {
        arm(142.0 + 14.0 * wave(2.0 * at - lag), 24.0, -10.0, 38.0 - 24.0 * wave(2.0 * at - lag)).fist()
    };
    let body = layer()
        .hips(angles(0.0, 0.0, 0.0), metres(0.0, 0.02 * (beat - 1.0), 0.0))
        .spine(angles(-7.0, 0.0, 0.0));
    body.head(angles(-14.0, 0.0, 0.0)).left(raised(0.0)).right(raised(0.06))
}

fn clap(at: f32) -> Layer {
    layer()
        .both(arm(24.0, 5.0, 26.0 + 12.0 * wave(2.0 * at), 86.0).wrist(0.0, -18.0).open())
        .head(angles(-3.0, 0.0, 0.0))
}

fn dance(at: f32) -> Layer {
    let (sway, beat) = (wave(2.0 * at), wave(4.0 * at + 0.25));
    let pumping =
        |sign: f32| arm(18.0 + 26.0 * sign * sway, 24.0, 12.0, 92.0 + 18.0 * beat).curled(50.0, 60.0);
    layer()
        .hips(angles(3.0, 12.0 * wave(at), -7.0 * sway), metres(0.06 * sway, 0.028 * beat - 0.055, 0.0))
        .spine(angles(2.0 * beat, -14.0 * sway, 13.0 * sway))
        .head(angles(6.0 * beat, 8.0 * sway, -5.0 * sway))
        .left(pumping(1.0))
        .right(pumping(-1.0))
}

fn laugh(at: f32) -> Layer {
    let (shake, rock) = (wave(7.0 * at), wave(at));
    let body = layer().spine(angles(1.5 * shake + 8.0 * rock, 0.0, 0.0)).head(angles(
        3.0 * shake + 12.0 * rock - 10.0,
        0.0,
        4.0,
    ));
    body.left(arm(2.0, 12.0, 62.0, 78.0).open()).right(arm(12.0, 10.0, 10.0, 55.0 + 8.0 * rock))
}

fn shout(at: f32) -> Layer {
    let fist = arm(128.0 + 16.0 * wave(at), 14.0, 0.0, 55.0 - 32.0 * wave(at)).fist();
    layer().right(fist).spine(angles(3.0 * wave(at), 6.0, -4.0)).head(angles(-10.0, -5.0, 0.0))
}

/// `width` is 1 for a chat, and more before an audience.
fn talk(at: f32, width: f32) -> Layer {
    let gesturing = |lag: f32, share: f32| {
        let raised = share * smoothstep(-0.7, 0.3, wave(at + lag) + 0.4 * wave(3.0 * at + lag));
        let beat = wave(7.0 * at + lag) * (0.6 + 0.4 * wave(2.0 * at));
        let spread = width * (8.0 + 14.0 * wave(2.0 * at + lag));
        let up = arm(11.0 * width, 9.0 * width, 12.0 - spread, 80.0 + 12.0 * beat)
            .wrist(-38.0, -10.0 + 10.0 * beat);
        arm(2.0, 8.0, 12.0, 22.0).mixed(up.curled(10.0, 16.0), raised)
    };
    layer()
        .spine(angles(1.5 * wave(3.0 * at), 3.5 * width * wave(at), 0.0))
        .head(angles(3.5 * wave(7.0 * at + 0.1), 6.0 * width * wave(2.0 * at), 3.0 * wave(at)))
        .left(gesturing(0.35, (0.55 * width).min(1.0)))
        .right(gesturing(0.0, 1.0))
}

fn look_about(at: f32) -> Layer {
    let turn = 2.0 * smoothstep(-0.7, 0.7, wave(at)) - 1.0;
    layer().spine(angles(0.0, 14.0 * turn, 0.0)).head(angles(-3.0, 42.0 * turn, 0.0))
}

fn slump(at: f32) -> Layer {
    layer()
        .spine(angles(20.0 + 1.5 * wave(at), 0.0, 0.0))
        .head(angles(26.0, 0.0, 4.0))
        .both(arm(18.0, 5.0, 20.0, 8.0))
}

fn read(at: f32) -> Layer {
    let holding = arm(12.0, 6.0, 20.0, 92.0).wrist(-35.0, -8.0).curled(20.0, 26.0);
    layer().both(holding).spine(angles(4.0, 0.0, 0.0)).head(angles(28.0, 4.0 * wave(2.0 * at), 0.0))
}

fn write(at: f32) -> Layer {
    let pen =
        arm(42.0, 14.0, 30.0 + 5.0 * wave(at), 62.0 + 2.0 * wave(6.0 * at)).wrist(48.0, 5.0 * wave(6.0 * at));
    let body = layer().spine(angles(16.0, 4.0, 0.0)).head(angles(24.0, 0.0, -5.0));
    body.right(pen.curled(44.0, 62.0)).left(arm(38.0, 20.0, 52.0, 64.0).wrist(66.0, 0.0).open())
}

fn phone(at: f32) -> Layer {
    let at_the_ear = arm(52.0, 20.0, 22.0, 148.0).wrist(0.0, 0.0).curled(24.0, 34.0);
    layer().right(at_the_ear).head(angles(5.0 + 2.0 * wave(3.0 * at), 6.0 * wave(at), 7.0))
}

fn loot(at: f32) -> Layer {
    let digging = |lag: f32| {
        arm(66.0 + 16.0 * wave(at + lag), 10.0, 18.0, 34.0 - 22.0 * wave(at + lag)).curled(40.0, 46.0)
    };
    let body = layer().hips(angles(32.0, 0.0, 0.0), metres(0.0, -0.17, -0.12)).spine(angles(
        26.0,
        8.0 * wave(at),
        0.0,
    ));
    body.left(digging(0.0)).right(digging(0.5))
}

fn pay(at: f32) -> Layer {
    let offering = arm(14.0, 7.0, 24.0, 76.0).mixed(arm(38.0, 4.0, 12.0, 50.0), 0.5 + 0.5 * wave(at));
    layer().right(offering.wrist(30.0, 0.0).curled(36.0, 50.0)).head(angles(12.0, 0.0, 0.0))
}

fn point(_: f32) -> Layer {
    layer().right(arm(84.0, 10.0, 0.0, 12.0).wrist(55.0, 0.0).curled(0.0, 85.0)).spine(angles(0.0, 6.0, 0.0))
}

fn sip(at: f32) -> Layer {
    let raised = smoothstep(0.0, 0.25, at) - smoothstep(0.6, 0.85, at);
    let carrying = arm(8.0, 7.0, 22.0, 88.0).curled(42.0, 48.0);
    layer().right(carrying.mixed(AT_THE_MOUTH, raised)).head(angles(-5.0 * raised, 0.0, 0.0))
}

fn stretch(at: f32) -> Layer {
    let up = smoothstep(0.05, 0.4, at) - smoothstep(0.65, 1.0, at);
    let arms = arm(25.0, 24.0, 0.0, 105.0).mixed(arm(162.0, 16.0, 0.0, 18.0), up).curled(60.0, 66.0);
    layer().both(arms).spine(angles(-12.0 * up, 0.0, 5.0 * up * wave(at))).head(angles(-16.0 * up, 0.0, 0.0))
}

fn bow(at: f32) -> Layer {
    let low = layer().hips(angles(28.0, 0.0, 0.0), metres(0.0, -0.02, -0.09)).spine(angles(26.0, 0.0, 0.0));
    low.head(angles(12.0, 0.0, 0.0))
        .right(arm(22.0, 10.0, 70.0, 92.0).open())
        .left(arm(-14.0, 12.0, 40.0, 25.0))
        * bump(at).sqrt()
}

fn throw(at: f32) -> Layer {
    let wound = layer()
        .spine(angles(-8.0, -32.0, 0.0))
        .right(arm(-5.0, 78.0, -80.0, 100.0).fist())
        .left(arm(55.0, 20.0, 10.0, 30.0));
    let thrown = layer()
        .spine(angles(16.0, 24.0, 0.0))
        .right(arm(85.0, 12.0, 0.0, 15.0).open())
        .left(arm(-18.0, 14.0, 10.0, 50.0));
    wound.mixed(thrown, smoothstep(0.38, 0.68, at)) * (1.0 - smoothstep(0.7, 1.0, at))
}
