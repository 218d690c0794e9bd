//! The frames of a shot, and its limits. `tests/shots` and `python/tests` give the files to their formats' own checkers.

use crowdc::figures::{Format, Shot};
use crowdc::{Error, Recording, Scripts, Settings, World};
use serde_json::Value;

fn file_of(mut shot: Shot, settings: &Settings) -> Result<Vec<u8>, Error> {
    let program =
        Scripts::new().file(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/shots/scene.vic")).compile()?;
    let mut world = World::new(&program, settings)?;
    let mut recording = Recording::new(&world);
    recording.add(&world, &mut shot)?;
    recording.complete(&mut world)?;
    let mut file = Vec::new();
    shot.write(&mut file).map(|()| file)
}

#[test]
fn any_frame_rate_and_span_give_their_frames() {
    for (fps, span, frames) in
        [(24.0, 0.0..=99.0, 289), (29.97, 2.0..=4.0, 60), (0.5, 7.05..=12.0, 3), (7.0, 3.0..=3.0, 1)]
    {
        let file = file_of(Shot::new(Format::Gltf, fps).unwrap().span(span), &Settings::new()).unwrap();
        let file: Value = serde_json::from_slice(&file).unwrap();
        let samplers = file["animations"][0]["samplers"].as_array().unwrap();
        let times = samplers.iter().map(|it| &file["accessors"][it["input"].as_u64().unwrap() as usize]);
        let longest = times.max_by_key(|it| it["count"].as_u64()).unwrap();
        assert_eq!(longest["count"], frames);
        assert!((longest["max"][0].as_f64().unwrap() - f64::from(frames - 1) / fps).abs() < 1e-5);
    }
}

#[test]
fn a_span_has_the_same_poses_as_the_whole() {
    let last_poses = |span| {
        let file = file_of(Shot::new(Format::Usd, 8.0).unwrap().span(span), &Settings::new()).unwrap();
        let text = String::from_utf8(file).unwrap();
        let tracks = text.split("rotations.timeSamples").skip(1).map(|it| it.split_once(",\n}").unwrap().0);
        tracks.map(|track| track.rsplit_once(':').unwrap().1.to_owned()).collect::<Vec<_>>()
    };
    let (whole, late) = (last_poses(0.0..=12.0), last_poses(11.0..=12.0));
    assert!(late.len() == 5 && late.iter().all(|pose| whole.contains(pose)));
}

#[test]
fn both_engines_and_any_threads_give_the_same_bytes() {
    for format in [Format::Glb, Format::Usd] {
        let [native, interpreted] =
            [Settings::new().threads(2), Settings::new().threads(1).interpreted(true)]
                .map(|settings| file_of(Shot::new(format, 5.0).unwrap(), &settings).unwrap());
        assert!(native == interpreted);
    }
}

#[test]
fn an_oversize_or_empty_shot_says_so() {
    for format in [Format::Glb, Format::Gltf, Format::Usd] {
        let failure = |shot| file_of(shot, &Settings::new()).unwrap_err().to_string();
        let large = failure(Shot::new(format, 240.0).unwrap().max_bytes(1_000_000));
        assert!(large.contains("passes 1 MB") && large.contains("take fewer frames a second"), "{large}");
        let late = failure(Shot::new(format, 24.0).unwrap().span(14.0..=20.0));
        assert!(late.contains("the span that begins at 14 s"), "{late}");
    }
}
