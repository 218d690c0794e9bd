//! Looks names up in the symbol table. Each function records the reference, or reports the name as unknown.

use crowdc_grammar::{Diagnostic, Name, Span};

use super::demand::Lazy;
use super::reporter::Reporter;
use super::symbols::{NamedType, Symbols, in_tiers};
use crate::input::scripts::{Script, Scripts};
use crate::notes::Word;
use crate::program::{MachineId, types};
use crate::scene::Tag;
use crate::{EnumId, Program, Type};

impl Symbols<'_> {
    /// A type whose name is not known is `Invalid`, after an error.
    pub fn resolve_type_name(&self, script: &Script, name: &Name, reporter: &mut Reporter) -> NamedType {
        if let Some(&named) = self.types.get(script, &name.text) {
            reporter.refer(name.span, self.types.span(script, &name.text));
            return named;
        }
        if let Some(&(_, ty)) = types::NAMED.iter().find(|(word, _)| *word == name.text) {
            return NamedType::Simple(ty);
        }
        let error = Diagnostic::error("unknown-type", name.span, format!("there is no type `{}`", name.text))
            .help("the types are integer, float, boolean, string, vec, agent, place, object, group, event, tag, emotion, status, enums and structs");
        reporter.report_unknown(&name.text, error, || {
            types::NAMED.iter().map(|(word, _)| word.to_string()).chain(self.types.words(script)).collect()
        });
        NamedType::Simple(Type::Invalid)
    }

    /// For use once all structs are laid out.
    pub fn resolve_type(&self, script: &Script, name: &Name, reporter: &mut Reporter) -> Type {
        match self.resolve_type_name(script, name, reporter) {
            NamedType::Simple(ty) => ty,
            NamedType::Struct(index) if let Lazy::Done(ty) = self.structs[index].ty => ty,
            NamedType::Struct(_) => Type::Invalid,
        }
    }

    pub fn enum_named(&self, script: &Script, word: &str) -> Option<EnumId> {
        if let NamedType::Simple(Type::Enum(id)) = self.types.get(script, word)? { Some(*id) } else { None }
    }

    pub fn resolve_machine(
        &self,
        name: &Name,
        scripts: &Scripts,
        reporter: &mut Reporter,
    ) -> Option<MachineId> {
        let script = scripts.script_of(name.span);
        let found = self.machines.get(script, &name.text).copied();
        reporter.refer(name.span, self.machines.span(script, &name.text));
        if found.is_none() {
            let error = Diagnostic::error(
                "unknown-machine",
                name.span,
                format!("there is no machine `{}`", name.text),
            )
            .help(match self.agent_types.get(script, &name.text) {
                Some(_) => format!("that is an agent type or a pattern: write `OF {}` in a GROUP", name.text),
                None => "declare it with SMACHINE, or IMPORT the file that does".into(),
            });
            reporter.report_unknown(&name.text, error, || self.machines.words(script).collect());
        }
        found
    }

    /// Resolves an agent type or a pattern. Gives `None` after reporting an error.
    pub fn resolve_agent_type(
        &self,
        name: &Name,
        scripts: &Scripts,
        reporter: &mut Reporter,
    ) -> Option<usize> {
        let script = scripts.script_of(name.span);
        reporter.refer(name.span, self.agent_types.span(script, &name.text));
        let found = self.agent_types.get(script, &name.text).copied();
        if found.is_none() {
            let help = match self.machines.get(script, &name.text) {
                Some(_) => format!("that is a machine: write `RUNS {}`", name.text),
                None => "declare it with AGENT or PATTERN, or IMPORT the file that does".into(),
            };
            let error = Diagnostic::error(
                "unknown-type",
                name.span,
                format!("there is no agent type `{}`", name.text),
            );
            reporter
                .report_unknown(&name.text, error.help(help), || self.agent_types.words(script).collect());
        }
        found
    }

    /// The set that holds one resource. It is empty after reporting an unknown name.
    pub fn resolve_resource(&self, name: &Name, scripts: &Scripts, reporter: &mut Reporter) -> u64 {
        let script = scripts.script_of(name.span);
        reporter.refer(name.span, self.resources.span(script, &name.text));
        let found = self.resources.get(script, &name.text).copied();
        if found.is_none() {
            let error = Diagnostic::error(
                "unknown-resource",
                name.span,
                format!("there is no resource `{}`", name.text),
            );
            let error = error.help(format!("declare it: `RESOURCES {};`", name.text));
            reporter.report_unknown(&name.text, error, || self.resources.words(script).collect());
        }
        found.map_or(0, |index| 1 << index)
    }

    /// Resolves a type of smart object. Gives `None` after reporting an error.
    pub fn resolve_object_type(
        &self,
        script: &Script,
        name: &Name,
        scripts: &Scripts,
        reporter: &mut Reporter,
    ) -> Option<usize> {
        let found = in_tiers(&self.object_types, script, &name.text);
        reporter.refer(name.span, found.map(|(_, span)| span));
        if found.is_none() {
            let error = Diagnostic::error(
                "unknown-type",
                name.span,
                format!("there is no object type `{}`", name.text),
            );
            let file = format!("{}.sobj", name.text.to_lowercase());
            let error = error.help(match scripts.library.contains(&file) {
                true => format!("for the library's, add `IMPORT \"std/{file}\"`"),
                false => "declare it with OBJECT in a `.sobj` file, and IMPORT that".into(),
            });
            reporter.report_unknown(&name.text, error, || {
                self.object_types.iter().flat_map(|names| names.words()).collect()
            });
        }
        found.map(|(index, _)| index)
    }

    /// Resolves an object of the scene. Gives `None` after reporting an error.
    pub fn resolve_object(&self, name: &Name, reporter: &mut Reporter) -> Option<u32> {
        reporter.refer(name.span, self.objects.span(&name.text));
        let found = self.objects.get(&name.text);
        if found.is_none() {
            let error =
                Diagnostic::error("unknown-object", name.span, format!("there is no object `{}`", name.text))
                    .help(format!("place it, as in `SOBJ {} OF type POSITION (0 0)`", name.text));
            reporter.report_unknown(&name.text, error, || self.objects.words().collect());
        }
        found.map(|index| index as u32)
    }

    /// Resolves a place. Gives `None` after reporting an error.
    pub fn resolve_place(&self, name: &Name, reporter: &mut Reporter) -> Option<u32> {
        reporter.refer(name.span, self.places.span(&name.text));
        let Some(index) = self.places.get(&name.text) else {
            let error =
                Diagnostic::error("unknown-place", name.span, format!("there is no place `{}`", name.text))
                    .help(match self.tags.get(&name.text) {
                        Some(_) => format!(
                            "it is a tag; `GOES TO ANY {}` goes to the quickest place that has it",
                            name.text
                        ),
                        None => format!("declare it, as in `{} REGION (0 0) (4 2)`", name.text),
                    });
            reporter.report_unknown(&name.text, error, || self.places.words().collect());
            return None;
        };
        Some(index as u32)
    }

    /// Resolves a tag. Gives `None` after reporting an error with that help.
    pub fn resolve_tag(&self, name: &Name, help: &str, reporter: &mut Reporter) -> Option<u32> {
        let found = self.tags.get(&name.text);
        reporter.refer(name.span, self.tags.span(&name.text));
        if found.is_none() {
            let error =
                Diagnostic::error("unknown-tag", name.span, format!("there is no tag `{}`", name.text));
            reporter.report_unknown(&name.text, error.help(help), || self.tags.words().collect());
        }
        found.map(|index| index as u32)
    }

    /// Resolves a group. Gives `None` after reporting an error.
    pub fn resolve_group(&self, name: &Name, reporter: &mut Reporter) -> Option<u32> {
        let found = self.groups.get(&name.text);
        reporter.refer(name.span, self.groups.span(&name.text));
        if found.is_none() {
            let error =
                Diagnostic::error("unknown-group", name.span, format!("there is no group `{}`", name.text))
                    .help("declare it with GROUP; a CROWD's are GROUP_0, GROUP_1 and so on");
            reporter.report_unknown(&name.text, error, || self.groups.words().collect());
        }
        found.map(|index| index as u32)
    }

    /// Gives the index of a tag, which is declared by its first use. Places, objects and stairs may share one.
    pub fn declare_tag(&mut self, name: &Name, program: &mut Program, reporter: &mut Reporter) -> usize {
        reporter.mention(name.span, Word::Tag);
        self.add_tag(name, program)
    }

    /// Like `declare_tag`, for a tag that is not written anywhere.
    pub fn add_tag(&mut self, name: &Name, program: &mut Program) -> usize {
        let tags = &mut program.scene.tags;
        self.tags.get(&name.text).unwrap_or_else(|| {
            self.tags.declare(name, tags.len());
            tags.push(Tag {
                name: name.text.clone(),
                places: Vec::new(),
                objects: Vec::new(),
                stairs: Vec::new(),
                named_in_code: false,
            });
            tags.len() - 1
        })
    }
}

/// Resolves an emotion. Gives `None` after reporting an error.
pub fn resolve_emotion(word: &str, span: Span, program: &Program, reporter: &mut Reporter) -> Option<u32> {
    let found = program.emotion(word).inspect(|_| reporter.mention(span, Word::Emotion));
    if found.is_none() {
        let error = Diagnostic::error("unknown-emotion", span, format!("there is no emotion `{word}`"))
            .help(format!("they are {}", program.crowd.emotions.join(", ")));
        reporter.report_unknown(word, error, || program.crowd.emotions.clone());
    }
    found
}
