//! Declares the items of the `.hpts` files.

use crowdc_grammar::hpts::tree::{self, Item};
use crowdc_grammar::{Diagnostic, Name};
use rustc_hash::FxHashMap;

use crate::input::scripts::{Script, Scripts};
use crate::lower::context::agent_types::{AgentTypes, DeclaredType};
use crate::lower::context::callables::{Callables, DeclaredAction, DeclaredFunction};
use crate::lower::context::demand::Lazy;
use crate::lower::context::pools::Pools;
use crate::lower::context::reporter::Reporter;
use crate::lower::context::symbols::{Callable, DeclaredStruct, NamedType, Parameter, Symbols, ValueSymbol};
use crate::lower::context::top_values::{TopDeclaration, TopValue, TopValues};
use crate::notes::Word;
use crate::program::{Enum, Extern, MachineId};
use crate::{EnumId, Program, Type, limits};

pub struct HptsDeclarer<'d, 'a> {
    scripts: &'a Scripts,
    program: &'d mut Program,
    pools: &'d mut Pools,
    reporter: &'d mut Reporter,
    pub symbols: Symbols<'a>,
    pub top_values: TopValues<'a>,
    pub callables: Callables<'a>,
    /// One for each of `Program::machines`.
    pub machine_trees: Vec<&'a tree::Machine>,
    pub agents: AgentTypes<'a>,
}

impl<'d, 'a> HptsDeclarer<'d, 'a> {
    pub fn new(
        scripts: &'a Scripts,
        program: &'d mut Program,
        pools: &'d mut Pools,
        reporter: &'d mut Reporter,
    ) -> Self {
        HptsDeclarer {
            scripts,
            program,
            pools,
            reporter,
            symbols: Symbols::default(),
            top_values: TopValues::default(),
            callables: Callables::default(),
            machine_trees: Vec::new(),
            agents: AgentTypes::default(),
        }
    }

    pub fn declare_items(&mut self) {
        // A constant hides an enum's value of its name, wherever the two stand.
        for (script, item) in self.scripts.hpts_items() {
            if let Item::Enum(declaration) = item {
                self.declare_enum(script, declaration);
            }
        }
        for (script, item) in self.scripts.hpts_items() {
            self.declare_item(script, item);
        }
    }

    fn declare_item(&mut self, script: &'a Script, item: &'a Item) {
        let (what, name, taken) = match item {
            Item::Import(..) | Item::Enum(_) | Item::Test(_) => return,
            Item::Struct(tree) => {
                let symbol = NamedType::Struct(self.declare_struct(tree, script.key_of(&tree.name.text)));
                (
                    "a type",
                    &tree.name,
                    self.symbols.types.declare(script, &tree.name, symbol).map(|first| first.1),
                )
            }
            Item::Event(tree) => {
                let event = self.pools.event(&tree.name.text);
                self.reporter.mention(tree.name.span, Word::Event);
                let index = self.declare_struct(tree, format!("EVENT {}", tree.name.text.to_lowercase()));
                let first = *self.symbols.event_values.entry(event).or_insert(index);
                ("an event", &tree.name, (first != index).then(|| self.symbols.structs[first].tree.name.span))
            }
            Item::Resources(names) => {
                for name in names {
                    self.declare_resource(script, name);
                }
                return;
            }
            Item::AgentType(tree::AgentType { name, .. }) | Item::Pattern(tree::Pattern { name, .. }) => {
                let Some(index) = self.declare_agent_type(item) else { return };
                (
                    "an agent type or pattern",
                    name,
                    self.symbols.agent_types.declare(script, name, index).map(|first| first.1),
                )
            }
            Item::Const(variable) | Item::Global(variable) => {
                let declaration = match item {
                    Item::Const(_) => TopDeclaration::Const(variable),
                    _ => TopDeclaration::Global(variable),
                };
                let symbol = ValueSymbol::Top(self.top_values.declared.len());
                self.top_values.declared.push(TopValue { script, declaration, meaning: Lazy::Waiting });
                let taken = self.symbols.values.declare(script, &variable.name, symbol);
                ("a value named", &variable.name, taken.map(|first| first.1))
            }
            Item::Function(function) => {
                let symbol = Callable::Function(self.declare_function(script, function));
                let taken = self.symbols.callables.declare(script, &function.name, symbol);
                ("a function or action", &function.name, taken.map(|first| first.1))
            }
            Item::ExternEvents(names) => {
                for name in names {
                    self.reporter.mention_event(name.span, self.pools.event(&name.text));
                }
                return;
            }
            Item::ExternFunction(function) => {
                let symbol = Callable::Extern(self.declare_extern(function));
                let taken = self.symbols.callables.declare(script, &function.name, symbol);
                ("a function or action", &function.name, taken.map(|first| first.1))
            }
            Item::Action(action) => {
                let symbol = Callable::Action(self.declare_action(script, action));
                let taken = self.symbols.callables.declare(script, &action.name, symbol);
                ("a function or action", &action.name, taken.map(|first| first.1))
            }
            Item::Machine(machine) => {
                let id = self.declare_machine(machine);
                let taken = self.symbols.machines.declare(script, &machine.name, id);
                ("a machine", &machine.name, taken.map(|first| first.1))
            }
        };
        if let Some(first) = taken {
            self.reporter.report_duplicate(what, name, first);
        }
    }

