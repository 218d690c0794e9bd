//! Maps the ids of one program to those of another, by name.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

use crowdc_compiler::crowd::{Amount, Errand, Keyframe, Line, Task, Trait};
use crowdc_compiler::frame::{Content, Field, LayoutId};
use crowdc_compiler::objects::{Request, RoutineId};
use crowdc_compiler::program::MachineId;
use crowdc_compiler::{Program, Type};
use crowdc_motion::{Location, PlaceId, PlaceSetId, Renumbering, Target};
use rustc_hash::FxHashMap;

use crate::migrate::locations::Locations;
use crate::migrate::losses::Losses;
use crate::migrate::schema::Schema;
use crate::state::groups::Groups;
use crate::state::handle::Destination;
use crate::state::orders::Use;

/// By old index, the new one.
type Map = Vec<Option<u32>>;

pub struct IdMap {
    pub old: Schema,
    pub new: Schema,
    /// The new program. It gains the strings, statuses and root machines that only the state still uses.
    pub program: Program,
    pub is_same_ground: bool,
    pub machines: Map,
    pub scenarios: Map,
    pub patterns: Map,
    pub locations: Locations,
    pub losses: Losses,
    pub plans: FxHashMap<[u32; 2], Rc<Plan>>,
    strings: Map,
    statuses: Map,
    events: Map,
    emotions: Map,
    tags: Map,
    places: Map,
    families: Map,
    reactions: Map,
    objects: Map,
    routines: Map,
    /// For each index of an old declared group, and one past the last: how many groups before it are kept.
    kept_before: Vec<u32>,
    reset: Vec<bool>,
    /// The old objects that were caught in the middle of something that could not be undone.
    pub spoilt: BTreeSet<u32>,
    /// Whether the state has a number that its own schema does not explain.
    pub has_unknown_id: bool,
    /// What had to be reset, each with how often.
    notes: BTreeMap<String, u64>,
}

/// Pairs old and new items by their keys. Items that share a key are paired in order.
pub fn pair<K: Eq + Hash>(old: impl IntoIterator<Item = K>, new: impl IntoIterator<Item = K>) -> Map {
    let mut indices = FxHashMap::<K, Vec<u32>>::default();
    for (index, key) in (0..).zip(new) {
        indices.entry(key).or_default().push(index);
    }
    for all in indices.values_mut() {
        all.reverse();
    }
    old.into_iter().map(|key| indices.get_mut(&key)?.pop()).collect()
}

fn look_up(map: &Map, old: u32) -> Option<u32> {
    *map.get(old as usize)?
}

/// Whether all keep their numbers.
pub fn is_identity(map: &Map) -> bool {
    (0..).zip(map).all(|(old, &new)| new == Some(old))
}

/// Maps a number that counts from 1, with 0 for none.
fn from_one(map: &Map, old: u64) -> u64 {
    old.checked_sub(1).and_then(|old| look_up(map, old as u32)).map_or(0, |new| u64::from(new) + 1)
}

impl IdMap {
    /// The error says why no state can be migrated to that program.
    pub fn new(old: Schema, program: Program) -> Result<IdMap, String> {
        let new = Schema::of(&program);
        // Outputs and the viewer go by the numbers of floors. A host that changes the level answers for its own.
        if old.dt == new.dt && old.levels != new.levels {
            let why = "floors and stairs cannot be added or taken away while the world runs";
            let recut = "; a position or an object on a ramp can do that, since the ground is cut into floors around it";
            return Err(format!("{why}{}", if program.scene.seams.is_empty() { "" } else { recut }));
        }
        IdMap::between(old, new, program)
    }

