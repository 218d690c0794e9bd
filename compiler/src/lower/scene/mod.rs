//! The scene: what the `.vic` files declare.

mod characters;
pub mod claims;
mod floor_plan;
pub mod groups;
mod landmarks;
mod levels;
mod matching;
mod objects;
mod obstacles;
mod parts;
mod places;
mod plan_files;
mod reactions;
mod rules;
mod scenarios;
pub mod settings;
mod stairs;
pub mod streets;
mod traits;
pub mod unrolling;
mod vehicles;

use crowdc_grammar::vic::tree::Item;

use super::agent::archetypes::Archetypes;
use super::code::Code;
use super::context::unit::Unit;
use super::object::blueprint::Blueprints;
use floor_plan::{FloorPlan, floors_of};
use groups::{GroupLowering, check_crowd_size};
use objects::place_object;
use places::lower_place;
use rules::lower_rules;
use scenarios::{add_default_scenario, add_scenario, add_test};
use settings::check_units;
use traits::lower_deal;

pub fn lower_scene<'a>(unit: &mut Unit<'a>, archetypes: &mut Archetypes<'a>, group_names: Vec<String>) {
    let plan = lower_ground(unit);
    // Groups, scenarios and shares need to know the places.
    let mut groups = GroupLowering { plan: &plan, archetypes, names: group_names, groups: Vec::new() };
    for (script, item) in unit.scripts.vic_items() {
        match item {
            Item::Group(group) => groups.lower_group(unit, script, group),
            Item::Scenario(call) => add_scenario(unit, script, call),
            Item::Deal(share, given) => lower_deal(&mut Code::new(unit, script), share, given),
            _ => {}
        }
    }
    unit.program.scene.groups = groups.groups;
    unit.program.scene.floors = plan.floors;
    unit.program.scene.level = plan.level;
    unit.program.scene.stairs = plan.stairs;
    unit.program.scene.seams = obstacles::divided_seams(&unit.program.scene);
    characters::lower_characters(unit);
    lower_rules(unit);
    check_crowd_size(&unit.program, &mut unit.reporter);
    add_default_scenario(unit);
    add_test(unit);
}

/// Lowers the floors, and all that stands on them: stairs, objects and places.
fn lower_ground(unit: &mut Unit) -> FloorPlan {
    let mut plan = match levels::has_level(unit) {
        true => levels::lower_level(unit),
        false => FloorPlan { floors: floors_of(unit), ..FloorPlan::default() },
    };
    let mut blueprints = Blueprints::default();
    blueprints.check_all(unit);
    let mut places = 0;
    let mut objects = 0;
    for (script, item) in unit.scripts.vic_items() {
        let mut code = Code::new(unit, script);
        match item {
            Item::Walkable(shape, height) if !plan.is_level => {
                plan.add_shape(&mut code, shape, *height, true)
            }
            Item::Obstacle { shape, height, tall } => plan.add_obstacle(&mut code, shape, *height, *tall),
            Item::Stairs(stairs) => {
                plan.add_stairs(&mut code, stairs);
            }
            Item::Object(object) => {
                place_object(unit, &plan, &mut blueprints, script, object, objects);
                objects += 1;
            }
            Item::Place(place) => {
                lower_place(&mut code, &plan, place, places);
                places += 1;
            }
            Item::Units { span, .. } => check_units(script, *span, &mut unit.reporter),
            _ => {}
        }
    }
    plan.add_streets(unit);
    plan.check_corners(&mut unit.reporter);
    plan_files::check_origins(&plan.files, &plan.floors, &mut unit.reporter);
    plan
}
