//! Random programs with agent types, patterns, inherited machines, `direct`, points of interest and a budget.

use crowdc_runtime::{Backend, Budget, Happening, Settings};

use crate::code::{Freedom, Writer};
use crate::machines::{PRELUDE, action, body, globals_and_functions, machine, maybe};
use crate::{assert_same_untraced, program, run_with, seeds};

/// What sensors and inputs are worked out from. Some change by themselves, and some only when the agent acts.
const READINGS: &[&str] = &[
    "mood",
    "mood + 1",
    "given",
    "total",
    "$i",
    "count(Bold, 2)",
    "whim > 0.9 ? 1 : 0",
    "friend == none ? 0 : friend.mood",
    "self.parent IS Base ? self.parent.mood : 1",
    "happened($e) ? 2 : 0",
];

const DEEDS: &[&str] = &[
    "mood = (mood + 1) % 5;",
    "given = $i % 4;",
    "redraw(mood);",
    "friend = nearest(Base, 3);",
    "if (friend != none) { friend.mood += 1; }",
    "if (self.parent IS Base) { self.parent.given = mood; }",
    "if (chance(0.2)) { direct(friend, Person1(mood)); }",
    "if (chance(0.1)) { focus(self, 0.5); } else { unfocus(self); }",
    "print(self, mood, seen, directed(friend));",
];

/// A machine that extends `Person{number}`.
fn heir(writer: &mut Writer, number: usize) -> String {
    let sections =
        [["FREQUENCY 4;", "FREQUENCY 1 + self.id % 3;"], ["PRIORITY mood;", "PRIORITY input - time();"]]
            .map(|forms| maybe(writer, 0.5, &forms))
            .concat();
    let mut states = String::new();
    for state in ["s0", "s2", "extra"] {
        let uses = maybe(writer, 0.7, &["USES hand", "USES eye", "USES hand, eye"]);
        let (deed, work) = (writer.fill(DEEDS, 1), body(writer, "DO", 0.5));
        states += &writer.fill(&[&format!("{state} [0, $d] {uses};")], 0);
        states += &format!(" ENTRY {{{{ kept++; {deed} }}}} {work}\n");
    }
    let guards = ["input > 1", "seen != kept % 3 && TIMEOUT", "WANTED hand", "EVENT $e", "mood == 2"];
    let [there, back] = [(); 2].map(|()| writer.fill(&guards, 0));
    format!(
        "SMACHINE Heir{number} EXTENDS Person{number} FOR Base; {{ IN integer input; VARIABLES {{ PERSISTENT integer kept; }} {sections}
         STATES {{ {states} }} TRANSITION s0, s2 -> extra: {there}; TRANSITION extra -> s0: {back}; }}\n"
    )
}

fn situations(writer: &mut Writer) -> String {
    let mut text = String::new();
    for index in 0..writer.random.usize(..3) {
        let when = writer.fill(&["seen > 1", "mood == 1", "given == 0", "happened($e) && mood < 3", "$b"], 1);
        text += &format!(
            "SITUATION S{index}; {{ WHEN {when}; {}",
            maybe(writer, 0.5, &["SCORE mood;", "SCORE $f;"])
        );
        for _ in 0..2 {
            text += &writer.fill(&["REACT ", "QUEUE "], 0);
            text += &writer.fill(&["PersonAction0($d)", "PersonAction1($d)", "Deed0", "Deed1"], 0);
            text += &(maybe(writer, 0.5, &[" SCORE whim", " SCORE seen"]) + ";");
        }
        text += "}\n";
    }
    text
}

