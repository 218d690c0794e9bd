//! Vehicles and people on the streets, as a host sees them.

mod changing;
mod driving;
mod sharing;
mod validation;

use crowdc::{Program, Scripts, Vehicle, World};
use glam::DVec2;

fn town(scene: &str, machines: &str) -> Program {
    crate::program(&format!("IMPORT \"std/traffic.hpts\"\n{scene}"), machines)
}

fn city() -> Program {
    Scripts::new().file(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/city/city.vic")).compile().unwrap()
}

/// The metres from a point to a vehicle's body.
fn clearance(body: &Vehicle, point: DVec2) -> f64 {
    let own =
        (DVec2::from(body.heading) * DVec2::new(1.0, -1.0)).rotate(point - DVec2::from_slice(&body.position));
    (own.abs() - DVec2::new(body.length, body.width) / 2.0).max(DVec2::ZERO).length()
}

/// Takes so many seconds of steps, in which no vehicle may touch another, or anybody who does not ride.
fn run_safely(world: &mut World, seconds: usize) {
    for _ in 0..2 * seconds {
        crate::run(world, 5);
        let bodies: Vec<_> = world.vehicle_views().flat_map(|view| view.sections()).collect();
        for agent in world.agent_views().filter(|it| !it.is_riding()) {
            let [x, y, height] = agent.body().position;
            let hit = bodies
                .iter()
                .find(|it| (it.position[2] - height).abs() < 2.0 && clearance(it, DVec2::new(x, y)) < 0.15);
            assert!(hit.is_none(), "{agent:?} is hit at {} s by {hit:?}", world.time());
        }
        for body in &bodies {
            let (centre, heading) = (DVec2::from_slice(&body.position), DVec2::from(body.heading));
            let corners =
                [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0], [0.0, 0.0]].map(|[along, across]| {
                    centre + heading.rotate(DVec2::new(along * body.length, across * body.width) / 2.0)
                });
            let others = bodies
                .iter()
                .filter(|it| it.id != body.id && (it.position[2] - body.position[2]).abs() < 1.5);
            let hit =
                others.into_iter().find(|it| corners.iter().any(|&corner| clearance(it, corner) == 0.0));
            assert!(hit.is_none(), "{body:?} is hit at {} s by {hit:?}", world.time());
        }
    }
}

fn only_vehicle(world: &World) -> Vehicle {
    let [only] = Vec::from_iter(world.vehicles())[..] else { panic!("there is not just one vehicle") };
    only
}
