//! Records a world frame by frame: its people, vehicles and objects, and what people hold.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use crowdc_figures::{Side, Transform};
use rustc_hash::FxHashMap;

use super::fleet::Fleet;
use super::spool::Spool;
use super::tracks::{PersonTrack, PropTrack};
use crate::figures::set::{self, Piece, Prop, PropKind, Stance, props_of, stances_of};
use crate::figures::{Posed, Poser};
use crate::{BodyState, Held, World};

const MOST_UNPLAYED: usize = 40;

/// An object, as it was when the take first saw it.
pub struct Furniture {
    pub props: Vec<Prop>,
    /// Where the tracks of those props begin.
    first_track: usize,
    /// Their stances at the last two steps.
    stances: [Vec<Stance>; 2],
}

impl Furniture {
    /// Meshes that only other tracks use.
    pub fn of_no_object(props: Vec<Prop>) -> Furniture {
        Furniture { props, first_track: 0, stances: Default::default() }
    }
}

pub struct Take {
    pub poser: Poser,
    pub building: Vec<Piece>,
    pub furniture: Vec<Furniture>,
    pub people: Vec<PersonTrack>,
    pub props: Vec<PropTrack>,
    pub frames: u32,
    pub spool: Spool,
    /// How many rotations of joints that move there are, over all frames.
    pub rotations: u64,
    /// The actions and postures that had no motion, each after the index of its figure.
    pub unplayed: BTreeSet<(usize, String)>,
    /// By name, an index into `furniture`; and that index for each of the world's objects.
    by_name: FxHashMap<String, usize>,
    objects: Vec<usize>,
    /// By id, the track of each person in the last frame.
    present: FxHashMap<u64, usize>,
    /// By id and hand, the track of what it held in the last frame.
    held: FxHashMap<(u64, usize), usize>,
    fleet: Fleet,
}

impl Take {
    pub fn new(world: &World, folder: &Path) -> io::Result<Take> {
        let poser = Poser::new(world);
        let mut take = Take {
            building: set::building(world, poser.stage, usize::MAX),
            poser,
            furniture: Vec::new(),
            people: Vec::new(),
            props: Vec::new(),
            frames: 0,
            spool: Spool::new(folder)?,
            rotations: 0,
            unplayed: BTreeSet::new(),
            by_name: FxHashMap::default(),
            objects: Vec::new(),
            present: FxHashMap::default(),
            held: FxHashMap::default(),
            fleet: Fleet::default(),
        };
        take.record_objects(world);
        take.fleet.record(world);
        Ok(take)
    }

    pub fn record(&mut self, world: &World) {
        self.poser.record(world);
        self.record_objects(world);
        self.fleet.record(world);
    }

    fn record_objects(&mut self, world: &World) {
        for furniture in &mut self.furniture {
            let [before, after] = &mut furniture.stances;
            before.clone_from(after);
            after.iter_mut().for_each(|stance| stance.is_shown = false);
        }
        self.objects.clear();
        for object in world.objects() {
            let index = self.by_name.get(object.name).copied().unwrap_or(self.furniture.len());
            if index == self.furniture.len() {
                let props = props_of(&object);
                let stances: Vec<_> = stances_of(&object, &props, self.poser.stage).collect();
                let first_track = self.props.len();
                for (number, (prop, &stance)) in props.iter().zip(&stances).enumerate() {
                    let name = format!("{}.{}", object.name, prop.name);
                    self.props.push(PropTrack::new(
                        name,
                        (index, number),
                        Stance { is_shown: false, ..stance },
                    ));
                }
                self.by_name.insert(object.name.into(), index);
                self.furniture.push(Furniture { props, first_track, stances: [stances.clone(), stances] });
            }
            let Furniture { props, stances: [_, after], .. } = &mut self.furniture[index];
            after.clear();
            after.extend(stances_of(&object, props, self.poser.stage));
            self.objects.push(index);
        }
    }

    /// Poses everyone for a frame before the first, so that a span has the same poses as the whole run.
    pub fn rehearse(&mut self, world: &World, share: f64) {
        self.poser.pose(world, share, |_| {});
    }

