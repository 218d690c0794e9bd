//! Counting the bodies in areas.

use crowdc_motion::{Area, Layout, Order, Slot};
use fastrand::Rng;

use crate::plans::{area, at, boxes, direction};
use crate::scene::Scene;
use crate::seeds;

#[test]
fn counts_and_changes_match_a_look_at_every_body() {
    for seed in seeds(3) {
        let mut rng = Rng::with_seed(seed);
        let mut draw = || {
            let (x, y, side) =
                (rng.f64() * 40.0 - 25.0, rng.f64() * 40.0 - 25.0, [0.5, 3.0, 60.0][rng.usize(..3)]);
            (rng.u32(..2), [x, y, x + side, y + side])
        };
        let zone = |&(floor, corners): &(u32, [f64; 4])| Area { floor, ..area(corners) };
        let mut zones: Vec<_> = (0..90).map(|_| draw()).collect();
        let floors = vec![boxes(&[[-20.0, -20.0, 20.0, 20.0]], &[]); 2];
        let mut scene = Scene::of(
            &Layout { floors, zones: zones.iter().map(zone).collect(), ..Layout::default() },
            seed,
            0.1,
        );
        for i in 0..100 {
            let slot = scene.person(f64::from(i % 10) * 3.0 - 15.0, f64::from(i / 10) * 3.0 - 15.0);
            scene.motion.order(slot, Order::Steer(direction(i.into())));
        }
        let mut counts = vec![0; zones.len()];
        for step in 0..102 {
            zones[step % 90] = draw();
            scene.motion.set_zone(step as u32 % 90, &zone(&zones[step % 90]));
            scene.bodies.pop().into_iter().for_each(|slot| scene.motion.remove(slot));
            scene.step();
            let count = |&(floor, [west, south, east, north]): &(u32, [f64; 4])| {
                let is_inside = |&&slot: &&Slot| {
                    let position = scene.motion.position(slot);
                    floor == 0 && position == position.clamp(at(west, south), at(east, north))
                };
                scene.bodies.iter().filter(is_inside).count() as u32
            };
            let before = std::mem::replace(&mut counts, zones.iter().map(count).collect());
            let changed: Vec<u32> = (0..90).filter(|&i| before[i as usize] != counts[i as usize]).collect();
            assert_eq!((0..90).map(|i| scene.motion.zone_count(i)).collect::<Vec<_>>(), counts);
            assert_eq!(scene.motion.changed_zones(), changed);
        }
    }
}
