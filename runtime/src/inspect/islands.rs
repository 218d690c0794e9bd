//! The ground that is cut off from where a scene's people come and go.

use std::collections::BTreeSet;

use crowdc_compiler::scene::{Origin, Scene};
use crowdc_motion::{Island, PlaceId, find_islands};

use crate::layout::location_of;
use crate::state::shared::Shared;

pub fn islands(shared: &Shared) -> Vec<Island> {
    let scene = &shared.program.scene;
    let mut starts: Vec<_> = shared.embodied().map(|it| shared.motion.location(it.agent.slot())).collect();
    let mut goals: BTreeSet<u32> = scene.tags.iter().flat_map(|tag| tag.places.iter().copied()).collect();
    for group in &scene.groups {
        match &group.origin {
            Origin::Points(points) => starts.extend(points.iter().map(|&(point, _)| location_of(point))),
            Origin::Place(place) => {
                starts.push(shared.motion.place_location(PlaceId(*place)));
                goals.remove(place);
            }
            Origin::Anywhere => {}
        }
    }
    goals.extend(shared.program.brief.walks.iter().map(|walk| walk.place));
    let goals: Vec<_> = goals.into_iter().map(PlaceId).collect();
    find_islands(&shared.motion.survey(), &starts, &goals, Scene::DEFAULT_RADIUS)
}