    /// Adds the frame that lies so far into the last step.
    pub fn add_frame(&mut self, world: &World, share: f64) -> io::Result<()> {
        let frame = self.frames;
        self.frames += 1;
        let mut spilt = Ok(());
        let mut holdings = Vec::new();
        let mut count = 0;
        self.poser.pose(world, share, |posed| {
            let index = *self.present.entry(posed.id()).or_insert_with(|| {
                let group = world.agent_view(posed.id()).ok().and_then(|view| view.group_name());
                self.people.push(PersonTrack::new(&posed, group, frame));
                self.people.len() - 1
            });
            let track = &mut self.people[index];
            let moving = track.moving;
            track.push(&posed);
            self.rotations += (track.moving + (track.moving - moving) * (track.frames as usize - 1)) as u64;
            count += 1;
            if spilt.is_ok() {
                spilt = self.spool.spill_if_full(&mut track.stream);
            }
            if posed.state.is_some() {
                holdings.extend(
                    Side::BOTH
                        .into_iter()
                        .filter_map(|side| holding(world, &posed, side, &self.furniture, &self.objects)),
                );
                for name in unplayed_by(&posed) {
                    if self.unplayed.len() < MOST_UNPLAYED {
                        self.unplayed.insert((posed.cast_index, name.into()));
                    }
                }
            }
        });
        spilt?;
        if count < self.present.len() {
            for (_, index) in self
                .present
                .extract_if(|_, index| self.people[*index].end_frame() <= frame)
                .collect::<Vec<_>>()
            {
                self.spool.close(&mut self.people[index].stream)?;
            }
        }
        self.move_furniture(frame, share as f32)?;
        self.fleet.add_frame(
            (frame, share),
            self.poser.stage,
            &mut self.furniture,
            &mut self.props,
            &mut self.spool,
        )?;
        self.move_held_things(frame, &holdings)
    }

    fn move_furniture(&mut self, frame: u32, share: f32) -> io::Result<()> {
        for Furniture { first_track, stances: [before, after], .. } in &self.furniture {
            for ((track, before), after) in self.props[*first_track..].iter_mut().zip(before).zip(after) {
                let (from, to) = (before.transform, after.transform);
                let mut stance =
                    Stance { value: before.value + (after.value - before.value) * share, ..*after };
                if from != to {
                    let translation = from.translation.lerp(to.translation, share);
                    stance.transform =
                        Transform { rotation: from.rotation.lerp(to.rotation, share), translation };
                }
                track.set(frame, stance);
                self.spool.spill_if_full(&mut track.stream)?;
            }
        }
        Ok(())
    }

    fn move_held_things(&mut self, frame: u32, holdings: &[Holding]) -> io::Result<()> {
        let mut held = FxHashMap::default();
        for &Holding { hand, source: (owner, prop), transform } in holdings {
            let props = &self.furniture[owner].props;
            let stance = Stance { transform, is_shown: true, value: 0.0 };
            let index = self
                .held
                .get(&hand)
                .copied()
                .filter(|&it| self.props[it].source == (owner, prop))
                .unwrap_or_else(|| {
                    let name = format!("person {}.{}", hand.0, props[prop].name);
                    self.props.push(PropTrack::new(
                        name,
                        (owner, prop),
                        Stance { is_shown: false, ..stance },
                    ));
                    self.props.len() - 1
                });
            self.props[index].set(frame, stance);
            self.spool.spill_if_full(&mut self.props[index].stream)?;
            held.insert(hand, index);
        }
        for (hand, index) in std::mem::replace(&mut self.held, held) {
            if self.held.get(&hand) != Some(&index) {
                let track = &mut self.props[index];
                track.set(frame, Stance { is_shown: false, ..track.stance() });
                self.spool.close(&mut track.stream)?;
            }
        }
        Ok(())
    }

    pub fn prop(&self, track: &PropTrack) -> &Prop {
        &self.furniture[track.source.0].props[track.source.1]
    }
}

/// A part in a hand.
struct Holding {
    hand: (u64, usize),
    /// As in a [`PropTrack`].
    source: (usize, usize),
    transform: Transform,
}

fn holding(
    world: &World,
    posed: &Posed,
    side: Side,
    furniture: &[Furniture],
    objects: &[usize],
) -> Option<Holding> {
    let held: Held = posed.state?.hands[side as usize].holds?;
    let (owner, kind) = (objects[held.object?], PropKind::Part(world.scene().part_index(held)?));
    let (number, prop) = furniture[owner].props.iter().enumerate().find(|(_, prop)| prop.kind == kind)?;
    let [least, most] = prop.solid.bounds();
    let grip = posed.animator.holding(posed.figure, posed.pose, side, most.y - least.y)?;
    Some(Holding {
        hand: (posed.id(), side as usize),
        source: (owner, number),
        transform: grip * Transform { translation: -least.midpoint(most), ..Transform::IDENTITY },
    })
}

/// The names of a person's action and posture that its figure has no motion for. A gesture has that of its hand or its posture.
fn unplayed_by<'p>(posed: &Posed<'p>) -> impl Iterator<Item = &'p str> {
    let [action, posture] = posed.animator.unknown_names();
    let is_gesture =
        |state: &BodyState| state.posture.is_some() || state.hands.iter().any(|hand| hand.reach.is_some());
    let action = action.filter(|_| posed.state.is_some_and(|it| it.clip.is_some() && !is_gesture(it)));
    let posture = posture.filter(|_| posed.state.is_some_and(|it| it.posture.is_some()));
    action.into_iter().chain(posture).filter(|name| !["move_hand", "standing"].contains(name))
}
