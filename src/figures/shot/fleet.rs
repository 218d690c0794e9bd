//! Records vehicles as props. Those that look alike share their meshes.

use std::collections::BTreeMap;
use std::io;

use crowdc_figures::Transform;
use glam::{DQuat, DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::spool::Spool;
use super::take::Furniture;
use super::tracks::PropTrack;
use crate::figures::set::{Prop, PropKind, Stance, colours_of, vehicle_model};
use crate::figures::stage::{self, Stage};
use crate::{Vehicle, VehicleKind, World};

/// A vehicle's id, and the number of one of its sections.
type Section = (u64, usize);
/// A kind, the centimetres of its length and width, and its paint.
type Model = (VehicleKind, [u32; 2], [u8; 3]);

#[derive(Default)]
pub struct Fleet {
    /// The sections at the last two steps.
    steps: [BTreeMap<Section, Vehicle>; 2],
    /// The first of the two tracks of each section in the last frame.
    tracks: BTreeMap<Section, usize>,
    /// Indices into the take's furniture.
    models: FxHashMap<Model, usize>,
}

impl Fleet {
    pub fn record(&mut self, world: &World) {
        self.steps.swap(0, 1);
        let sections = world.vehicle_views().flat_map(|view| view.sections().enumerate());
        self.steps[1] = sections.map(|(number, body)| ((body.id, number), body)).collect();
    }

    /// Adds the frame that lies so far into the last step.
    pub fn add_frame(
        &mut self,
        (frame, share): (u32, f64),
        stage: Stage,
        furniture: &mut Vec<Furniture>,
        props: &mut Vec<PropTrack>,
        spool: &mut Spool,
    ) -> io::Result<()> {
        let [before, after] = &self.steps;
        for (section, body) in after {
            let stance = stance_between(before.get(section).unwrap_or(body), body, share, stage);
            let first = *self.tracks.entry(*section).or_insert_with(|| {
                let source = model_of(&mut self.models, body, furniture);
                for (number, prop) in furniture[source].props.iter().enumerate() {
                    let part = if section.1 == 0 { String::new() } else { format!(" {}", section.1 + 1) };
                    let name = format!("{} {}.{}{part}", body.kind.name(), body.id, prop.name);
                    props.push(PropTrack::new(name, (source, number), Stance { is_shown: false, ..stance }));
                }
                props.len() - 2
            });
            for track in &mut props[first..first + 2] {
                track.set(frame, stance);
                spool.spill_if_full(&mut track.stream)?;
            }
        }
        for (_, first) in self.tracks.extract_if(.., |section, _| !after.contains_key(section)) {
            for track in &mut props[first..first + 2] {
                track.set(frame, Stance { is_shown: false, ..track.stance() });
                spool.close(&mut track.stream)?;
            }
        }
        Ok(())
    }
}

fn model_of(models: &mut FxHashMap<Model, usize>, body: &Vehicle, furniture: &mut Vec<Furniture>) -> usize {
    let colours = colours_of(body.kind);
    let paint = colours[(body.id % colours.len() as u64) as usize];
    let size = [body.length, body.width].map(|metres| (100.0 * metres).round() as u32);
    *models.entry((body.kind, size, paint)).or_insert_with(|| {
        let solids = vehicle_model(body.kind, body.length, body.width, paint);
        let props =
            solids.into_iter().zip(["paint", "trim"]).enumerate().map(|(index, (solid, name))| Prop {
                name: name.into(),
                kind: PropKind::Part(index),
                solid,
                is_only_held: false,
                frames: Vec::new(),
            });
        furniture.push(Furniture::of_no_object(props.collect()));
        furniture.len() - 1
    })
}

fn stance_between(from: &Vehicle, to: &Vehicle, share: f64, stage: Stage) -> Stance {
    let heading = DVec2::from(from.heading).lerp(to.heading.into(), share);
    let pitch = libm::atan(from.slope + (to.slope - from.slope) * share);
    let turn = DQuat::from_rotation_z(libm::atan2(heading.y, heading.x)) * DQuat::from_rotation_y(-pitch);
    let translation = stage.point(DVec3::from(from.position).lerp(to.position.into(), share));
    Stance {
        transform: Transform { rotation: stage::rotation(turn), translation },
        is_shown: true,
        value: 0.0,
    }
}
