//! Checks syntax trees and lowers them to a [`Program`], in one walk that goes on past errors.

mod actions;
mod agent;
mod code;
mod diagram;
mod functions;
mod machine;
mod object;
mod scene;
mod symbols;
mod top_values;

pub use code::built_in_fields;
use crowdc_grammar::diagnostic::nearest;
use crowdc_grammar::sobj::tree as sobj;
use crowdc_grammar::token::Kind;
use crowdc_grammar::{Diagnostic, Name, Span, hpts};
pub(crate) use machine::Text;
use rustc_hash::{FxHashMap, FxHashSet};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::frame::{Layout, LayoutId};
use crate::ir::{Expr, Function, FunctionId, Site};
use crate::notes::{Notes, Word};
use crate::scripts::{Script, Scripts};
use crate::{FileId, Options, Program, Reference, Source, limits, lints};

pub(crate) struct Lowered {
    pub program: Program,
    pub diagnostics: Vec<Diagnostic>,
    pub references: Vec<Reference>,
    pub notes: Notes,
    pub refusals: Vec<String>,
}

pub(crate) fn lower(scripts: &Scripts, sources: &[Source], options: &Options) -> Lowered {
    // Events need no declaration, so their number is known only afterwards; frames depend on it.
    let words_for = |program: &Program| program.events.len() as u32 / 64 + 1;
    let first = Unit::new(scripts, sources, options, 1).lower();
    match words_for(&first.program) {
        1 => first.linted(),
        words => {
            drop(first);
            Unit::new(scripts, sources, options, words).lower().linted()
        }
    }
}

/// Past this many, more diagnostics help nobody, and finding near names for them takes long.
const MOST_DIAGNOSTICS: usize = 1000;

/// All the scripts of a program, and what has been made of them so far.
struct Unit<'a> {
    scripts: &'a Scripts,
    sources: &'a [Source],
    files: FxHashMap<FileId, &'a Script>,
    options: &'a Options,
    program: Program,
    diagnostics: Vec<Diagnostic>,
    references: Vec<Reference>,
    notes: Notes,
    refusals: Vec<String>,
    symbols: symbols::Symbols<'a>,
    top_values: Vec<top_values::TopValue<'a>>,
    /// The words of the constant arrays, by their offsets among the globals. The others are zero.
    constant_words: FxHashMap<u32, Expr>,
    functions: Vec<functions::Declared<'a>>,
    /// The parameters of each of the program's.
    externs: Vec<Vec<symbols::Parameter<'a>>>,
    actions: Vec<actions::Declared<'a>>,
    machines: Vec<machine::Declared<'a>>,
    agents: agent::Types<'a>,
    resources: Vec<&'a Name>,
    object_types: Vec<object::Declared<'a>>,
    templates: Vec<(&'a Script, &'a sobj::Object)>,
    /// One for each of the program's.
    routines: Vec<object::Lowered>,
    /// That of `interact(o)` for any object. It lists routines of every type, so all such calls share it.
    usual_request: Option<u32>,
    /// The parameters of templates that code has named, for blaming their arguments.
    named_parameters: Vec<(Span, Span)>,
    /// In the order of the scene's groups.
    group_names: Vec<String>,
    strings: FxHashMap<String, usize>,
    /// By their names in lower case.
    events: FxHashMap<String, usize>,
    /// Each event that code or an `ACTIVATE` names, and where.
    named_events: Vec<(usize, Span)>,
    /// Whether all the code that can name a new event has been lowered.
    events_are_known: bool,
    /// By their names in lower case.
    statuses: FxHashMap<String, usize>,
    /// The size of a set of events.
    event_words: u32,
    /// Words, in lower case, that broken text may have declared.
    excused: FxHashSet<String>,
    /// The declarations that are being lowered because the one before needs them.
    demanded: Vec<&'a Name>,
    dt_is_settled: bool,
}

/// A declaration that is lowered when it is first needed.
#[derive(Clone)]
enum Lazy<T> {
    Waiting,
    Underway,
    Done(T),
}