    /// `new` is the program's schema.
    pub fn between(old: Schema, new: Schema, program: Program) -> Result<IdMap, String> {
        if old.dt != new.dt {
            return Err(format!(
                "a step is {} s, and cannot become {} s while the world runs",
                old.dt, new.dt
            ));
        }
        let [old_levels, new_levels] = [&old, &new].map(|Schema { levels: (heights, stairs), .. }| {
            heights.iter().map(|height| Ok((height + 0.0).to_bits())).chain(stairs.iter().map(Err))
        });
        let floors = pair(old_levels, new_levels);
        let by_name = |names: fn(&Schema) -> Vec<&String>| {
            let [old, new] =
                [&old, &new].map(|schema| names(schema).into_iter().map(|name| name.to_lowercase()));
            pair(old, new)
        };
        let by_key = |keys: fn(&Schema) -> Vec<&String>| pair(keys(&old), keys(&new));
        let [old_groups, new_groups] = [&old, &new]
            .map(|schema| schema.groups.iter().map(|it| (it.name.to_lowercase(), it.has_vehicles)));
        let families = pair(old_groups, new_groups);
        Ok(IdMap {
            is_same_ground: old.ground == new.ground && keeps_places(&old, &new),
            machines: by_key(|it| it.machines.iter().map(|it| &it.key).collect()),
            scenarios: by_key(|it| it.scenarios.iter().map(|id| &it.machines[id.0 as usize].key).collect()),
            patterns: by_key(|it| it.patterns.iter().collect()),
            locations: Locations::new(floors),
            losses: Losses::default(),
            plans: FxHashMap::default(),
            strings: by_key(|it| it.strings.iter().collect()),
            statuses: by_name(|it| it.statuses.iter().collect()),
            events: by_name(|it| it.events.iter().collect()),
            emotions: by_name(|it| it.emotions.iter().collect()),
            tags: by_name(|it| it.tags.iter().collect()),
            places: by_name(|it| it.places.iter().map(|it| &it.0).collect()),
            reactions: by_name(|it| it.reactions.iter().collect()),
            objects: by_name(|it| it.objects.iter().map(|it| &it.name).collect()),
            routines: by_key(|it| it.routines.iter().map(|it| &it.key).collect()),
            kept_before: families
                .iter()
                .chain([&None])
                .scan(0, |count, new| Some(std::mem::replace(count, *count + u32::from(new.is_some()))))
                .collect(),
            families,
            reset: vec![false; old.objects.len()],
            spoilt: BTreeSet::new(),
            has_unknown_id: false,
            notes: BTreeMap::new(),
            old,
            new,
            program,
        })
    }

    pub fn note(&mut self, note: impl AsRef<str>) {
        match self.notes.get_mut(note.as_ref()) {
            Some(count) => *count += 1,
            None => _ = self.notes.insert(note.as_ref().into(), 1),
        }
    }

    pub fn take_notes(&mut self) -> Vec<String> {
        let counted = |(note, count)| if count == 1 { note } else { format!("{note} ({count} times)") };
        std::mem::take(&mut self.notes).into_iter().map(counted).collect()
    }

    /// The new id of a machine. It becomes a root, so that agents can go on running it whatever the scene says.
    pub fn root(&mut self, old: MachineId) -> Option<MachineId> {
        let new = look_up(&self.machines, old.0)?;
        self.program.machines[new as usize].is_root = true;
        Some(MachineId(new))
    }

    /// Notes a number that is not one of so many.
    pub fn is_out_of_range(&mut self, old: u32, count: usize) -> bool {
        self.has_unknown_id |= old as usize >= count;
        old as usize >= count
    }

    pub fn string(&mut self, old: u32) -> u32 {
        if self.is_out_of_range(old, self.strings.len()) {
            return 0;
        }
        *self.strings[old as usize].get_or_insert_with(|| {
            self.program.strings.push(self.old.strings[old as usize].clone());
            self.program.strings.len() as u32 - 1
        })
    }

    pub fn status(&mut self, old: u32) -> u32 {
        if old == 0 || self.is_out_of_range(old - 1, self.statuses.len()) {
            return 0;
        }
        let index = old as usize - 1;
        1 + *self.statuses[index].get_or_insert_with(|| {
            self.program.crowd.statuses.push(self.old.statuses[index].clone());
            self.program.crowd.statuses.len() as u32 - 1
        })
    }

    pub fn event(&self, old: u32) -> Option<u32> {
        Some(from_one(&self.events, old.into()) as u32).filter(|&new| new > 0)
    }

    pub fn emotion(&self, old: u32) -> u32 {
        look_up(&self.emotions, old).unwrap_or(self.program.crowd.default_emotion())
    }

    pub fn place(&self, old: u32) -> Option<u32> {
        look_up(&self.places, old)
    }

    pub fn place_id(&self, old: PlaceId) -> Option<PlaceId> {
        self.place(old.0).map(PlaceId)
    }

    /// A tag's new number, unless it has no places left.
    pub fn place_set(&self, old: PlaceSetId) -> Option<PlaceSetId> {
        let new = look_up(&self.tags, old.0)?;
        (!self.program.scene.tags[new as usize].places.is_empty()).then_some(PlaceSetId(new))
    }

