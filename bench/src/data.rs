//! Structs, lists and joined strings, against the plainest code that does the same.

use crowdc_runtime::Backend;

use crate::{load, medians, process_bytes, time_steps, verdict};

const STEPS: usize = 300;
const TURN: usize = 10;

/// Each is a name, and two machines' variables and bodies. The first uses the feature.
const PAIRS: [(&str, [(&str, &str); 2]); 2] = [
    (
        "a struct's fields",
        [
            (
                "Needs own;",
                "Needs gain = Needs(0.01 * own.meals, 0.02); own.hunger += gain.hunger; own.thirst += gain.thirst;
                 if (own.hunger + own.thirst > 1) { own.meals = own.meals % 7 + 1; own.hunger = 0; own.thirst *= 0.5; }
                 if (step() == 299) sum += own.meals;",
            ),
            (
                "float hunger, thirst; integer meals;",
                "float more_hunger = 0.01 * meals, more_thirst = 0.02; hunger += more_hunger; thirst += more_thirst;
                 if (hunger + thirst > 1) { meals = meals % 7 + 1; hunger = 0; thirst *= 0.5; }
                 if (step() == 299) sum += meals;",
            ),
        ],
    ),
    (
        "a list",
        [
            (
                "integer seen[..8]; integer total;",
                "if (size(seen) == 8) { total -= pop(seen); clear(seen); } push(seen, step());
                 for (integer item : seen) total += item;
                 if (step() == 299) sum += total;",
            ),
            (
                "integer count; integer seen[8]; integer total;",
                "if (count == 8) { total -= seen[--count]; count = 0; } seen[count++] = step();
                 for (integer index = 0; index < count; index++) total += seen[index];
                 if (step() == 299) sum += total;",
            ),
        ],
    ),
];

pub fn all() -> bool {
    println!("Deciding on one thread: ns per agent and step with the feature and without, and the ratio");
    let ratios = PAIRS.map(|(name, machines)| {
        let [with, without] = medians(|| time_both(machines));
        println!("  {name:<20}{with:>8.1}{without:>8.1}{:>8.2}", with / without);
        with / without
    });
    verdict("each within 1.1", ratios.iter().all(|&ratio| ratio <= 1.1)) & joined_strings()
}

fn time_both(machines: [(&str, &str); 2]) -> [f64; 2] {
    let mut worlds = machines.map(|(variables, body)| {
        let script = format!(
            "STRUCT Needs {{ float hunger, thirst; integer meals; }} GLOBAL integer sum;
             SMACHINE Person; {{ VARIABLES {{ {variables} }} INITIAL s; STATES {{ s; {{{{ {body} }}}} }} }}"
        );
        let scene = "IMPORT \"a.hpts\" GROUP everyone SIZE 10000 RUNS Person";
        load(&[("a.vic", scene), ("a.hpts", &script)], Backend::Jit, 1)
    });
    for _ in 0..STEPS / TURN {
        for world in &mut worlds {
            time_steps(world, TURN);
        }
    }
    assert_eq!(worlds[0].get(None, "sum").ok(), worlds[1].get(None, "sum").ok(), "both do the same work");
    worlds.map(|world| world.tally().deciding.as_secs_f64() * 1e9 / world.tally().agent_steps as f64)
}

fn joined_strings() -> bool {
    let script = "SMACHINE Crier; { INITIAL s; STATES { s; DO {{ while (true) { play(\"cry \" + step(), 0.1); record(\"turn \" + step() % 3, 1); } }} } }";
    let scene = "IMPORT \"a.hpts\" GROUP criers SIZE 4 RUNS Crier";
    let mut world = load(&[("a.vic", scene), ("a.hpts", script)], Backend::Jit, 1);
    let [early, late] = [10_000, 990_000].map(|steps| {
        time_steps(&mut world, steps);
        process_bytes("VmRSS").unwrap_or(f64::NAN)
    });
    println!("Four agents who join two strings in each step: the process's memory");
    println!("  after a million steps, {:.3} times that after 10,000", late / early);
    verdict("within 1.01", late <= 1.01 * early)
}
