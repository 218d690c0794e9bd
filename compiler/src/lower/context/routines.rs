//! Finds the routine that serves a call of a behaviour. A behaviour has one for each list of argument types.

use crowdc_grammar::sobj::tree::{Command, Line};
use crowdc_grammar::{Diagnostic, Name, Span};

use super::object_types::Refusal;
use super::unit::Unit;
use crate::Type;
use crate::objects::RoutineId;

/// Who wants a behaviour.
#[derive(Copy, Clone, PartialEq)]
pub enum Purpose {
    Interact,
    Operate,
    Offers,
    /// A passage, or another behaviour.
    Own,
}

pub fn is_mark(line: &Line) -> bool {
    matches!(line.command, Command::Subroutine | Command::DoAlways)
}

impl<'a> Unit<'a> {
    pub fn parameter_types(&mut self, ty: usize, behavior: usize) -> Vec<Option<Type>> {
        let declared = &self.objects.types[ty];
        let script = declared.scopes[declared.behaviors[behavior].scope].script;
        let tree = declared.behaviors[behavior].tree;
        if let Some(known) = &declared.behaviors[behavior].parameters {
            return known.clone();
        }
        let mut resolve = |name: &Name| match self.symbols.types.get(script, &name.text) {
            Some(_) => self.symbols.resolve_type(script, name, &mut self.reporter),
            None => self.symbols.resolve_type(
                script,
                &Name { text: name.text.to_lowercase(), span: name.span },
                &mut self.reporter,
            ),
        };
        let types: Vec<_> =
            tree.parameters.iter().map(|(written, _)| written.as_ref().map(&mut resolve)).collect();
        self.objects.types[ty].behaviors[behavior].parameters = Some(types.clone());
        types
    }

    pub fn general_types(&mut self, ty: usize, behavior: usize) -> Vec<Type> {
        self.parameter_types(ty, behavior).into_iter().map(|ty| ty.unwrap_or(Type::Invalid)).collect()
    }

    /// The routine that assumes only the parameter types that are written. Gives `None` after reporting an error.
    pub fn general_routine(&mut self, ty: usize, behavior: usize) -> Option<RoutineId> {
        let types = self.general_types(ty, behavior);
        let span = self.objects.types[ty].behaviors[behavior].name.span;
        self.routine(ty, behavior, &types, span).ok()
    }

    /// The routines that an agent may take when it names no behaviour.
    pub fn usual_routines(&mut self, ty: usize) -> Vec<RoutineId> {
        let mut routines = Vec::new();
        for index in 0..self.objects.types[ty].behaviors.len() {
            let tree = self.objects.types[ty].behaviors[index].tree;
            if tree.parameters.is_empty() && !tree.body.iter().any(is_mark) {
                routines.extend(
                    self.general_routine(ty, index)
                        .filter(|routine| self.objects.routines[routine.0 as usize].moves_agent),
                );
            }
        }
        routines
    }

    /// The routine for a call. An error with a diagnostic is for the caller to report, and one without has been
    /// reported.
    pub fn routine_for(
        &mut self,
        ty: usize,
        behavior: usize,
        given: &[Type],
        purpose: Purpose,
        name: &Name,
        call: Span,
    ) -> Result<RoutineId, Refusal> {
        let declared = self.parameter_types(ty, behavior);
        let tree = self.objects.types[ty].behaviors[behavior].tree;
        self.reporter.refer(name.span, Some(tree.name.span));
        let refusal = |code, message: String, help: &str| {
            Err(Some(Box::new(
                Diagnostic::error(code, call, message)
                    .related(tree.name.span, "it is declared here")
                    .help(help),
            )))
        };
        let word = &name.text;
        if given.len() != declared.len() {
            let noun = if declared.len() == 1 { "argument" } else { "arguments" };
            let names: Vec<_> = tree.parameters.iter().map(|(_, name)| name.text.as_str()).collect();
            let message = format!("`{word}` takes {} {noun}, not {}", declared.len(), given.len());
            return refusal("argument-count", message, &format!("it is `{word}({})`", names.join(", ")));
        }
        for ((given, wanted), (_, parameter)) in given.iter().zip(declared).zip(&tree.parameters) {
            if let Some(wanted) = wanted.filter(|&wanted| !given.fits(wanted)) {
                let message = format!(
                    "the `{}` of `{word}` is {}, not {}",
                    parameter.text,
                    self.program.a_type(wanted),
                    self.program.a_type(*given)
                );
                return refusal("type-mismatch", message, "give it a value of that type");
            }
        }
        if matches!(purpose, Purpose::Interact | Purpose::Offers)
            && tree.body.iter().any(|line| matches!(line.command, Command::Subroutine))
        {
            return refusal(
                "misplaced",
                format!("`{word}` is a `Subroutine`, which agents cannot see"),
                "name a behaviour that does it",
            );
        }
        let general = self.general_types(ty, behavior);
        let mut routine = self.routine(ty, behavior, &general, call)?;
        if purpose == Purpose::Operate && self.objects.routines[routine.0 as usize].moves_agent {
            return refusal(
                "misplaced",
                format!("`{word}` moves an agent, so it cannot run by itself"),
                "let an agent `interact` with it",
            );
        }
        if given != general {
            routine = self.routine(ty, behavior, given, call).map_err(|found| {
                let types: Vec<_> = given.iter().map(|&ty| self.program.a_type(ty)).collect();
                let found = found?;
                let message = format!("`{word}` cannot take {}: {}", types.join(" and "), found.message);
                Some(Box::new(
                    Diagnostic::error(found.code, call, message)
                        .related(found.span, "it shows here")
                        .help("give it a value of the type that it needs"),
                ))
            })?;
        }
        Ok(routine)
    }
}