    /// If its floor is gone, it is on the one that is nearest in height.
    pub fn nearest_location(&self, old: Location) -> Location {
        let level = self.old.levels.0.get(old.floor as usize).copied();
        let height = self.locations.old_height(old).or(level).unwrap_or(0.0);
        self.locations
            .find(old)
            .unwrap_or_else(|| Location::new(self.program.scene.floor_at(old.position, height), old.position))
    }

    pub fn renumbering(&self) -> Renumbering {
        let is_same = |(old, new): (&(String, u64), &Option<u32>)| {
            new.is_some_and(|it| self.new.places[it as usize].1 == old.1)
        };
        let locations = self.locations.clone();
        Renumbering {
            location: Box::new(move |old| locations.find(old)),
            floors: self.locations.floors.clone(),
            places: self.places.iter().map(|new| new.map(PlaceId)).collect(),
            is_place_same: self.old.places.iter().zip(&self.places).map(is_same).collect(),
            place_sets: (0..self.tags.len() as u32).map(|old| self.place_set(PlaceSetId(old))).collect(),
            owners: self.objects.clone(),
        }
    }

    /// Whether the new program only adds to the old one, so that all that a state refers to keeps its number.
    pub fn keeps_numbers(&self) -> bool {
        let mut requests = self.old.requests.iter().zip(&self.new.requests);
        [&self.strings, &self.events, &self.tags, &self.places, &self.objects, &self.routines]
            .into_iter()
            .all(is_identity)
            && self.locations.is_identity()
            && self.old.requests.len() <= self.new.requests.len()
            && requests.all(|(old, new)| (old.name, &old.routines) == (new.name, &new.routines))
            && (&self.old.statuses, &self.old.emotions) == (&self.new.statuses, &self.new.emotions)
            && keeps_places(&self.old, &self.new)
    }

    /// Whether each value of a type that is no compound stays the word that it is. The groups must be the same.
    pub fn keeps_words_of(&self, ty: Type) -> bool {
        match ty {
            Type::String => is_identity(&self.strings),
            Type::Status => is_identity(&self.statuses),
            Type::Event => is_identity(&self.events),
            Type::Place => is_identity(&self.places),
            Type::Object => is_identity(&self.objects),
            Type::Tag => is_identity(&self.tags),
            Type::Emotion => self.old.emotions == self.new.emotions,
            Type::Enum(_) => self.old.enums == self.new.enums,
            _ => true,
        }
    }

    pub fn target(&self, old: Target) -> Option<Target> {
        match old {
            Target::Place(place) => self.place_id(place).map(Target::Place),
            Target::AnyOf(tag) => self.place_set(tag).map(Target::AnyOf),
            Target::Point(point) => self.locations.find(point).map(Target::Point),
            Target::Spot(point) => self.locations.find(point).map(Target::Spot),
            Target::Body(_) => Some(old),
        }
    }

    pub fn destination(&self, old: Destination) -> Option<Destination> {
        match old {
            Destination::Place(place) => self.place_id(place).map(Destination::Place),
            Destination::AnyOf(tag) => self.place_set(tag).map(Destination::AnyOf),
            Destination::Point(point) => self.locations.find(point).map(Destination::Point),
            _ => Some(old),
        }
    }

    pub fn family(&self, old: u32) -> Option<u32> {
        look_up(&self.families, old)
    }

    /// The declared groups have the first slots.
    pub fn slot(&self, old: u32) -> u32 {
        self.family(old).unwrap_or_else(|| {
            (old - self.kept_before[self.families.len().min(old as usize)])
                .saturating_add(self.new.groups.len() as u32)
        })
    }

    pub fn group_value(&self, old: u64) -> u64 {
        Groups::moved(old, |slot| self.slot(slot))
    }

    pub fn reaction(&self, old: u32) -> Option<u32> {
        look_up(&self.reactions, old)
    }

    pub fn object(&self, old: u32) -> Option<u32> {
        look_up(&self.objects, old)
    }

    pub fn reset_object(&mut self, old: u32) {
        self.reset[old as usize] = true;
    }

