//! Both engines print, trace and fail alike, and end in the same state, which a snapshot keeps.
#![no_main]

use crowdc::{ErrorKind, World};
use crowdc_fuzz::{compile, settings};
use libfuzzer_sys::Corpus;

const STEPS: u64 = 40;
/// Larger crowds are only slower.
const MOST_AGENTS: usize = 100;

libfuzzer_sys::fuzz_target!(|input: &[u8]| -> Corpus {
    let Some(program) = compile(input) else { return Corpus::Reject };
    let Ok(mut interpreted) = World::new(&program, &settings(true)) else { return Corpus::Reject };
    let mut native = World::new(&program, &settings(false)).expect("the interpreter has started");
    for _ in 0..STEPS {
        if native.agents().count() > MOST_AGENTS {
            return Corpus::Reject;
        }
        let [one, other] = [&mut interpreted, &mut native].map(|world| {
            let fault = world.step().err().map(|error| error.to_string());
            (fault, world.take_printed(), format!("{:?}", world.take_events()), world.hash())
        });
        assert_eq!(one, other);
        if one.0.is_some() {
            if let Err(error) = World::restore(&program, &settings(true), &native.save()) {
                assert_ne!(error.kind(), ErrorKind::Refused, "{error}");
            }
            return Corpus::Keep;
        }
    }
    let (restored, _) =
        World::restore(&program, &settings(true), &native.save()).expect("it has just been saved");
    assert_eq!(restored.hash(), native.hash());
    Corpus::Keep
});