fn generate(seed: u64, people: usize) -> (String, String) {
    let mut writer = Writer::new(seed);
    let mut script = PRELUDE.to_string() + &globals_and_functions(&mut writer);
    script += "RESOURCES hand, eye; SMACHINE Guest; { INITIAL s; STATES { s; DO {{ spawn(Bold, far); leave(); }} } }\n";
    // Faults have tests of their own, and would end most of these runs early.
    writer.risk /= 10.0;
    writer.may = Freedom { world: true, body: true, ..Freedom::default() };
    for index in 0..2 {
        script += &action(&mut writer, format!("PersonAction{index}"));
        let [first, second] = [(); 2].map(|()| writer.fill(DEEDS, 1));
        let pause = writer.fill(&["wait($d);", "wait_until(seen == 1);", "move_to(near);", ""], 0);
        script += &format!("ACTION Deed{index}() FOR Base {{{{ {first} {pause} {second} }}}}\n");
    }
    for number in 0..2 {
        script += &(machine(&mut writer, "Person", number) + &heir(&mut writer, number));
    }
    let [seen, first, second] = [(); 3].map(|()| writer.fill(READINGS, 1));
    let [base, bold, calm] = [(); 3].map(|()| situations(&mut writer));
    let [weight, runs] = [["* 2", "* 0.5"], ["RUNS Heir0(1) AS own;", "RUNS Person0(3);"]]
        .map(|forms| maybe(&mut writer, 0.7, &forms));
    let detail = maybe(&mut writer, 0.4, &["focus(near, 1);", "focus(vec(40, 40), 3);"]);
    script += &format!(
        "ABSTRACT AGENT Base; {{ ATTRIBUTES {{ integer mood = random_int(0, 3); integer given; VOLATILE float whim = uniform(0, 1); agent friend; }}
           SENSORS {{ integer seen = {seen}; }} {base} }}
         AGENT Bold EXTENDS Base; {{ {bold} RUNS Heir1(mood) WITH input = {first}, Heir0(2) AS own WITH input = {second}; }}
         AGENT Calm EXTENDS Base {weight}; {{ {calm} {runs} }}
         PATTERN Band EXTENDS Calm; {{ DEFAULT Calm {{{{ friend = chief; }}}} EVERY 2 Bold {weight}; MEMBER 1 AS chief Band; MEMBER 3 Bold; }}
         SMACHINE Stage; {{ INITIAL s; STATES {{ s; DO {{{{ {detail} while (true) {{
           wait(uniform(0, 2)); broadcast(chance(0.5) ? ping : bell);
           for (agent a : agents_in(near)) {{ if (chance(0.3)) {{ direct(a, Person1(a.id)); }} }}
         }} }}}} }} }}"
    );
    let side = 4.0 + (people as f64).sqrt();
    let scene = format!(
        "WALKABLE (0 0) ({side} {side}) OBSTACLE (2 2) (3 3)
         yard REGION (0 0) ({side} {side}) near REGION (0 0) (2 2) far POSITION (4 4)
         GROUP some SIZE {people} IN yard PARTIES OF 7 OF Band WITH given = random_int(0, 2)
         GROUP others SIZE 4 IN yard RATE 2 POISSON PARTIES OF 2 OF Band
         GROUP lone SIZE 2 IN yard OF Calm GROUP pairs SIZE 4 IN yard PARTIES OF 2 FLOCKING STATUS busy
         SCENARIO Stage"
    );
    (scene, script)
}

#[test]
fn engines_threads_and_sleep_change_nothing_for_agent_types() {
    let (mut whole_runs, mut actions) = (0, 0);
    for seed in seeds(30) {
        let (people, steps) = if seed % 13 == 0 { (600, 12) } else { (7, 70) };
        let (scene, script) = generate(seed, people);
        let program = program(&scene, &script);
        let budget = Budget { agents: (seed % 3 == 0).then_some(people as u64 / 2), time: None };
        let run = |backend, threads, sleep| {
            run_with(
                &program,
                steps,
                &Settings { backend, threads, sleep, budget, tracing: true, ..Settings::default() },
            )
        };
        let plainest = run(Backend::Interpreter, 1, false);
        let backend = if seed % 2 == 0 { Backend::Jit } else { Backend::Interpreter };
        let other = run(backend, 3, true);
        let step = plainest.hashes.iter().zip(&other.hashes).position(|(a, b)| a != b);
        assert!(other == plainest, "{scene}\n{script}\nseed {seed}, {backend:?}: from step {step:?}");
        if budget == Budget::default() {
            assert_same_untraced(&program, steps, 2, &plainest, &format!("{scene}\n{script}\nseed {seed}"));
        }
        whole_runs += u32::from(plainest.fault.is_none());
        actions += plainest.trace.iter().filter(|line| matches!(line.2, Happening::Action { .. })).count();
    }
    assert!(whole_runs >= 18 && actions > 3000, "too tame or too wild: {whole_runs} {actions}");
}
