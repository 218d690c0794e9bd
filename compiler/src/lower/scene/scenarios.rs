//! The `SCENARIO` lines, and the machine that runs when a scene gives nothing to run.

use crowdc_grammar::expression::MachineCall;
use crowdc_grammar::vic::tree::Item;
use crowdc_grammar::{Diagnostic, Name, Span};

use crate::input::scripts::Script;
use crate::lower::code::Code;
use crate::lower::context::machines::DeclaredMachine;
use crate::lower::context::unit::Unit;
use crate::program::MachineId;
use crate::scene::Launch;

pub fn add_default_scenario(unit: &mut Unit) {
    let scripts = unit.scripts;
    if scripts.vic_items().any(|(_, item)| matches!(item, Item::Scenario(_))) {
        return;
    }
    let names = unit.machines.iter().map(|machine| &machine.tree.name);
    let mut names = names.filter(|name| scripts.script_of(name.span).is_shared());
    if let Some(running) = names.rfind(|name| Some(&name.text) == unit.options.default_scenario.as_ref()) {
        run_by_default(unit, running);
    } else if !scripts.vic_items().any(|(_, item)| matches!(item, Item::Group(_))) {
        run_default_machine(unit);
    }
}

pub fn add_scenario<'a>(unit: &mut Unit<'a>, script: &'a Script, call: &MachineCall) {
    let launch = lower_launch(unit, script, call, format!("SCENARIO.{}", call.machine.text));
    unit.program.scene.scenarios.extend(launch);
}

/// Adds the test that the options name. Its machine was declared last.
pub fn add_test(unit: &mut Unit) {
    if unit.options.test.is_some_and(|test| test < unit.program.tests.len()) {
        let machine = MachineId(unit.machines.len() as u32 - 1);
        unit.program.machines[machine.0 as usize].is_root = true;
        let arguments = unit.program.reserve_function();
        unit.program.scene.scenarios.push(Launch { machine, arguments });
    }
}

pub fn lower_launch<'a>(
    unit: &mut Unit<'a>,
    script: &'a Script,
    call: &MachineCall,
    name: String,
) -> Option<Launch> {
    let arguments = unit.program.reserve_function();
    let mut code = Code::new(unit, script);
    let (machine, words) = code.launch(call)?;
    code.store_parameters(0, words);
    code.finish(arguments, name);
    Some(Launch { machine, arguments })
}

fn run_by_default(unit: &mut Unit, name: &Name) {
    unit.program.scene.default_scenario = Some(name.text.clone());
    add_scenario(
        unit,
        unit.scripts.script_of(name.span),
        &MachineCall { machine: name.clone(), arguments: Vec::new(), span: name.span },
    );
}

/// Runs the machine named `Main`, or else the only one that nothing starts.
fn run_default_machine(unit: &mut Unit) {
    let can_run = |(id, machine): &(u32, &DeclaredMachine)| {
        unit.scripts.script_of(machine.tree.name.span).is_shared() && unit.owner_of(MachineId(*id)).is_none()
    };
    let own = || (0..).zip(&unit.machines).filter(can_run).map(|(_, machine)| machine);
    let mut candidates: Vec<_> = own().filter(|machine| machine.tree.name.text == "Main").take(1).collect();
    if candidates.is_empty() && !unit.options.is_hosted {
        candidates = own().filter(|machine| !machine.is_started).collect();
    }
    let (span, message) = match candidates[..] {
        [only] if only.parameters.is_empty() => return run_by_default(unit, &only.tree.name),
        [only] => (only.tree.name.span, format!("nothing gives `{}` its parameters", only.tree.name.text)),
        [] => (Span::default(), "there is nothing to run".into()),
        [first, second, ..] => {
            let names = format!("`{}` or `{}`", first.tree.name.text, second.tree.name.text);
            (second.tree.name.span, format!("there is more than one machine that could run, such as {names}"))
        }
    };
    if unit.options.must_run && !unit.scripts.damaged && unit.reporter.diagnostics.is_empty() {
        let help = "run a `.vic` file with a GROUP or a SCENARIO, or have a machine `Main` with no PARAMS";
        unit.reporter.report(Diagnostic::error("nothing-to-run", span, message).help(help));
    }
}
