//! The kinds of agent that a scene can have. Agents of one kind have the same types, and so the same attributes.

use crowdc_grammar::hpts::tree::Item;
use rustc_hash::FxHashMap;

use crate::analysis::Analysis;
use crate::frame::Content;
use crate::ir::{Block, Expr, Host, Site, Stmt};
use crate::program::MachineId;
use crate::scene::Group;
use crate::{Program, Span, agents};

/// A set of kinds, one bit each. The kinds past the last bit are not checked.
pub type Kinds = u128;

pub struct Kind {
    /// The root machine of one such agent, if it has any.
    root: Option<MachineId>,
    /// Where such an agent comes from.
    pub span: Span,
    /// What to say there when it lacks an attribute.
    pub note: &'static str,
}

pub struct Population<'p> {
    program: &'p Program,
    kinds: Vec<Kind>,
    /// The members of each group, by the span of its name.
    pub members: FxHashMap<Span, Kinds>,
    /// For each machine, the agents that may run it.
    pub runners: Vec<Kinds>,
}

impl<'p> Population<'p> {
    pub fn new(analysis: &'p Analysis) -> Population<'p> {
        let program = &analysis.program;
        let runners = vec![0; program.machines.len()];
        let mut population =
            Population { program, kinds: Vec::new(), members: FxHashMap::default(), runners };
        for group in &program.scene.groups {
            for root in roots_of(group, program) {
                let kind =
                    population.add(Kind { root, span: group.span, note: "members of this group have none" });
                *population.members.entry(group.span).or_default() |= kind;
            }
        }
        let mut spawns = Vec::new();
        for function in &program.functions {
            find_spawns(&function.body, &mut spawns);
        }
        for (root, site) in spawns {
            let span = program.sites[site.0 as usize];
            population.add(Kind { root: Some(root), span, note: "the agent that this spawns has none" });
        }
        if let Some(span) = first_extern(analysis) {
            population.add(Kind {
                root: None,
                span,
                note: "this needs a host, and a host's players have none",
            });
        }
        population
    }

    /// Gives the set of just that kind.
    fn add(&mut self, kind: Kind) -> Kinds {
        let root = kind.root;
        let known = self.kinds.iter().position(|known| self.types_of(known.root) == self.types_of(root));
        let index = match known {
            Some(index) => index,
            None if self.kinds.len() == Kinds::BITS as usize => return 0,
            None => {
                self.kinds.push(kind);
                self.kinds.len() - 1
            }
        };
        let mut unvisited = Vec::from_iter(root);
        while let Some(machine) = unvisited.pop() {
            let runners = &mut self.runners[machine.0 as usize];
            if *runners & 1 << index == 0 {
                *runners |= 1 << index;
                unvisited.extend(self.program.machine(machine).children.iter().map(|child| child.machine));
            }
        }
        1 << index
    }

    /// For each agent type, whether an agent with that root has it. It is empty for an agent of no type.
    fn types_of(&self, root: Option<MachineId>) -> &'p [bool] {
        let archetype = root.and_then(|root| self.program.machine(root).archetype.as_ref());
        archetype.map_or(&[], |archetype| &archetype.is_of)
    }

    /// The kinds that have the agent type whose name is declared at that span.
    pub fn of_type(&self, declared: Span) -> Kinds {
        let Some(ty) = self.program.agents.type_names.iter().position(|name| *name == declared) else {
            return 0;
        };
        let having =
            self.kinds.iter().enumerate().filter(|(_, kind)| self.types_of(kind.root).get(ty) == Some(&true));
        having.fold(0, |kinds, (index, _)| kinds | 1 << index)
    }

    /// The first of those kinds that has no attribute of that name.
    pub fn first_without(&self, kinds: Kinds, attribute: &str) -> Option<&Kind> {
        let has_it = |kind: &Kind| {
            let archetype =
                kind.root.map(|root| self.program.machine(root)).filter(|it| it.archetype.is_some());
            let layout = archetype.map(|archetype| &self.program.layouts[archetype.layout.0 as usize]);
            layout.is_some_and(|layout| {
                layout
                    .fields
                    .iter()
                    .any(|it| it.key == attribute && matches!(it.content, Content::Values { .. }))
            })
        };
        let among = self.kinds.iter().enumerate().filter(|(index, _)| kinds & 1 << index != 0);
        among.map(|(_, kind)| kind).find(|kind| !has_it(kind))
    }
}

/// The root machines of a group's members.
fn roots_of(group: &Group, program: &Program) -> Vec<Option<MachineId>> {
    let first = match group.kind {
        None => return vec![group.runs.map(|launch| launch.machine)],
        Some(agents::Kind::Archetype(root)) => return vec![Some(root)],
        Some(agents::Kind::Pattern(_, pattern)) => pattern,
    };
    let mut patterns = vec![first];
    let mut roots = Vec::new();
    let mut done = 0;
    while let Some(&pattern) = patterns.get(done) {
        for part in &program.agents.patterns[pattern as usize].parts {
            roots.push(Some(part.archetype));
            patterns.extend(part.leads.filter(|led| !patterns.contains(led)));
        }
        done += 1;
    }
    roots
}

fn find_spawns(block: &Block, found: &mut Vec<(MachineId, Site)>) {
    for statement in block {
        if let Stmt::Host { host: Host::Spawn, arguments, site } = statement
            && let Expr::Integer(machine) = arguments[0]
        {
            found.push((MachineId(machine as u32), *site));
        }
        for inner in statement.blocks() {
            find_spawns(inner, found);
        }
    }
}

fn first_extern(analysis: &Analysis) -> Option<Span> {
    analysis.scripts.hpts_items().find_map(|(_, item)| match item {
        Item::ExternFunction(function) => Some(function.name.span),
        Item::ExternEvents(names) => Some(names.first()?.span),
        _ => None,
    })
}
