//! Makes a scenario of a `TEST`.

use super::builder::ModuleBuilder;
use super::tree::*;
use crate::Name;
use crate::expression::ExprKind;

impl ModuleBuilder<'_> {
    /// `at` is the string that names the test.
    pub fn test(&mut self, at: usize, body: Body) {
        let span = self.base.input.span(at);
        let named = |text: &str| Name { text: text.into(), span };
        let name = match self.base.string(at) {
            ExprKind::String(text) => named(&text),
            _ => named(""),
        };
        let state = |name, work| State {
            name,
            work,
            stay: None,
            random: false,
            uses: vec![],
            runs: vec![],
            act: None,
            entry: None,
            exit: None,
        };
        let ending = Transition {
            name: None,
            origin: Origin::States(vec![named("testing")]),
            extremity: named("passed"),
            urgent: false,
            delay: None,
            weight: None,
            guard: self.base.expression(at - 1, ExprKind::Done, at),
            writes: Vec::new(),
            timegate: false,
            body: None,
            span,
        };
        let scenario = Box::new(Machine {
            name: named(&format!("TEST {}", self.base.input.spelling(at))),
            initial: Some(named("testing")),
            finals: vec![named("passed")],
            states: vec![state(named("testing"), Some(body.clone())), state(named("passed"), None)],
            transitions: vec![ending],
            span,
            ..Machine::default()
        });
        self.add(Item::Test(Test { name, body, scenario }));
    }
}
