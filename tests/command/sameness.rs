//! In every example, at any step: a snapshot, a rewind, a question and an edit that changes nothing leave the hash alone.

use std::fs;

use fastrand::Rng;

use crate::project::Project;
use crate::run::{OUTPUTS, Run};

/// It gives other numbers to the machines, functions, strings and events of the scripts that come after it.
const UNUSED: &str = r#"
ENUM Unused { unused_a, unused_b };
FUNCTION void say_unused() {{ print("never", "said"); }}
SMACHINE Bystander;
{
  INITIAL idle;
  STATES { idle; {{ say_unused(); }} over; }
  TRANSITION idle -> over: EVENT never_sent;
}
"#;

/// `CROWDC_SEEDS` tries more.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("CROWDC_SEEDS").map_or(1, |count| count.parse().unwrap())
}

/// Calls `check` with each example, its options, and a source of chance.
fn in_each_example(check: impl Fn(&Project, &str, &mut Rng)) {
    for folder in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap().map(Result::unwrap)
    {
        let name = folder.file_name().into_string().unwrap();
        let fewer = match name.as_str() {
            "station" => "--set travellers=200",
            "metro" => "--set growth=0.2",
            "panic" => "--set visitors=200",
            _ => "",
        };
        for seed in seeds() {
            let mut random = Rng::with_seed(xxhash_rust::xxh3::xxh3_64_with_seed(name.as_bytes(), seed));
            check(&Project::copy_of(&folder.path()), &format!("{name}.vic {fewer}"), &mut random);
        }
    }
}

fn hashes(project: &Project, options: &str, input: &str) -> Vec<String> {
    let reply = project.shell(options, input);
    assert!(
        reply.status == 0 && !reply.stderr.to_lowercase().contains("error"),
        "{options}\n{input}\n{}",
        reply.stderr
    );
    let is_hash = |line: &&str| line.len() == 16 && u64::from_str_radix(line, 16).is_ok();
    reply.stdout.lines().filter(is_hash).map(String::from).collect()
}

/// The same run in the shell, with an edit before each of its first steps and some more later, gives all the same.
pub fn survives_edits(project: &Project, arguments: &str, run: &Run) {
    let [steps] = run.figures(["steps"]);
    let (mut input, mut done) = (String::new(), 0);
    while done < steps {
        let more = (1 + done / 16).min(steps - done);
        input += &format!("FUNCTION integer unused() {{{{ return {done}; }}}}\n:step {more}\n");
        done += more;
    }
    let mut edited =
        Run::read(project, project.shell(&format!("{arguments} --backend interp {OUTPUTS}"), &input));
    edited.reply.stderr.clone_from(&run.reply.stderr);
    edited.assert_same_as(run);
}

#[test]
fn the_shell_can_do_anything_that_changes_nothing() {
    in_each_example(|project, options, random| {
        let (mut plain, mut busy, mut step) = (String::new(), String::new(), 0);
        for turn in 0..12 {
            let steps = random.u64(1..100);
            step += steps;
            let back = random.u64(0..=steps);
            let deed = match (turn + random.usize(0..2)) % 6 {
                0 => ":save now.snap\n:step 3\n:restore now.snap".into(),
                1 => format!(":rewind {back}\n:step {back}"),
                2 => UNUSED.into(),
                3 => "uniform(0, 1)\n:census".into(),
                4 => format!("FUNCTION integer unused() {{{{ return {step}; }}}}\n:undo"),
                _ => format!(":backend {}", if random.bool() { "jit" } else { "interp" }),
            };
            plain += &format!(":step {steps}\n:hash\n");
            busy += &format!(":step {steps}\n{deed}\n:hash\n");
        }
        let expected = hashes(project, options, &plain);
        assert_eq!(expected.len(), 12);
        assert_eq!(hashes(project, options, &busy), expected, "{options}\n{busy}");
    });
}

#[test]
fn a_snapshot_goes_on_under_scripts_that_number_all_things_otherwise() {
    in_each_example(|project, options, random| {
        let (before, after) = (random.u64(0..900), random.u64(1..200));
        let expected =
            hashes(project, options, &format!(":step {before}\n:save a.snap\n:hash\n:step {after}\n:hash"));
        project.write("unused.hpts", UNUSED);
        let scene = options.split(' ').next().unwrap();
        project.write(scene, format!("IMPORT \"unused.hpts\"\n{}", project.read(scene)));
        let options = format!("{options} --restore a.snap --backend interp --threads 1");
        assert_eq!(
            hashes(project, &options, &format!(":hash\n:step {after}\n:hash")),
            expected,
            "{options} at {before}"
        );
    });
}
