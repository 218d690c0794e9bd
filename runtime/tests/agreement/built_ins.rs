//! Random programs with the maths of angles, all the arguments of `spawn`, and records with keys.

use crowdc_runtime::Backend;

use crate::code::{Freedom, Writer};
use crate::data::PRELUDE as DATA;
use crate::machines::PRELUDE;
use crate::{assert_same_untraced, program, run, seeds};

const FLOATS: &[&str] = &[
    "tan($f)",
    "asin($f)",
    "acos(sin($f))",
    "atan($f) * PI",
    "radians($f)",
    "degrees($i)",
    "lerp($f, $i, $f)",
    "cross($v, $v)",
    "angle($v, $v)",
];
const VECS: &[&str] =
    &["rotate($v, $f)", "lerp($v, $v, $f)", "rotate(lerp($v, self.position, 0.5), radians($i))"];
const ACTS: &[&str] = &[
    "if (chance(0.05)) { spawn(Guest($i), yard, $b ? pairs : none, uniform(0, 2), uniform(0.1, 0.6)); }",
    "if (chance(0.05)) { spawn(Guest($i), self, self.group); }",
    "record(\"drawn\", uniform(0, 1), $i % 3, $s);",
    "record(\"seen\", count(2), self.group);",
];

fn generate(seed: u64) -> String {
    let mut writer = Writer::new(seed);
    writer.risk = 0.0;
    writer.may = Freedom { world: true, body: true, ..Freedom::default() };
    let variables: String = (0..6).map(|_| writer.declaration()).collect();
    let mut body = String::new();
    for index in 0..6 {
        let [float, vec, act] = [FLOATS, VECS, ACTS].map(|forms| writer.fill(forms, 2));
        body += &format!("floats[{index}] = {float}; vecs[{index}] = {vec}; {act}\n");
    }
    // The arrays are in the frame, so the hash compares every bit of them.
    format!(
        "{PRELUDE} {DATA} SMACHINE Guest; {{ PARAMS integer n; INITIAL s; STATES {{ s; DO {{{{ move_to(far); leave(); }}}} }} }}
         SMACHINE Person; {{ VARIABLES {{ float floats[6]; vec vecs[6]; {variables} }} INITIAL s; STATES {{ s; {{{{ {body} }}}} }} }}"
    )
}

#[test]
fn engines_and_threads_agree_on_angles_spawns_and_records() {
    let scene = "WALKABLE (0 0) (9 9) yard REGION (0 0) (9 9) near REGION (0 0) (2 2) far POSITION (4 4)
        GROUP some SIZE 4 IN yard RUNS Person GROUP pairs SIZE 4 IN yard PARTIES OF 2 FLOCKING";
    let mut whole_runs = 0;
    for seed in seeds(20) {
        let script = generate(seed);
        let program = program(scene, &script);
        let about = format!("{script}\nseed {seed}");
        let plainest = run(&program, 30, Backend::Interpreter, 1, false);
        assert!(run(&program, 30, Backend::Jit, 3, true) == plainest, "{about}");
        assert_same_untraced(&program, 30, 2, &plainest, &about);
        whole_runs += u32::from(plainest.fault.is_none());
    }
    assert!(whole_runs >= 15, "too wild: {whole_runs}");
}
