//! In random buildings, everyone gets to their exit, or is counted as trapped and truly has no way.
//!
//! `CROWDC_SEEDS=3000` tries that many, from `CROWDC_FIRST_SEED` on. The scripts of one that fails are written to
//! `target/tmp`, for `crowdc run`.

mod flood;
mod people;
mod plan;

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, thread};

use crowdc_runtime::{Backend, Happening, Phase, Settings, World};
use flood::Flood;
use glam::DVec2;
use people::{Building, LAST_CHANGE};

/// A building is locked when nobody has got any further for this many seconds.
const STANDSTILL: f64 = 400.0;
/// It is at rest when all who are left have been trapped for longer than anybody waits for a goal on the way.
const AT_REST: f64 = 130.0;
const LONGEST_RUN: f64 = 6000.0;

/// Gives how many have left, and how many are trapped.
fn run(seed: u64, building: &Building) -> Result<[usize; 2], String> {
    let program = crate::program(&[("a.vic", &building.scene), ("people.hpts", &building.machines)]);
    let backend = if seed.is_multiple_of(8) { Backend::Jit } else { Backend::Interpreter };
    let settings = Settings { tracing: true, threads: 1, backend, ..Settings::default() };
    let mut world = World::new(program, &settings).map_err(|error| format!("{error:?}"))?;
    let groups = world.on_own_thread(|world| run_to_rest(world, building))?;
    let mut floods = BTreeMap::new();
    for agent in world.agents() {
        let group = groups[&agent.id];
        let flood = floods.entry(group).or_insert_with(|| Flood::new(building, &building.groups[group]));
        if flood.has_way(DVec2::from(agent.position).extend(agent.height)) {
            return Err(format!("{agent:?} counts as trapped, but has a way; {:?}", world.troubles()));
        }
    }
    Ok([world.tally().left as usize, world.population()])
}

/// Gives the declared group of each who is left.
fn run_to_rest(world: &mut World, building: &Building) -> Result<BTreeMap<u64, usize>, String> {
    let (mut groups, mut visited) = (BTreeMap::new(), BTreeMap::new());
    let (mut last_progress, mut last_free) = (LAST_CHANGE, LAST_CHANGE);
    while !world.is_over() {
        world.step().map_err(|fault| format!("{fault:?}"))?;
        let time = world.steps() as f64 * world.program().scene.dt;
        for (_, id, happening) in world.drain_trace() {
            match happening {
                Happening::Spawn { group } => {
                    _ = groups.insert(id, group.and_then(|it| it.family).unwrap() as usize)
                }
                Happening::Arrive { place } => _ = visited.insert(id, place as usize),
                Happening::Leave { .. } if visited.get(&id) == Some(&building.groups[groups[&id]].exit) => {}
                Happening::Leave { .. } => {
                    return Err(format!("#{id} has left at {time} s, and not by its exit"));
                }
                Happening::Interaction { phase: Phase::End, .. } if id > 0 => {}
                _ => continue,
            }
            last_progress = last_progress.max(time);
        }
        if !world.steps().is_multiple_of(10) {
            continue;
        }
        if world.trapped().len() < world.population() {
            last_free = last_free.max(time);
        }
        if time > last_free + AT_REST {
            break;
        }
        if time > LONGEST_RUN || time > last_progress + STANDSTILL {
            return Err(format!(
                "locked at {time} s with {} left: {:?}",
                world.population(),
                world.troubles()
            ));
        }
    }
    Ok(groups)
}

/// In the first, two people are pushed onto an escalator. In the second, one is wedged beside a closed place.
/// In the third, a lift's line is laid out while its landing is closed. In the next two, the trapped fill a goal that
/// lies mostly in a wall. Then a floor gets another navmesh while people bypass one of its portals. In the last two, people are
/// drawn to and fro through a door, and after companions who have gone.
#[test]
fn rare_jams_clear() {
    for seed in [96, 2833, 288, 934, 959, 812, 1035, 1512] {
        let [left, _] = run(seed, &Building::new(seed)).unwrap();
        assert!(left > 0);
    }
}

#[test]
fn everyone_arrives_or_is_trapped() {
    let number = |name, default| std::env::var(name).map_or(default, |text: String| text.parse().unwrap());
    let (first, count) = (number("CROWDC_FIRST_SEED", 0), number("CROWDC_SEEDS", 12));
    let try_one = |seed: u64| {
        let building = Building::new(seed);
        run(seed, &building).inspect_err(|fault| {
            let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("building-{seed}"));
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join("a.vic"), &building.scene).unwrap();
            fs::write(folder.join("people.hpts"), &building.machines).unwrap();
            eprintln!("seed {seed}: {fault}");
        })
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let results: Vec<_> = thread::scope(|scope| {
        let share =
            move |core| (first..first + count).skip(core).step_by(cores).map(try_one).collect::<Vec<_>>();
        let workers: Vec<_> = (0..cores).map(|core| scope.spawn(move || share(core))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    let [left, trapped] =
        [0, 1].map(|part| results.iter().flatten().map(|counts| counts[part]).sum::<usize>());
    let failed = results.iter().filter(|result| result.is_err()).count();
    eprintln!("{count} buildings: {left} people left, {trapped} are trapped, {failed} buildings failed");
    assert_eq!(failed, 0);
    assert!(left > 50 * count as usize, "too tame");
}
