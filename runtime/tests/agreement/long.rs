//! Functions that are too long for Cranelift to be given whole, and that native code therefore splits.

use crowdc_compiler::Program;
use crowdc_compiler::ir::size_of;
use crowdc_runtime::Backend;

use crate::code::{PAUSING_STATEMENT, PAUSING_TEST, Writer};
use crate::machines::{PRELUDE, body, globals_and_functions};
use crate::{assert_same_untraced, program, run, seeds};

/// Twice the size from which a function is split.
const LONG: usize = 5000;

fn is_long(program: &Program, name: &str) -> bool {
    program.functions.iter().any(|function| function.name == name && size_of(&function.body) > LONG)
}

/// One loop of many statements. Some wait, and some go to the loop's next turn, leave it or end the body.
fn long_do(writer: &mut Writer) -> String {
    writer.may.pauses = true;
    let declarations: String = (0..6).map(|_| writer.declaration()).collect();
    let stretch = |index| {
        let exit = match index {
            20 => "if (lap == 0) continue;",
            30 => "if (lap == 2) break;",
            _ => "",
        };
        format!("{{ {} }} {exit} wait(0);\n", writer.statements(4, 2))
    };
    let stretches: String = (0..40).map(stretch).collect();
    let text = format!(
        "SMACHINE Long; {{ INITIAL s; STATES {{ s; DO {{{{ {declarations}
           for (integer lap = 0; lap < 9; lap++) {{ print(\"lap\", lap); {stretches} }}
           print(\"over\"); if (self.id == 1) return; leave();
         }}}} }} }}"
    );
    text.replace(PAUSING_TEST, "Pause()").replace(PAUSING_STATEMENT, "wait(0);")
}

fn long_machine(writer: &mut Writer) -> String {
    const STATES: usize = 120;
    let variables: String = (0..4).map(|_| writer.declaration()).collect();
    let mut text = format!("SMACHINE Long; {{ VARIABLES {{ {variables} }} INITIAL s0; STATES {{\n");
    for state in 0..STATES {
        let bodies = ["", "ENTRY", "EXIT"].map(|heading| body(writer, heading, 0.5)).concat();
        text += &format!("s{state} [0, 0.2]; {bodies}\n");
    }
    text += "}\n";
    for (state, guard) in (0..STATES).flat_map(|state| [(state, "$b"), (state, "TIMEOUT")]) {
        let extremity = writer.random.usize(..STATES);
        text += &format!("TRANSITION s{state} -> s{extremity}: {};\n", writer.fill(&[guard], 2));
    }
    text + "}"
}

#[test]
fn long_functions_change_nothing() {
    let (mut whole_dos, mut whole_machines) = (0, 0);
    for seed in seeds(4) {
        let mut writer = Writer::new(seed);
        writer.risk /= 20.0;
        let is_do = seed % 2 == 0;
        let script = PRELUDE.to_string() + &globals_and_functions(&mut writer);
        let script = script + &if is_do { long_do(&mut writer) } else { long_machine(&mut writer) };
        let program = program("GROUP two SIZE 2 RUNS Long", &script);
        assert!(is_long(&program, if is_do { "Long.s.DO" } else { "Long.step" }), "seed {seed}");
        let steps = if is_do { 1500 } else { 200 };
        let interpreted = run(&program, steps, Backend::Interpreter, 1, false);
        assert_same_untraced(&program, steps, 1, &interpreted, &format!("{script}\nseed {seed}"));
        whole_dos +=
            u32::from(interpreted.printed.contains("over") && !interpreted.printed.contains("lap 3"));
        whole_machines += u32::from(!is_do && interpreted.fault.is_none());
    }
    assert!(whole_dos > 0 && whole_machines > 0, "too wild: {whole_dos} {whole_machines}");
}
