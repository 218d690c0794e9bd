//! Roads are thrown down at random, so they meet at any angle and overlap as no real ones do.

use crowdc_streets::{Grid, Kind, Kinds, Map, Mark, Marking, Measures, Profile, Side, Streets};
use glam::DVec2;

use crate::run::Run;

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("CROWDC_SEEDS").map_or(24, |it| it.parse().expect("CROWDC_SEEDS is a number"))
}

fn random_profile(random: &mut fastrand::Rng) -> Profile {
    let lanes = [1, 1, 1, 2, 2, 3][random.usize(..6)];
    let is_one_way = random.u8(..4) == 0;
    let has_cycle_lanes = random.u8(..5) == 0;
    Profile {
        lanes: [lanes, if is_one_way { 0 } else { lanes }],
        cycle_lanes: [has_cycle_lanes, has_cycle_lanes && !is_one_way],
        limit: 8.0 + 14.0 * random.f64(),
        rank: random.u8(1..6),
        ..Profile::STREET
    }
}

pub fn random_town(seed: u64) -> Map {
    let random = &mut fastrand::Rng::with_seed(seed);
    let grid = Grid {
        blocks: [random.u32(1..4), random.u32(1..4)],
        spacing: 50.0 + 70.0 * random.f64(),
        profile: Profile { lanes: [random.u8(1..3); 2], ..Profile::STREET },
        has_signals: random.bool(),
    };
    let mut map = if seed.is_multiple_of(3) { grid.map() } else { Map::default() };
    map.side = if random.bool() { Side::Left } else { Side::Right };
    let point = |random: &mut fastrand::Rng| DVec2::new(random.f64(), random.f64()) * 400.0 - 50.0;
    for _ in 0..random.usize(2..7) {
        let points: Vec<_> = (0..random.usize(2..5)).map(|_| point(random)).collect();
        let profile = match random.u8(..10) {
            0 => Profile::RAILS,
            1 => Profile { layer: 1, ..random_profile(random) },
            2 => Profile { kinds: Kinds::ROAD | Kinds::TRAMS, ..random_profile(random) },
            _ => random_profile(random),
        };
        map.draw_road("road", &points, profile);
    }
    for _ in 0..40 {
        let mark = [
            Mark::Signal,
            Mark::Crossing(Marking::Zebra),
            Mark::GiveWay,
            Mark::Roundabout(10.0 + 10.0 * random.f64()),
        ];
        map.marks.push((point(random), mark[random.usize(..4)]));
    }
    map
}

/// Some have the largest measures of their kind.
pub fn mixed_fleet(count: usize) -> impl Iterator<Item = Measures> {
    let largest =
        |kind: Kind, length| Measures { length, width: *kind.widths().end(), ..kind.usual_measures() };
    let [car, lorry, bicycle, bus, tram] = Kind::ALL.map(Kind::usual_measures);
    let shares = [
        (tram, 1),
        (largest(Kind::Bus, 18.0), 1),
        (bus, 1),
        (largest(Kind::Lorry, 12.0), 1),
        (lorry, 1),
        (bicycle, 3),
        (largest(Kind::Car, 5.2), 4),
        (car, 12),
    ];
    shares
        .into_iter()
        .flat_map(move |(measures, share)| std::iter::repeat_n(measures, (count * share).div_ceil(24)))
}

/// This town has rings of short lanes, and far too many vehicles.
#[test]
fn a_gridlock_is_broken() {
    let map = random_town(63);
    let mut run = Run::new(&Streets::build(&map), mixed_fleet((map.lane_kilometres() * 25.0) as usize), 63);
    for _ in 0..150 {
        (0..100).for_each(|_| run.step());
        assert_eq!(run.collision(), None);
    }
    let towed: u64 = run.traffic.state().present().map(|(_, it)| it.log.towed).sum();
    let arrivals = run.arrivals;
    (0..3000).for_each(|_| run.step());
    assert!(towed > 0 && run.arrivals > arrivals + 20, "{towed} towed; {arrivals}, then {}", run.arrivals);
}

#[test]
fn vehicles_of_all_kinds_never_touch_and_never_lock() {
    let mut problems = Vec::new();
    for seed in seeds() {
        let map = random_town(seed);
        let streets = Streets::build(&map);
        let mut run = Run::new(&streets, mixed_fleet((map.lane_kilometres() * 15.0) as usize), seed);
        let collision = (0..7000).find_map(|step| {
            run.step();
            (step % 2 == 0).then(|| run.collision()).flatten()
        });
        let stuck = run.stuck();
        assert!(run.arrivals > run.fleet.len() / 2, "seed {seed}: only {} arrivals", run.arrivals);
        problems.extend(collision.map(|it| format!("seed {seed}: {it}")));
        problems.extend((!stuck.is_empty()).then(|| {
            format!(
                "seed {seed}: {} are stuck: {:?}",
                stuck.len(),
                stuck.iter().filter(|it| !it.ends_with("Queue")).take(6).collect::<Vec<_>>()
            )
        }));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}
