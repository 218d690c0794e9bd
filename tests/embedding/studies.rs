//! Many seeds of one program.

use crowdc::report::Survey;
use crowdc::{Comparison, ErrorKind, Outcome, Program, Recording, Settings, Study, Sweep, World};

use crate::program;

fn dice() -> Program {
    program(
        "",
        r#"SMACHINE Main; { INITIAL s; STATES { s; {{ record("throw", uniform(1, 6)); finish(); }} } }"#,
    )
}

#[test]
fn a_study_is_the_same_on_any_number_of_threads() {
    let [one, three] = [1, 3].map(|threads| {
        let settings = Settings::new().interpreted(true).threads(threads);
        let (study, outcome) =
            Study::run(&dice(), &settings, 5..=9, |world| Recording::new(world).complete(world));
        outcome.unwrap();
        study
    });
    assert_eq!(one.records, three.records);
    assert!(three.runs.iter().map(|run| run.seed).eq(5..=9));
    assert!(one.missing.is_empty() && one.unfinished.is_empty());
    let throw = one.records["throw"];
    assert_eq!(throw.mean, one.runs.iter().map(|run| run.records["throw"].mean).sum::<f64>() / 5.0);
    assert!(throw.runs == 5 && throw.ci95.unwrap() > 0.0);

    let gathered = Study::from_runs(5..=6, one.runs[1..2].to_vec());
    assert_eq!((gathered.missing, gathered.records["throw"].ci95), (vec![5], None));
}

#[test]
fn a_study_keeps_the_runs_before_one_that_fails_or_is_interrupted() {
    for fails in [true, false] {
        let (study, outcome) = Study::run(&dice(), &Settings::new().threads(2), 1..=5, |world| {
            let mut recording = Recording::new(world);
            if world.seed() == 3 && fails {
                return Err(crowdc::Error::new(ErrorKind::Refused, "not this one"));
            }
            recording.run(world, 10, |world| world.seed() != 3)?;
            recording.finish(world)
        });
        assert_eq!((study.runs.len(), study.missing), (2, vec![3, 4, 5]));
        assert_eq!(outcome.err().map(|error| error.to_string()), fails.then(|| "not this one".into()));
    }
}

#[test]
fn a_percentile_of_runs_has_the_binomial_interval() {
    let settings = Settings::new().interpreted(true);
    let (study, _) = Study::run(&dice(), &settings, 1..=100, |world| Recording::new(world).complete(world));
    let mut throws: Vec<_> = study.runs.iter().map(|run| run.records["throw"].mean).collect();
    throws.sort_by(f64::total_cmp);
    // Of 100 samples, the 90th and the 100th hold the 95th percentile with a chance of 98%.
    let percentile = study.records["throw"].p95_of_runs;
    assert_eq!(
        (percentile.low, percentile.value, percentile.high),
        (Some(throws[89]), throws[94], Some(throws[99]))
    );

    let high_of =
        |count| Study::from_runs([], study.runs[..count].to_vec()).records["throw"].p95_of_runs.high;
    assert!(high_of(71).is_none() && high_of(72).is_some());
}

#[test]
fn outcomes_travel_as_bytes_and_are_gathered_in_any_order() {
    let scene = "WALKABLE (0 0) (10 4)  WALKABLE (0 6) (2 8)  out REGION (9 0) (10 4)
        SIMULATION DURATION 15  GROUP g SIZE 30 GOES TO out LEAVES";
    let outcomes = [1, 2, 3].map(|seed| {
        let mut world = World::new(&program(scene, ""), &Settings::new().seed(seed).tracing(true)).unwrap();
        let mut survey = Survey::new(&world);
        let mut recording = Recording::new(&world);
        recording.add(&world, &mut survey).unwrap();
        Outcome::new(0, recording.complete(&mut world).unwrap()).with_findings(survey.findings())
    });
    assert!(outcomes.iter().any(|outcome| !outcome.summary.troubles.is_empty()));
    let sent = outcomes.iter().rev().map(|outcome| Outcome::from_bytes(&outcome.to_bytes()).unwrap());
    let gathered = Comparison::from_outcomes(&Sweep::new(), 1..=4, sent);
    assert_eq!(gathered, Comparison::from_outcomes(&Sweep::new(), 1..=4, outcomes.clone()));
    assert_eq!(gathered.first_missing(), Some((0, 4)));
    assert_eq!(Outcome::from_bytes(&outcomes[0].to_bytes()[..99]).unwrap_err().kind(), ErrorKind::Refused);
}
