//! One test for each script under `tests/scripts`, whose snapshot shows the source and the output together.
//!
//! A script is `name.vic`, `name.hpts`, `name.sobj` or several, of which the first is the one given to the command.
//! A line `// options: …` adds to the call. What scripts import goes in a folder `parts`, and what the shell is
//! given in `name.input`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::project::{Project, Reply};
use crate::sameness;

macro_rules! scripts {
    ($($folder:ident are $outcome:ident: $($name:ident),+;)+) => {
        const LISTED: &[(&str, &str)] = &[$($((stringify!($folder), stringify!($name))),+),+];

        $(mod $folder {
            $(#[test]
            fn $name() {
                super::snapshot(stringify!($folder), stringify!($name), super::$outcome);
            })+
        })+
    };
}

scripts! {
    machines are running:
        bounds, children, delay_and_urgency, ended_any, initial_is_final, nested_suspension, one_name_for_two_children,
        order_of_a_firing, origins, random_states, resume_leaves_inner_suspension, suspended_clocks,
        timegates;
    flow are running:
        extends, extends_the_library, frequency, frequency_and_waits, input_wakes_a_sleeper, inputs,
        order_of_inherited_children, persistent;
    resources are running:
        claims_of_children, each_agent_has_its_own, falling_priorities, kept_for_a_waiter, opposite_orders, priorities,
        suspension_and_killing, waiting_transitions, wanted;
    types are running:
        attributes, attributes_of_others, inheritance, interrupted_walk, order_of_a_step, queries, queue,
        sources_and_events, weights;
    patterns are running:
        lines, own_agent, own_agent_leaves, parties, recursion;
    directing are running:
        goals_wait, resources_of_its_own, taking_over, walks;
    budgets are running:
        detail, detail_under_a_budget, events_before_the_first_turn, round_robin;
    helpers are running:
        repeat_and_wait, sequence_and_parallel;
    type_faults are failing:
        attribute_that_it_lacks, in_a_directed_machine, in_a_line_of_a_pattern, in_a_queued_action,
        range_of_a_focus, too_many_points_of_interest, volatile_that_reads_itself;
    type_mistakes are refused:
        abstract_types, clashes, cycles, endless_patterns, flow, names, owners;
    events are running:
        audiences, each_machine_has_its_own, in_timegate_mode, latecomers, pending;
    actions are running:
        cancelling, clauses, locals_across_steps, long_calls_in_expressions, parameters, waiting_on_others, waits;
    expressions are running:
        chance, clock, functions_and_loops, names, numbers, order_of_evaluation, values;
    data are running:
        aliases, arrays_and_lists, event_values, joined_strings, objects, queries, shared_items, shared_lists, structs, switch;
    world are running:
        detour, ending_a_walk, finishing, globals, going_on_after_open, interrupted_walks, library,
        lost_targets, others, spawning_and_leaving, surroundings, walking;
    scenes are running:
        default_scenario, drawn_per_agent, imports, poisson, source_waits_for_room, sources, units, words;
    groups are running:
        built_ins, events_both_ways, facing, leaving_in_a_reaction, who_walks;
    objects are running:
        by_themselves, cancelling, deadlock, floors, in_crowds, locks, offers, parts, passages, points_upstairs, positions, pulses,
        reaction_while_uninterrupted, rider_who_stands_still, too_narrow_a_door,
        templates, variables, walls;
    edits are edited:
        actions_and_resources, behaviours_of_objects, children, faults, guiding, lift_in_use, mistakes, orders, orders_underway, parts, places_and_groups,
        questions, rewinding, rules, shared_parts, sources, structs, types, variables, walls, work;
    faults are failing:
        agent_that_left, behaviour_that_never_waits, cycle_of_transitions, deep_calls, full_list, index_past_a_list, joined_string_that_is_stored,
        in_a_cancel, in_a_guard,
        in_a_parent_after_its_child, index_in_a_behaviour, loop_that_never_waits, lowest_id,
        scenario_that_walks, sum_of_agents, variable_of_another_type;
    mistakes are refused:
        acting_before_the_run, ambiguous_numbers, behaviours, calls, constants, crossed_outlines, crowd_names, cycles,
        data, decimal_commas, duplicates_and_gaps, floors,
        group_parts, measures_of_objects, misplaced, missing_files, no_room, no_room_for_parties, nothing_walkable,
        object_declarations, ranges, scene_items, shape_files, shares, stairs_to_nowhere, steep_ramp, syntax, tall, template_arguments, template_uses,
        types, unknown_names, using_objects;
}

fn running(project: &Project, arguments: &str) -> (&'static str, Reply) {
    let run = project.run(arguments);
    sameness::survives_edits(project, arguments, &run);
    ("run", run.reply)
}

/// The answers and the notes, in the order in which they come.
fn edited(project: &Project, arguments: &str) -> (&'static str, Reply) {
    let input = project.path(arguments.split(' ').next().unwrap()).with_extension("input");
    let [jit, interpreted] = ["jit", "interp"].map(|backend| {
        let (mut command, screen) = (
            project.command(&format!("repl {arguments} --backend {backend}")),
            File::create(project.path("screen")).unwrap(),
        );
        command.stdin(File::open(&input).unwrap()).stdout(screen.try_clone().unwrap()).stderr(screen);
        Reply {
            status: command.status().unwrap().code().unwrap(),
            stdout: project.read("screen"),
            stderr: String::new(),
        }
    });
    assert_eq!((&jit, jit.status), (&interpreted, 0));
    ("repl", jit)
}

fn failing(project: &Project, arguments: &str) -> (&'static str, Reply) {
    let reply = project.try_run(arguments).reply;
    assert_eq!(reply.status, 3);
    ("run", reply)
}

fn refused(project: &Project, arguments: &str) -> (&'static str, Reply) {
    let [checked, run] = ["check", "run"].map(|verb| project.call(&format!("{verb} {arguments}")));
    assert_eq!((checked.status, run.stdout.as_str()), (1, ""));
    assert!(run.status != 0 && checked.stderr.starts_with(&run.stderr), "`run` differs:\n{}", run.stderr);
    ("check", checked)
}

fn scripts_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scripts")
}

fn snapshot(folder: &str, name: &str, outcome: fn(&Project, &str) -> (&'static str, Reply)) {
    let project = Project::copy_of(&scripts_folder().join(folder));
    let files = ["vic", "hpts", "sobj", "input"].map(|extension| format!("{name}.{extension}"));
    let files: Vec<_> = files.iter().filter(|file| project.path(file).exists()).collect();
    let sources: String = files.iter().map(|file| format!("=== {file}\n{}\n", project.read(file))).collect();
    let options = sources.lines().find_map(|line| line.strip_prefix("// options:")).unwrap_or_default();
    let arguments = format!("{}{options}", files[0]);
    let (verb, reply) = outcome(&project, &arguments);
    let path = format!("snapshots/{folder}");
    insta::with_settings!({ snapshot_path => path, prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, sources + &reply.shown(&format!("{verb} {arguments}")));
    });
}

#[test]
fn every_script_is_listed() {
    let entries = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    for file in entries(scripts_folder()).flat_map(entries).filter(|path| path.is_file()) {
        let [folder, name] = [file.parent().unwrap(), &file].map(|path| path.file_stem()?.to_str());
        assert!(LISTED.contains(&(folder.unwrap(), name.unwrap())), "no test runs {}", file.display());
    }
}
