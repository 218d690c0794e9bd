//! Random trees of machines that compete for resources. Each ends unless it waits for ever.

use crowdc_runtime::Backend;
use fastrand::Rng;

use crate::{program, run, seeds};

const RESOURCES: u32 = 4;
const STATES: usize = 4;

struct Writer {
    random: Rng,
    text: String,
    machines: u32,
    /// Without, the machines do the same but ask for nothing.
    has_uses: bool,
}

impl Writer {
    fn pick(&mut self, forms: &[&'static str]) -> &'static str {
        forms[self.random.usize(..forms.len())]
    }

    fn duration(&mut self) -> &'static str {
        self.pick(&["0", "0.1", "0.3", "0.5", "uniform(0, 0.6)"])
    }

    /// Writes a machine that uses only what is `free`, and gives its name. Each state prints what it uses, as a
    /// positive number on entry and a negative one on exit.
    fn machine(&mut self, free: u32, depth: u32) -> String {
        self.machines += 1;
        let name = format!("M{}", self.machines);
        let sections = [
            self.pick(&["", "PRIORITY 1;", "PRIORITY 2;", "PRIORITY -time();", "PRIORITY uniform(0, 3);"]),
            self.pick(&["", "", "", "FREQUENCY 3;"]),
            self.pick(&["", "", "MODE TIMEGATE;"]),
        ];
        let (mut states, mut transitions) = (String::new(), String::new());
        for state in 0..=STATES {
            let uses = free & self.random.u32(..) & (self.random.u32(..) | self.random.u32(..));
            let names: Vec<_> =
                (0..RESOURCES).filter(|bit| uses >> bit & 1 == 1).map(|bit| format!("r{bit}")).collect();
            let asked =
                if uses != 0 && self.has_uses { format!("USES {}", names.join(", ")) } else { String::new() };
            // A child cannot have what its parent holds.
            let child =
                (depth > 0 && self.random.u32(..4) == 0).then(|| self.machine(free & !uses, depth - 1));
            let runs = child.as_ref().map_or(String::new(), |child| format!("RUNS {child}"));
            states += &format!(
                "s{state} [0, {}] {asked} {runs}; ENTRY {{{{ print({uses}); }}}} EXIT {{{{ print(-{uses}); }}}}\n",
                self.duration()
            );
            if state < STATES {
                transitions += &self.detour(state);
                let guard =
                    child.filter(|_| self.random.bool()).map_or("TIMEOUT".into(), |it| format!("ENDED {it}"));
                let starts = depth > 0 && self.random.u32(..6) == 0;
                let write = if starts {
                    format!("START {} AS helper", self.machine(free, 0))
                } else {
                    "SEND ping".into()
                };
                let delay = self.pick(&["", "", "DELAY 0.2"]);
                transitions +=
                    &format!("TRANSITION s{state} -> s{} {delay}: {guard} / {write};\n", state + 1);
            }
        }
        self.text += &format!(
            "SMACHINE {name}; {{ VARIABLES {{ integer detours; }} INITIAL s0; FINAL s{STATES}; {}\nSTATES {{\n{states}}}\n{transitions}}}\n",
            sections.join(" ")
        );
        name
    }

    /// A transition to any state, of which a machine takes only a few.
    fn detour(&mut self, state: usize) -> String {
        let origin = if self.random.u32(..5) == 0 { "ANY".into() } else { format!("s{state}") };
        let manner = self.pick(&["", "", "URGENT", "DELAY 0.3", "URGENT DELAY 0.1"]);
        let guard = self.pick(&["EVENT ping", "WANTED r0", "WANTED r1 || WANTED r2", "chance(0.1)", "false"]);
        let extremity = self.random.usize(..STATES);
        format!(
            "TRANSITION {origin} -> s{extremity} {manner}: detours < 3 && ({guard}); {{{{ detours++; }}}}\n"
        )
    }
}

/// Its root suspends some of its children now and then, and prints `over` when all have ended.
fn generate(seed: u64, has_uses: bool) -> String {
    let mut writer = Writer { random: Rng::with_seed(seed), text: String::new(), machines: 0, has_uses };
    let children = [(); 4].map(|()| writer.machine((1 << RESOURCES) - 1, 2));
    let (starts, paused) = (children.join(", START "), writer.pick(&["ALL", "M1"]));
    format!(
        "RESOURCES r0, r1, r2, r3;\n{}
         SMACHINE Main; {{ INITIAL a; FINAL e; STATES {{ a; b [uniform(0.5, 2)]; c [0.4]; e; ENTRY {{{{ print(\"over\"); }}}} }}
           TRANSITION a -> b: true / START {starts};
           TRANSITION b -> e: ENDED ALL;
           TRANSITION b -> c: TIMEOUT / SUSPEND {paused};
           TRANSITION c -> b: TIMEOUT / RESUME ALL; }}",
        writer.text
    )
}

#[test]
fn no_resource_is_shared_and_nobody_waits_for_ever() {
    let (mut steps, mut steps_without, mut side_by_side) = (0, 0, 0);
    for seed in seeds(60) {
        let script = generate(seed, true);
        let backend = if seed % 20 == 0 { Backend::Jit } else { Backend::Interpreter };
        let outcome = run(&program("", &script), 20_000, backend, 1, true);
        assert_eq!(outcome.fault, None, "{script}\nseed {seed}");
        let Some(changes) = outcome.printed.strip_suffix("over\n") else {
            panic!("{script}\nseed {seed}: deadlock")
        };
        let mut held = 0;
        for change in changes.lines().map(|line| line.parse::<i32>().unwrap()) {
            assert!(
                change <= 0 || held & change == 0,
                "{script}\nseed {seed}: {change:b} while {held:b} is held"
            );
            side_by_side += u32::from(change > 0 && held > 0);
            held += change;
        }
        assert_eq!(held, 0, "{script}\nseed {seed}");
        steps += outcome.hashes.len();
        steps_without +=
            run(&program("", &generate(seed, false)), 20_000, Backend::Interpreter, 1, true).hashes.len();
    }
    assert!(
        2 * steps > 3 * steps_without && side_by_side > 400,
        "too tame: {steps} {steps_without} {side_by_side}"
    );
}