    /// An object's new number, if its geometry and its declarations are unchanged.
    ///
    /// It may have gained variables. The result then has the first old offset from which its things have moved.
    pub fn same_object(&mut self, old: u32) -> Option<(u32, u32)> {
        let new = self.object(old).filter(|_| !self.reset[old as usize])?;
        let was = &self.old.objects[old as usize];
        let is = &self.new.objects[new as usize];
        let layouts = (was.fingerprint == is.fingerprint).then_some([was.layout, is.layout])?;
        Some((new, self.first_moved(layouts)?))
    }

    /// A routine's new number, if its text is unchanged.
    pub fn same_routine(&mut self, old: RoutineId) -> Option<RoutineId> {
        let new = look_up(&self.routines, old.0)?;
        let layouts: [LayoutId; 2] =
            [self.old.routines[old.0 as usize].layout, self.new.routines[new as usize].layout];
        self.program.objects.routines[new as usize].is_root = true;
        self.is_same_layout(layouts).then_some(RoutineId(new))
    }

    /// A request's new number. If no code makes the request any more, it is added, as long as any of its routines
    /// is left.
    pub fn request(&mut self, old: u32) -> Option<u32> {
        if self.is_out_of_range(old, self.old.requests.len()) {
            return None;
        }
        let Request { name, routines } = self.old.requests[old as usize].clone();
        let known: Vec<_> =
            routines.iter().filter_map(|it| look_up(&self.routines, it.0)).map(RoutineId).collect();
        if known.is_empty() && !routines.is_empty() {
            return None;
        }
        let name = self.string(name);
        let objects = &mut self.program.objects;
        for routine in known.iter() {
            objects.routines[routine.0 as usize].is_root = true;
        }
        let found = objects.requests.iter().position(|it| it.name == name && it.routines == known);
        Some(found.unwrap_or_else(|| {
            objects.requests.push(Request { name, routines: known });
            objects.requests.len() - 1
        }) as u32)
    }

    pub fn wish_to_use(&mut self, old: Use) -> Option<Use> {
        Some(Use { object: self.object(old.object)?, request: self.request(old.request)?, ..old })
    }

    /// Migrates the arguments of an old routine.
    pub fn arguments(&mut self, routine: RoutineId, words: &mut [u64]) {
        // A routine's key has the shapes of its arguments, so they take as many words as before.
        let Some(new) = look_up(&self.routines, routine.0) else { return };
        let types = self.old.routines[routine.0 as usize]
            .given
            .clone()
            .into_iter()
            .zip(self.new.routines[new as usize].given.clone());
        let old_words = words.to_vec();
        let mut at = 0;
        for (old, new) in types {
            let end = at + old.words() as usize;
            if end <= words.len() && old.words() == new.words() {
                self.migrate_value([old, new], &old_words[at..], &mut words[at..]);
            }
            at = end;
        }
    }

    /// The same type in the new program. It is no compound.
    pub fn ty(&self, old: Type) -> Option<Type> {
        let Type::Enum(id) = old else { return Some(old) };
        let index = self.new.enums.iter().position(|(name, _)| *name == self.old.enums[id.0 as usize].0)?;
        Some(Type::Enum(crowdc_compiler::EnumId(index as u32)))
    }

    /// What names something that is gone becomes `none`, or an enum's first value.
    pub fn value(&mut self, ty: Type, word: u64) -> u64 {
        match ty {
            Type::String => self.string(word as u32).into(),
            Type::Status => self.status(word as u32).into(),
            Type::Event => from_one(&self.events, word),
            Type::Place => {
                let new = from_one(&self.places, word);
                let old = self.old.places.get((word as usize).wrapping_sub(1)).filter(|_| new == 0);
                self.losses.names.extend(old.map(|(name, _)| name.clone()));
                new
            }
            Type::Object => {
                let new = from_one(&self.objects, word);
                let old = self.old.objects.get((word as usize).wrapping_sub(1)).filter(|_| new == 0);
                self.losses.names.extend(old.map(|it| it.name.clone()));
                new
            }
            Type::Tag => from_one(&self.tags, word),
            Type::Group => self.group_value(word),
            Type::Emotion => {
                let old = (f64::from_bits(word) * (self.old.emotions.len() - 1) as f64).round() as u32;
                self.program.crowd.level(self.emotion(old)).to_bits()
            }
            Type::Enum(id) => {
                let (Some(Type::Enum(new)), Some(name)) =
                    (self.ty(ty), self.old.enums[id.0 as usize].1.get(word as usize))
                else {
                    return 0;
                };
                self.new.enums[new.0 as usize].1.iter().position(|variant| variant == name).unwrap_or(0)
                    as u64
            }
            _ => word,
        }
    }