    /// Declares a resource. Doing so twice is harmless, since two files may both need `hands`.
    fn declare_resource(&mut self, script: &Script, name: &'a Name) {
        let known = self.symbols.resource_names.iter().position(|known| known.text == name.text);
        if known.is_none() && self.symbols.resource_names.len() == limits::RESOURCES {
            let message = format!("there are more than {} resources", limits::RESOURCES);
            self.reporter.report_unknown(
                &name.text,
                Diagnostic::error("too-large", name.span, message),
                Vec::new,
            );
            return self.reporter.suppress_all();
        }
        self.symbols.resources.declare(script, name, known.unwrap_or(self.symbols.resource_names.len()));
        if known.is_none() {
            self.symbols.resource_names.push(name);
        }
    }

    fn declare_enum(&mut self, script: &'a Script, declaration: &'a tree::Enum) {
        let id = EnumId(self.program.enums.len() as u32);
        let variants = declaration.variants.iter().map(|variant| variant.text.clone()).collect();
        self.symbols.variants.push(declaration.variants.iter().map(|variant| variant.span).collect());
        self.program.enums.push(Enum { name: script.key_of(&declaration.name.text), variants });
        if let Some(&mut (_, first)) =
            self.symbols.types.declare(script, &declaration.name, NamedType::Simple(Type::Enum(id)))
        {
            self.reporter.report_duplicate("an enum", &declaration.name, first);
        }
        if declaration.variants.is_empty() && !self.scripts.damaged {
            let message = format!("`{}` has no values", declaration.name.text);
            self.reporter.report(
                Diagnostic::error("missing-part", declaration.name.span, message).help("list at least one"),
            );
        }
        let mut seen = FxHashMap::default();
        for (index, variant) in declaration.variants.iter().enumerate() {
            if let Some(first) = seen.insert(&variant.text, variant.span) {
                self.reporter.report_duplicate("a value named", variant, first);
            } else if let Some((ValueSymbol::Variants(others), _)) =
                self.symbols.values.declare(script, variant, ValueSymbol::Variants(vec![(id, index)]))
            {
                others.push((id, index));
            }
        }
    }

    fn declare_struct(&mut self, tree: &'a tree::Struct, key: String) -> usize {
        self.symbols.structs.push(DeclaredStruct { tree, key, ty: Lazy::Waiting });
        self.symbols.structs.len() - 1
    }

    fn declare_function(&mut self, script: &'a Script, tree: &'a tree::Function) -> usize {
        let parameters = Parameter::untyped(&tree.parameters);
        let id = self.program.reserve_function();
        self.callables.functions.push(DeclaredFunction {
            script,
            tree,
            parameters,
            result: Type::Invalid,
            id,
        });
        self.callables.functions.len() - 1
    }

    fn declare_extern(&mut self, tree: &'a tree::ExternFunction) -> usize {
        let Name { text: name, span } = tree.name.clone();
        self.program.externs.push(Extern { name, span, parameters: Vec::new(), result: Type::Invalid });
        self.callables.externs.push((tree, Parameter::untyped(&tree.parameters)));
        self.callables.externs.len() - 1
    }

    fn declare_action(&mut self, script: &'a Script, tree: &'a tree::Action) -> usize {
        let parameters = Parameter::untyped(&tree.parameters);
        self.callables.actions.push(DeclaredAction { script, tree, parameters, lowered: Lazy::Waiting });
        self.callables.actions.len() - 1
    }

    /// Adds the machine of the test with that index, which no script can name.
    pub fn declare_test(&mut self, index: usize) {
        if let Some(test) = self.scripts.tests().nth(index) {
            self.declare_machine(&test.scenario);
        }
    }

    fn declare_machine(&mut self, tree: &'a tree::Machine) -> MachineId {
        for word in &tree.skipped_words {
            self.reporter.suppress(word);
        }
        self.machine_trees.push(tree);
        let text = self.scripts.script_of(tree.name.span).key_of(&tree.name.text);
        self.program.reserve_machine(&Name { text, span: tree.name.span })
    }

    /// Declares an agent type or a pattern, and gives its index. Gives `None` after reporting too many.
    fn declare_agent_type(&mut self, item: &'a Item) -> Option<usize> {
        let (name, parents, skipped, ty, pattern) = match item {
            Item::AgentType(it) => (&it.name, &it.parents, &it.skipped_words, Some(it), None),
            Item::Pattern(it) => (&it.name, &it.parents, &it.skipped_words, None, Some(it)),
            _ => return None,
        };
        for word in skipped.iter() {
            self.reporter.suppress(word);
        }
        if self.agents.declared.len() == limits::AGENT_TYPES {
            let message = format!("there are more than {} agent types and patterns", limits::AGENT_TYPES);
            self.reporter.report_unknown(
                &name.text,
                Diagnostic::error("too-large", name.span, message),
                Vec::new,
            );
            self.reporter.suppress_all();
            return None;
        }

        self.agents.declared.push(DeclaredType {
            name,
            parents,
            ty,
            pattern,
            declarations: Vec::new(),
            lineage: Lazy::Waiting,
            archetype: None,
        });
        Some(self.agents.declared.len() - 1)
    }
}
