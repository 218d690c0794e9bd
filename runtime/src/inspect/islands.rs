//! The ground that is cut off from where a scene's people come and go.

use std::collections::BTreeSet;

use crowdc_compiler::scene::{Origin, Scene};
use crowdc_motion::{Island, PlaceId, find_islands};

use crate::layout::location_of;
use crate::state::shared::Shared;

pub fn islands(shared: &Shared) -> Vec<Island> {
    let scene = &shared.program.scene;
    let mut starts: Vec<_> = shared.people().map(|it| shared.motion.location(it.agent.slot())).collect();
    let mut tagged: BTreeSet<u32> = scene.tags.iter().flat_map(|tag| tag.places.iter().copied()).collect();
    for group in &scene.groups {
        match &group.origin {
            Origin::Points(points) => starts.extend(points.iter().map(|&(point, _)| location_of(point))),
            Origin::Place(place) => {
                starts.push(shared.motion.place_location(PlaceId(*place)));
                tagged.remove(place);
            }
            Origin::Anywhere => {}
        }
    }
    let walks = shared.program.brief.walks.iter();
    let goals: BTreeSet<u32> = walks.flat_map(|walk| &walk.places).copied().collect();
    let goals = if goals.is_empty() { tagged } else { goals };
    let goals: Vec<_> = goals.into_iter().map(PlaceId).collect();
    find_islands(&shared.motion.survey(), &starts, &goals, Scene::DEFAULT_RADIUS)
}
