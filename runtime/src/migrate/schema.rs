//! The names of all that a state refers to by number. With them a snapshot can be read with no program.
//!
//! Snapshots hold the schema, so a field that is added needs a default.

use std::fmt::{Debug, Write};
use std::sync::Arc;

use crowdc_compiler::agents::Kind;
use crowdc_compiler::compounds::Compounds;
use crowdc_compiler::crowd::Trait;
use crowdc_compiler::frame::{Layout, LayoutId};
use crowdc_compiler::ir::FunctionId;
use crowdc_compiler::objects::Request;
use crowdc_compiler::program::MachineId;
use crowdc_compiler::{Program, Type};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

/// The mean height of an uneven floor changes with any piece of it, so it goes by its number, counted down from here.
const UNEVEN: f64 = -1e12;

/// A fingerprint is a number that changes when what it stands for does.
#[derive(Clone, Serialize, Deserialize)]
pub struct Schema {
    #[serde(rename = "mark")]
    pub fingerprint: u64,
    pub dt: f64,
    pub layouts: Vec<Layout>,
    pub machines: Vec<MachineForm>,
    pub scenarios: Vec<MachineId>,
    pub strings: Vec<String>,
    pub events: Vec<String>,
    pub statuses: Vec<String>,
    pub emotions: Vec<String>,
    pub tags: Vec<String>,
    /// A fingerprint of which places have which tags. Format 1 has none.
    #[serde(default)]
    pub tagged: Option<u64>,
    pub enums: Vec<(String, Vec<String>)>,
    #[serde(default)]
    pub compounds: Compounds,
    /// The events that carry values, each with the struct of those.
    #[serde(default)]
    pub event_values: Vec<(u32, Type)>,
    /// Each name with the fingerprint of the place's geometry.
    pub places: Vec<(String, u64)>,
    pub groups: Vec<GroupForm>,
    pub group_layout: LayoutId,
    pub patterns: Vec<String>,
    pub reactions: Vec<String>,
    /// The texts of those that are orders from outside.
    pub orders: Vec<Arc<str>>,
    /// The functions that draw amounts, each with the fingerprint of its text.
    pub draws: Vec<(FunctionId, u64)>,
    pub objects: Vec<ObjectForm>,
    /// The first values of the objects' variables.
    pub object_words: Vec<u64>,
    pub routines: Vec<RoutineForm>,
    pub requests: Vec<Request>,
    /// The fingerprints of their texts.
    pub interactions: Vec<u64>,
    /// The heights of the floors, and the names of the stairs.
    pub levels: (Vec<f64>, Vec<String>),
    /// The fingerprint of all that routes depend on, apart from the places.
    pub ground: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct MachineForm {
    pub key: String,
    pub layout: LayoutId,
    pub states: Vec<StateForm>,
    pub transitions: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StateForm {
    pub name: String,
    /// The fingerprint of their text.
    pub bounds: u64,
    pub runs: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct GroupForm {
    pub name: String,
    /// What each member runs, unless that is a pattern's affair.
    pub root: Option<MachineId>,
    pub traits: Vec<Trait>,
    pub size: Option<u64>,
    /// A source's, in agents a second.
    pub rate: f64,
    #[serde(default)]
    pub has_vehicles: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ObjectForm {
    pub name: String,
    pub layout: LayoutId,
    pub base: u32,
    /// The fingerprint of the object's geometry, and of which behaviours run by themselves.
    #[serde(rename = "mark")]
    pub fingerprint: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RoutineForm {
    pub key: String,
    pub layout: LayoutId,
    pub given: Vec<Type>,
}

fn fingerprint(value: impl Debug) -> u64 {
    struct Writer(Xxh3);

    impl Write for Writer {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            self.0.update(text.as_bytes());
            Ok(())
        }
    }

    let mut writer = Writer(Xxh3::new());
    _ = write!(writer, "{value:?}");
    writer.0.digest()
}

/// The speed factors of stairs, which count as one number where they are equal.
struct Factors([f64; 2]);

impl Debug for Factors {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.0[0] == self.0[1] { self.0[0].fmt(f) } else { self.0.fmt(f) }
    }
}

impl Schema {
    pub fn has_same_tags(&self, other: &Schema) -> bool {
        self.tagged.zip(other.tagged).is_none_or(|(own, other)| own == other)
    }

    /// Takes on what a program gains while it runs. That is quicker than `of`, which goes through all its geometry.
    pub fn catch_up(&mut self, program: &Program) {
        self.strings.clone_from(&program.strings);
        self.statuses.clone_from(&program.crowd.statuses);
        self.requests.clone_from(&program.objects.requests);
    }

    pub fn of(program: &Program) -> Schema {
        let scene = &program.scene;
        let crowd = &program.crowd;
        let objects = &program.objects;
        let machines = program.machines.iter().map(|machine| {
            let states = machine.states.iter().enumerate().map(|(index, name)| {
                let (bounds, runs) = machine.live.states.get(index).cloned().unwrap_or_default();
                StateForm { name: name.clone(), bounds, runs }
            });
            MachineForm {
                key: machine.key.clone(),
                layout: machine.layout,
                states: states.collect(),
                transitions: machine.transitions.clone(),
            }
        });
        let groups = scene.groups.iter().map(|group| {
            let root = if let Some(Kind::Archetype(archetype)) = group.kind {
                Some(archetype)
            } else {
                group.runs.map(|it| it.machine)
            };
            GroupForm {
                name: group.name.clone(),
                root,
                traits: group.traits.clone(),
                size: group.size,
                rate: group.rate.as_ref().map_or(0.0, |rate| rate.per_second),
                has_vehicles: group.vehicles.is_some(),
            }
        });
        let placed: Vec<_> = objects
            .placed
            .iter()
            .map(|object| {
                let ty = &objects.types[object.ty as usize];
                let passages: Vec<_> = object.passages.iter().map(|it| (it.ends, it.cost)).collect();
                let always: Vec<_> =
                    ty.always.iter().map(|&it| &program.strings[objects.routine(it).name as usize]).collect();
                let fingerprint = fingerprint((
                    &object.footprints,
                    &object.sensors,
                    &object.lines,
                    passages,
                    ty.moves,
                    always,
                ));
                ObjectForm { name: object.name.clone(), layout: ty.layout, base: object.base, fingerprint }
            })
            .collect();
        let routines = objects.routines.iter().map(|routine| {
            let given: Vec<_> = routine
                .given
                .iter()
                .map(|&ty| match ty {
                    Type::Compound(_) => program.shape_fingerprint(ty).to_string(),
                    _ => program.type_name(ty).into(),
                })
                .collect();
            let ty = &objects.types[routine.ty as usize].name;
            let name = &program.strings[routine.name as usize];
            RoutineForm {
                key: format!("{ty}.{name}({})", given.join(", ")).to_lowercase(),
                layout: routine.layout,
                given: routine.given.clone(),
            }
        });
        let floors: Vec<_> = scene.floors.iter().map(|it| (&it.walkable, &it.obstacles)).collect();
        let stairs: Vec<_> =
            scene.stairs.iter().map(|it| (it.ends, it.width, Factors(it.speed_factors), it.belt)).collect();
        let solid: Vec<_> = objects
            .placed
            .iter()
            .zip(&placed)
            .map(|(object, form)| {
                let conditions = object.footprints.iter().filter_map(|it| it.condition);
                (
                    form.fingerprint,
                    conditions
                        .map(|offset| objects.words[(object.base + offset) as usize])
                        .collect::<Vec<_>>(),
                )
            })
            .collect();
        Schema {
            fingerprint: program.fingerprint,
            dt: scene.dt,
            layouts: program.layouts.clone(),
            machines: machines.collect(),
            scenarios: scene.scenarios.iter().map(|launch| launch.machine).collect(),
            strings: program.strings.clone(),
            events: program.events.clone(),
            statuses: crowd.statuses.clone(),
            emotions: crowd.emotions.clone(),
            tags: scene.tags.iter().map(|tag| tag.name.clone()).collect(),
            tagged: Some(fingerprint(
                scene.tags.iter().map(|tag| (&tag.name, &tag.places)).collect::<Vec<_>>(),
            )),
            enums: program.enums.iter().map(|it| (it.name.clone(), it.variants.clone())).collect(),
            compounds: program.compounds.clone(),
            event_values: program.event_values.clone(),
            places: scene
                .places
                .iter()
                .map(|it| {
                    (
                        it.name.clone(),
                        fingerprint((
                            it.floor,
                            it.position,
                            &it.region,
                            it.orientation,
                            it.service.as_ref().map(|it| &it.line),
                        )) ^ if it.parts.is_empty() { 0 } else { fingerprint(&it.parts) },
                    )
                })
                .collect(),
            groups: groups.collect(),
            group_layout: crowd.layout,
            patterns: program.agents.patterns.iter().map(|pattern| pattern.key.clone()).collect(),
            reactions: crowd.reactions.iter().map(|reaction| reaction.name.clone()).collect(),
            orders: program.orders.clone(),
            draws: crowd.draws.iter().map(|&(function, fingerprint, _)| (function, fingerprint)).collect(),
            objects: placed,
            object_words: objects.words.clone(),
            routines: routines.collect(),
            requests: objects.requests.clone(),
            interactions: objects.interactions.iter().map(|interaction| interaction.fingerprint).collect(),
            levels: (
                (0..)
                    .zip(&scene.floors)
                    .map(|(at, it)| if it.is_uneven() { UNEVEN - f64::from(at) } else { it.height })
                    .collect(),
                scene.stairs.iter().map(|it| it.name.to_lowercase()).collect(),
            ),
            ground: fingerprint((floors, stairs, solid))
                ^ scene.level.as_ref().map_or(0, |level| level.hash as u64)
                ^ scene.streets.as_ref().map_or(0, |streets| {
                    let lines = scene.lines().map(|(_, it, vehicles)| {
                        (
                            &it.name,
                            it.size,
                            it.rate.as_ref().map(|it| it.per_second),
                            vehicles.measures.kind,
                            &vehicles.stops,
                        )
                    });
                    fingerprint((streets, lines.collect::<Vec<_>>()))
                }),
        }
    }
}
