//! Checks the scripts' `TEST`s. Only the one that `Options::test` names becomes a scenario.

use rustc_hash::FxHashMap;

use super::code::Code;
use super::context::unit::Unit;
use crate::frame::Layout;

pub fn check_tests(unit: &mut Unit) {
    let scripts = unit.scripts;
    let mut seen = FxHashMap::default();
    for test in scripts.tests() {
        let name = &test.name;
        if let Some(first) = seen.insert((name.span.file, &name.text), name.span) {
            unit.reporter.report_duplicate("a test", name, first);
        }
        unit.program.tests.push((name.text.clone(), name.span));
        // A test that does not run must not change the run.
        let directs = unit.program.agents.directs;
        let code = Code::new(unit, scripts.script_of(name.span));
        code.do_body(&test.body, &mut Layout::default(), test.scenario.name.text.clone());
        unit.program.agents.directs &= directs || unit.options.test.is_some();
    }
}
