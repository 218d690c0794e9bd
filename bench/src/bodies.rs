//! What poses and shots cost, and how exact the poses are.

use std::collections::HashMap;
use std::io::Seek;

use crowdc::figures::{Format, Poser, Shot};
use crowdc::{HandTarget, Program, Recording, Settings, World};
use glam::DVec3;

use crate::{example_scripts, figures_of_child, medians, process_bytes, seconds, verdict};

pub const CHILDREN: [&str; 2] = ["--short-shot-as-child", "--long-shot-as-child"];
const FPS: f64 = 24.0;

/// The station with 2,000 travellers, stepped at the frame rate.
fn station() -> Program {
    example_scripts("station").constant("travellers", "2000").dt(1.0 / FPS).compile().expect("it compiles")
}

fn world_of(program: &Program) -> World {
    World::new(program, &Settings::new().threads(1)).expect("it loads")
}

pub fn all() -> bool {
    [exactness(), posing(), exporting()].iter().all(|&is_met| is_met)
}

fn exactness() -> bool {
    let program = example_scripts("fruit").dt(1.0 / 30.0).compile().expect("it compiles");
    let mut world = world_of(&program);
    let (mut poser, mut paths, mut prints) = (Poser::new(&world), HashMap::new(), HashMap::new());
    let (mut slide, mut miss, mut jerk) = (0.0_f64, 0.0_f64, 0.0_f64);
    while world.time() < 90.0 {
        world.step().expect("it runs");
        poser.record(&world);
        let states: HashMap<_, _> = world.body_states().map(|it| (it.id, it)).collect();
        poser.pose(&world, 1.0, |person| {
            let now = Vec::from_iter(person.joints().map(|joint| DVec3::from(joint.position)));
            let path: &mut Vec<Vec<DVec3>> = paths.entry(person.id()).or_default();
            if let [.., first, second] = &path[..] {
                jerk = (0..now.len())
                    .map(|at| now[at].distance(2.0 * second[at] - first[at]))
                    .fold(jerk, f64::max);
            }
            let toes = person.joints().zip(&now).filter(|(joint, _)| joint.name.ends_with("toes"));
            for ((joint, &at), is_planted) in toes.zip(person.planted_feet()) {
                let key = (person.id(), joint.name.starts_with("left"));
                match is_planted {
                    true => slide = slide.max((at - *prints.entry(key).or_insert(at)).truncate().length()),
                    false => _ = prints.remove(&key),
                }
            }
            path.push(now);
            for (hand, grip) in states[&person.id()].hands.into_iter().zip(person.grips()) {
                let reach = hand.reach.filter(|it| world.time() > it.start + it.length - 1e-6);
                if let Some((HandTarget::Point(target), grip)) = reach.map(|it| it.target).zip(grip) {
                    miss = miss.max(DVec3::from(grip).distance(target.into()));
                }
            }
        });
    }
    println!("The fruit example's 20 guests for 90 s, at 30 frames a second");
    println!("  the toes of a planted foot move by at most {:.1} cm, as it rolls too", 100.0 * slide);
    println!("  a hand ends at most {:.2} cm from its target", 100.0 * miss);
    println!("  a joint's movement differs by at most {:.1} cm from that of the frame before", 100.0 * jerk);
    verdict("under 2 cm, 2 cm and 15 cm", slide < 0.02 && miss < 0.02 && jerk < 0.15)
}

fn posing() -> bool {
    let program = example_scripts("station").constant("travellers", "2000").compile().expect("it compiles");
    let [ratio, each] = medians(|| {
        let mut world = world_of(&program);
        crate::time_hosted_steps(&mut world, 300);
        let (mut poser, mut stepping, mut posing, mut poses) = (Poser::new(&world), 0.0, 0.0, 0.0);
        for _ in 0..200 {
            stepping += crate::time_hosted_steps(&mut world, 1);
            posing += seconds(|| {
                poser.record(&world);
                poser.pose(&world, 1.0, |person| poses += f64::from(std::hint::black_box(person).id() > 0));
            });
        }
        [posing / stepping, posing / poses]
    });
    println!("Posing the station's 2,000 travellers, on one thread");
    println!("  a pose takes {:.0} ns, which is {ratio:.1} times an agent's step", each * 1e9);
    verdict("at most 10 times", ratio <= 10.0)
}

/// Gives the seconds that it takes, and the bytes of the file.
fn run(program: &Program, duration: f64, format: Option<Format>) -> [f64; 2] {
    let (mut world, mut file) = (world_of(program), tempfile::tempfile().expect("it opens"));
    let mut shot = format.map(|format| Shot::new(format, FPS).expect("the rate is sound"));
    let taken = seconds(|| {
        let mut recording = Recording::new(&world);
        shot.iter_mut().for_each(|shot| recording.add(&world, shot).expect("it starts"));
        world.on_own_thread(|world| {
            while world.time() < duration {
                world.step().and_then(|()| recording.update(world)).expect("it runs");
            }
        });
        drop(recording);
        shot.iter_mut().for_each(|shot| shot.write(&file).expect("it is written"));
    });
    [taken, file.stream_position().expect("it has a length") as f64]
}

pub fn export_as_child(duration: f64) {
    run(&station(), duration, Some(Format::Glb));
    println!("{}", process_bytes("VmHWM").unwrap_or(f64::NAN));
}

fn exporting() -> bool {
    let program = station();
    let [gltf, gltf_bytes, usd, usd_bytes] = medians(|| {
        let [[bare, _], gltf, usd] =
            [None, Some(Format::Glb), Some(Format::Usd)].map(|it| run(&program, 60.0, it));
        [gltf[0] / bare, gltf[1], usd[0] / bare, usd[1]]
    });
    let [[short], [long]] = CHILDREN.map(figures_of_child);
    println!("A minute of them as a shot, at {FPS} frames a second");
    println!("  glTF takes {gltf:.1} times as long as the run, and has {:.0} MB", gltf_bytes / 1e6);
    println!("  USD takes {usd:.1} times as long, and has {:.0} MB", usd_bytes / 1e6);
    println!("  memory peaks at {:.0} MB for 15 s, and {:.0} MB for 60 s", short / 1e6, long / 1e6);
    let is_flat = long < 1.5 * short;
    verdict("under 30 times, in flat memory", gltf.max(usd) < 30.0 && is_flat)
}