impl<'a> Unit<'a> {
    fn new(scripts: &'a Scripts, sources: &'a [Source], options: &'a Options, event_words: u32) -> Unit<'a> {
        let mut unit = Unit {
            scripts,
            sources,
            files: scripts.list.iter().map(|script| (script.file, script)).collect(),
            options,
            program: Program::default(),
            diagnostics: Vec::new(),
            references: Vec::new(),
            notes: Notes::default(),
            refusals: Vec::new(),
            symbols: symbols::Symbols::default(),
            top_values: Vec::new(),
            constant_words: FxHashMap::default(),
            functions: Vec::new(),
            externs: Vec::new(),
            actions: Vec::new(),
            machines: Vec::new(),
            agents: agent::Types::default(),
            resources: Vec::new(),
            object_types: Vec::new(),
            templates: Vec::new(),
            routines: Vec::new(),
            usual_request: None,
            named_parameters: Vec::new(),
            group_names: Vec::new(),
            strings: FxHashMap::default(),
            events: FxHashMap::default(),
            named_events: Vec::new(),
            events_are_known: false,
            statuses: FxHashMap::default(),
            event_words,
            excused: FxHashSet::default(),
            demanded: Vec::new(),
            dt_is_settled: false,
        };
        unit.string("");
        unit.reserve_function();
        unit.reserve_function();
        unit.add_layout(Layout { name: "GLOBAL".into(), ..Layout::default() });
        unit
    }

    fn lower(mut self) -> Self {
        self.declare_all();
        self.lower_settings();
        self.lay_out_attributes();
        self.lay_out_objects();
        self.lower_top_values();
        self.lower_behaviors();
        self.lower_functions();
        self.lower_actions();
        self.lower_machines();
        self.lower_agent_types();
        self.lower_scene();
        self.finish_breeds();
        self.size_scratch();
        self
    }

    fn linted(mut self) -> Lowered {
        self.references.sort_unstable();
        self.references.dedup();
        let (warnings, brief) = lints::lint(&lints::Subject {
            scripts: self.scripts,
            sources: self.sources,
            files: &self.files,
            options: self.options,
            program: &self.program,
            references: &self.references,
            named_events: &self.named_events,
            machines: self.machines.iter().map(machine::Declared::text).collect(),
            diagnostics: &self.diagnostics,
            is_patchy: self.scripts.damaged || !self.excused.is_empty() || self.is_excused(""),
        });
        self.diagnostics.extend(warnings);
        self.program.brief = brief;
        self.program.diagram = self.diagram();
        Lowered {
            program: self.program,
            diagnostics: self.diagnostics,
            references: self.references,
            notes: self.notes,
            refusals: self.refusals,
        }
    }

    /// A number for some text, whatever its white space, by which edits tell whether it has changed.
    fn mark(&self, spans: impl IntoIterator<Item = Span>) -> u64 {
        let texts = spans
            .into_iter()
            .map(|span| &self.sources[span.file.0 as usize].text[span.start as usize..span.end as usize]);
        let words = texts.flat_map(|text| {
            let code = hpts::tokens(text).into_iter().filter(|token| token.kind != Kind::Comment);
            code.map(|token| token.spelling(text))
        });
        words.fold(0, |mark, word| xxh3_64_with_seed(word.as_bytes(), mark))
    }

    /// The script in which some text stands.
    fn script_of(&self, text: Span) -> &'a Script {
        self.files[&text.file]
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if self.diagnostics.len() < MOST_DIAGNOSTICS {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Records what a name means, if it was declared anywhere.
    fn refer(&mut self, used: Span, declared: Option<Span>) {
        self.references.extend(declared.map(|declared| Reference { used, declared }));
    }

    /// Records a word that needs no declaration.
    fn mention(&mut self, used: Span, word: Word) {
        self.notes.words.push((used, word));
    }

    fn excuse(&mut self, word: &str) {
        self.excused.insert(word.to_lowercase());
    }

    /// Whether to keep quiet about a name that is not declared.
    fn is_excused(&self, word: &str) -> bool {
        let full = self.diagnostics.len() >= MOST_DIAGNOSTICS;
        let lacks_an_import = self.scripts.incomplete || self.excused.contains("import");
        full || lacks_an_import || self.excused.contains(&word.to_lowercase())
    }

    /// Reports a name that is not declared, with the nearest of `known` in place of any other help.
    fn report_unknown(
        &mut self,
        word: &str,
        diagnostic: Diagnostic,
        known: impl FnOnce(&Self) -> Vec<String>,
    ) {
        if !self.is_excused(word) {
            let known = known(self);
            match nearest(word, known.iter().map(String::as_str).filter(|near| *near != word)) {
                Some(near) => self.report(diagnostic.help(format!("did you mean `{near}`?"))),
                None => self.report(diagnostic),
            }
        }
    }

    fn report_duplicate(&mut self, what: &str, name: &Name, first: Span) {
        let error = Diagnostic::error(
            "duplicate-name",
            name.span,
            format!("there is already {what} `{}`", name.text),
        );
        self.report(error.related(first, "the first one is here").help("rename one of them, or take it out"));
    }

    /// Runs `lower` for a declaration that is needed now, unless too many already wait on each other.
    fn on_demand<T>(&mut self, name: &'a Name, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.demanded.len() > limits::NESTING as usize {
            self.report_nesting(self.demanded[0]);
            return None;
        }
        self.demanded.push(name);
        let lowered = lower(self);
        self.demanded.pop();
        Some(lowered)
    }

    fn report_nesting(&mut self, name: &Name) {
        let message =
            format!("`{}` is built on declarations nested more than {} deep", name.text, limits::NESTING);
        self.report(Diagnostic::error("too-deep", name.span, message).help("use fewer levels"));
    }

    /// The chain by which a declaration that is underway came to need itself: `A → B → A`.
    fn cycle_through(&self, name: &Name) -> String {
        let chain = self.demanded.iter().skip_while(|link| link.span != name.span).chain([&name]);
        chain.map(|link| link.text.as_str()).collect::<Vec<_>>().join(" → ")
    }

    fn check_frame_size(&mut self, name: &Name, words: u32, help: &str) {
        if words > limits::FRAME_WORDS {
            let message = format!("`{}` needs room for more than {} values", name.text, limits::FRAME_WORDS);
            self.report(Diagnostic::error("too-large", name.span, message).help(help));
        }
    }

    fn site(&mut self, span: Span) -> Site {
        if self.program.sites.last() != Some(&span) {
            self.program.sites.push(span);
        }
        Site(self.program.sites.len() as u32 - 1)
    }

    fn string(&mut self, text: &str) -> usize {
        *self.strings.entry(text.into()).or_insert_with(|| {
            self.program.strings.push(text.into());
            self.program.strings.len() - 1
        })
    }

    fn event(&mut self, name: &str) -> usize {
        *self.events.entry(name.to_lowercase()).or_insert_with(|| {
            self.program.events.push(name.into());
            self.program.events.len()
        })
    }

    fn named_event(&mut self, name: &str, span: Span) -> usize {
        let event = self.event(name);
        self.named_events.push((event, span));
        self.mention(span, Word::Event);
        event
    }

    fn reserve_function(&mut self) -> FunctionId {
        self.program.functions.push(Function::default());
        FunctionId(self.program.functions.len() as u32 - 1)
    }

    fn add_layout(&mut self, layout: Layout) -> LayoutId {
        self.program.layouts.push(layout);
        LayoutId(self.program.layouts.len() as u32 - 1)
    }

    /// `an integer`, `a Mood`: a type as it stands in a sentence.
    fn a_type(&self, ty: crate::Type) -> String {
        match self.program.type_name(ty) {
            "none" => "`none`".into(),
            "void" => "no value".into(),
            name if name.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']) => format!("an {name}"),
            name => format!("a {name}"),
        }
    }
}