    fn amount(&self, old: Amount) -> Option<Amount> {
        let Amount::Drawn(function, _) = old else { return Some(old) };
        let &(_, fingerprint) = self.old.draws.iter().find(|(own, _)| *own == function)?;
        self.program
            .crowd
            .draws
            .iter()
            .find(|draw| draw.1 == fingerprint)
            .map(|&(function, _, span)| Amount::Drawn(function, span))
    }

    pub fn task(&mut self, old: Task) -> Option<Task> {
        Some(match old {
            Task::GoTo(place) => Task::GoTo(self.place(place)?),
            Task::GoToAny(tag) => Task::GoToAny(self.place_set(PlaceSetId(tag))?.0),
            Task::Apply(place) => Task::Apply(self.place(place)?),
            Task::Interact(index) if self.is_out_of_range(index, self.old.interactions.len()) => return None,
            Task::Interact(index) => Task::Interact(
                self.new.interactions.iter().position(|&it| it == self.old.interactions[index as usize])?
                    as u32,
            ),
            Task::Attach(Some(object)) => Task::Attach(Some(self.object(object)?)),
            Task::Wait(seconds) => Task::Wait(self.amount(seconds)?),
            Task::Play(Keyframe { name, seconds }) => {
                Task::Play(Keyframe { seconds: self.amount(seconds)?, name: self.string(name) })
            }
            Task::Gather { place, look_at } => {
                Task::Gather { place: self.place(place)?, look_at: look_at.and_then(|it| self.place(it)) }
            }
            Task::Trail(group) => Task::Trail(self.family(group)?),
            Task::Attach(None) | Task::Leave => old,
        })
    }

    /// `None` if it names something that is gone.
    pub fn errand(&mut self, old: &Arc<Errand>) -> Option<Arc<Errand>> {
        let tasks: Vec<_> = old.tasks.iter().map(|&task| self.task(task)).collect::<Option<_>>()?;
        Some(if tasks == old.tasks { old.clone() } else { Arc::new(Errand { tasks, repeats: old.repeats }) })
    }

    pub fn given_trait(&mut self, old: &Trait) -> Option<Trait> {
        Some(match *old {
            Trait::Emotion(emotion) => Trait::Emotion(look_up(&self.emotions, emotion)?),
            Trait::Status(status) => Trait::Status(self.status(status)),
            Trait::Goals(ref errand) => Trait::Goals(self.errand(errand)?),
            Trait::Following(Some((group, is_temporary))) => {
                Trait::Following(Some((self.family(group)?, is_temporary)))
            }
            Trait::Attraction(Some((place, look_at))) => {
                Trait::Attraction(Some((self.place(place)?, look_at.and_then(|it| self.place(it)))))
            }
            Trait::Repulsion(Some(place), is_on) => Trait::Repulsion(Some(self.place(place)?), is_on),
            _ => old.clone(),
        })
    }

    pub fn line(&mut self, old: &Line) -> Option<Line> {
        Some(match old {
            Line::Errand(errand) => Line::Errand(self.errand(errand)?),
            Line::Change(given) => Line::Change(self.given_trait(given)?),
            Line::Posture(name) => Line::Posture(self.string(*name)),
            Line::Activate(event) => Line::Activate(self.event(*event)?),
        })
    }
}

/// Whether each place is still there, and lies where it did.
fn keeps_places(old: &Schema, new: &Schema) -> bool {
    let fingerprints: FxHashMap<_, _> =
        new.places.iter().map(|(name, fingerprint)| (name.to_lowercase(), fingerprint)).collect();
    old.places.iter().all(|(name, fingerprint)| fingerprints.get(&name.to_lowercase()) == Some(&fingerprint))
}

/// How the fields of one layout go into another.
#[derive(Default)]
pub struct Plan {
    /// Each old field that is kept, with its new offset and content.
    pub kept: Vec<(Field, u32, Content)>,
    /// Old fields whose loss the author should hear of, each with what to say.
    pub lost: Vec<(Field, String)>,
    /// For a machine's layout: its old and its new id, and the indices of its new variables.
    pub machine: Option<([MachineId; 2], Vec<u64>)>,
    /// Whether the parts of a struct or a list that is kept lie otherwise now.
    pub is_reshaped: bool,
    /// Whether nothing differs, down to the texts.
    pub is_same: bool,
}
