//! Declares the names of the `.vic` files, except those of groups, which can depend on a constant.

use crowdc_grammar::vic::tree::{self, Item};
use crowdc_grammar::{Diagnostic, Name, Span};

use crate::crowd::Crowd;
use crate::input::scripts::{Script, Scripts};
use crate::lower::context::demand::Lazy;
use crate::lower::context::object_types::ObjectTypes;
use crate::lower::context::pools::Pools;
use crate::lower::context::reporter::Reporter;
use crate::lower::context::symbols::{SceneNames, Symbols};
use crate::lower::context::top_values::{TopDeclaration, TopValue, TopValues};
use crate::objects::Object;
use crate::scene::Place;
use crate::{Program, limits};

pub struct SceneDeclarer<'d, 'a> {
    pub scripts: &'a Scripts,
    pub symbols: &'d mut Symbols<'a>,
    pub top_values: &'d mut TopValues<'a>,
    pub objects: &'d mut ObjectTypes<'a>,
    pub program: &'d mut Program,
    pub pools: &'d mut Pools,
    pub reporter: &'d mut Reporter,
}

impl<'a> SceneDeclarer<'_, 'a> {
    pub fn declare_scene(&mut self) {
        self.declare_emotions();
        let mut reactions = 0;
        let mut flights = 0;
        for (script, item) in self.scripts.vic_items() {
            let (what, name, taken) = match item {
                Item::Const { name, value } => {
                    let declaration = TopDeclaration::Scene(name, *value);
                    self.top_values.declared.push(TopValue { script, declaration, meaning: Lazy::Waiting });
                    (
                        "a constant",
                        name,
                        self.symbols.scene_constants.declare(name, self.top_values.declared.len() - 1),
                    )
                }
                Item::Table { name, file } => {
                    let scene = &mut self.top_values.scene;
                    scene.tables.push(self.scripts.tables.get(&file.span).cloned());
                    ("a table", name, scene.table_names.declare(name, scene.tables.len() - 1))
                }
                Item::Place(place) => ("a place", &place.name, self.declare_place(place)),
                Item::Object(object) => ("an object", &object.name, self.declare_object(script, object)),
                Item::Stairs(stairs) => {
                    for tag in &stairs.tags {
                        let tag = self.symbols.declare_tag(tag, self.program, self.reporter);
                        self.program.scene.tags[tag].stairs.push(flights);
                    }
                    flights += 1;
                    ("a flight of stairs", &stairs.name, self.symbols.stairs.declare(&stairs.name, 0))
                }
                Item::Event(event) => {
                    let number = self.pools.event(&event.name.text);
                    ("an event", &event.name, self.symbols.events.declare(&event.name, number))
                }
                Item::Reaction(reaction) => {
                    reactions += 1;
                    (
                        "a reaction",
                        &reaction.name,
                        self.symbols.reactions.declare(&reaction.name, reactions - 1),
                    )
                }
                Item::Sociology(is_on) => {
                    self.program.crowd.sociology = *is_on;
                    continue;
                }
                _ => continue,
            };
            if let Some(first) = taken {
                self.reporter.report_duplicate(what, name, first);
            }
        }
    }

    fn declare_place(&mut self, place: &'a tree::Place) -> Option<Span> {
        let scene = &mut self.program.scene;
        let index = scene.places.len();
        scene.places.push(Place::named(place.name.text.clone()));
        for tag in &place.tags {
            let tag = self.symbols.declare_tag(tag, self.program, self.reporter);
            let places = &mut self.program.scene.tags[tag].places;
            if places.last() != Some(&(index as u32)) {
                places.push(index as u32);
            }
        }
        self.symbols.places.declare(&place.name, index)
    }

    /// Declares an object of the scene. If its name is taken, this gives the span of the first declaration.
    fn declare_object(&mut self, script: &Script, tree: &tree::Object) -> Option<Span> {
        let index = self.program.objects.placed.len();
        let name = &tree.name;
        let ty = tree
            .of
            .as_ref()
            .and_then(|of| self.symbols.resolve_object_type(script, of, self.scripts, self.reporter));
        for (part, example) in [(tree.of.is_none(), "OF type"), (tree.position.is_none(), "POSITION (0 0)")] {
            if part && !tree.broken {
                let word = example.split(' ').next().unwrap_or(example);
                let error =
                    Diagnostic::error("missing-part", name.span, format!("`{}` has no {word}", name.text));
                self.reporter.report(error.help(format!("add `{example}`")));
            }
        }
        if index == limits::OBJECTS {
            self.reporter.report(Diagnostic::error(
                "too-large",
                name.span,
                format!("there are more than {} objects", limits::OBJECTS),
            ));
        }
        let mut tags: Vec<_> =
            tree.tags.iter().map(|tag| self.symbols.declare_tag(tag, self.program, self.reporter)).collect();
        if let Some(ty) = ty {
            self.objects.types[ty].is_placed = true;
            tags.extend(&self.objects.types[ty].tags);
        }
        for tag in tags {
            let objects = &mut self.program.scene.tags[tag].objects;
            if objects.last() != Some(&(index as u32)) {
                objects.push(index as u32);
            }
        }
        let ty = ty.map_or(u32::MAX, |ty| ty as u32);
        self.program.objects.placed.push(Object {
            name: name.text.clone(),
            span: name.span,
            ty,
            ..Object::default()
        });
        self.symbols.objects.declare(name, index)
    }

    fn declare_emotions(&mut self) {
        let lists = self
            .scripts
            .vic_items()
            .filter_map(|(_, item)| if let Item::Emotions(names) = item { Some(names) } else { None });
        let mut first: Option<&Vec<Name>> = None;
        for names in lists {
            let error = match first {
                Some(first) => {
                    Diagnostic::error("duplicate-name", names[0].span, "the emotions have been named already")
                        .related(first[0].span, "here")
                }
                None if names.len() < 2 => {
                    Diagnostic::error("missing-part", names[0].span, "there must be two emotions or more")
                        .help("list them from the lowest to the highest")
                }
                None => {
                    first = Some(names);
                    continue;
                }
            };
            self.reporter.report(error);
        }
        let names = first.map_or(&[][..], Vec::as_slice);
        let mut seen = SceneNames::default();
        for name in names {
            if let Some(first) = seen.declare(name, 0) {
                self.reporter.report_duplicate("an emotion", name, first);
            }
        }
        self.program.crowd.idle_actions = Crowd::IDLE_ACTIONS.map(|name| self.pools.string(name) as u32);
        let given = names.iter().map(|name| name.text.clone());
        self.program.crowd.emotions =
            if names.is_empty() { Crowd::EMOTIONS.map(String::from).into() } else { given.collect() };
    }
}
