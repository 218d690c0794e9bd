//! Checks syntax trees and lowers them to a [`Program`](crate::Program). Every stage goes on past errors.
//!
//! This file only orders the stages. Each folder imports none below it in this list:
//!
//! - `context`: the tables that the stages share, each with its own methods.
//! - `declare`: gathers all names, merges machines with their bases and objects with their templates.
//! - `code`: expressions and statements, into one IR function.
//! - `signatures`, `top_values`, `functions`, `actions`, `tests`, `machine`, `agent`, `object`: one kind of declaration each.
//! - `scene`: what the `.vic` files declare.

mod actions;
mod agent;
mod code;
mod context;
mod declare;
mod functions;
mod machine;
mod object;
mod scene;
mod signatures;
mod tests;
mod top_values;

pub use code::fields::built_in_fields;

use crate::analysis::Analysis;
use crate::input::scripts::Scripts;
use crate::input::unrolled::Unrolled;
use crate::{Options, Program, Source};
use actions::{lower_action, lower_actions};
use agent::archetypes::Archetypes;
use agent::attribute_layout::lay_out_attributes;
use context::demand::DemandStack;
use context::pools::Pools;
use context::reporter::Reporter;
use context::unit::{Providers, Unit};
use declare::{Declarations, declare_all};
use functions::{lower_functions, size_scratch};
use machine::cache::MachineCache;
use object::layout::lay_out_objects;
use object::routine::{lower_behaviors, lower_routine};
use scene::claims::{claims_of, straddlers};
use scene::groups::declare_groups;
use scene::settings::lower_settings;
use scene::streets::declare_streets;
use scene::{lower_scene, unrolling};
use signatures::lower_signatures;
use tests::check_tests;
use top_values::{lower_top_value, lower_top_values};

const PROVIDERS: Providers =
    Providers { top_value: lower_top_value, action: lower_action, routine: lower_routine };

/// Unrolls the scenes that have loops or computed names, if any has. `lower` takes only plain ones.
pub fn unroll(scripts: &Scripts, sources: &[Source], options: &Options) -> Option<Unrolled> {
    unrolling::is_needed(scripts).then(|| unrolling::unroll(&mut declared_unit(scripts, sources, options, 1)))
}

pub fn lower<'a>(scripts: &'a Scripts, sources: &'a [Source], options: &'a Options) -> Analysis<'a> {
    // Frames hold sets of events, but events need no declaration, so their number is known only afterwards.
    // A program with more than one word's worth is lowered a second time.
    // So is one with something on a seam, since where things lie is known only once there are floors.
    let first = run_stages(scripts, sources, options, 1, &[]);
    let mut analysis = match (first.program.events.len() as u32 / 64 + 1, claims_of(&first)) {
        (1, None) => return first,
        (event_words, claims) => {
            let _level = first.program.scene.level.clone();
            drop(first);
            run_stages(scripts, sources, options, event_words, &claims.unwrap_or_default())
        }
    };
    let warnings = straddlers(&analysis);
    analysis.diagnostics.extend(warnings);
    analysis
}

/// A unit in which all names are declared, and nothing is lowered yet.
fn declared_unit<'a>(
    scripts: &'a Scripts,
    sources: &'a [Source],
    options: &'a Options,
    event_words: u32,
) -> Unit<'a> {
    let mut program = Program::with_globals();
    let mut pools = Pools::new();
    let mut reporter = Reporter::new(scripts.incomplete);
    let Declarations { symbols, top_values, callables, machines, agents, objects } =
        declare_all(scripts, options.test, &mut program, &mut pools, &mut reporter);
    Unit {
        scripts,
        sources,
        options,
        symbols,
        top_values,
        callables,
        machines,
        agents,
        objects,
        program,
        pools,
        reporter,
        demands: DemandStack::default(),
        providers: PROVIDERS,
        event_words,
        events_are_known: false,
        dt_is_settled: false,
        claims: Vec::new(),
    }
}

fn run_stages<'a>(
    scripts: &'a Scripts,
    sources: &'a [Source],
    options: &'a Options,
    event_words: u32,
    claims: &[crowdc_levels::Claim],
) -> Analysis<'a> {
    let mut unit = declared_unit(scripts, sources, options, event_words);
    unit.claims = claims.to_vec();

    // These evaluate constants, and settle what the code of all later stages depends on.
    let group_names = declare_groups(&mut unit);
    lower_settings(&mut unit);
    declare_streets(&mut unit);
    lower_signatures(&mut unit);
    let patterns = lay_out_attributes(&mut unit);
    lay_out_objects(&mut unit);

    lower_top_values(&mut unit);
    lower_behaviors(&mut unit);
    lower_functions(&mut unit);
    lower_actions(&mut unit);
    check_tests(&mut unit);
    let machines = MachineCache::lower_all(&mut unit);
    let mut archetypes = Archetypes::new(machines, patterns);
    archetypes.lower_agent_types(&mut unit);
    lower_scene(&mut unit, &mut archetypes, group_names);
    archetypes.lower_question(&mut unit);
    archetypes.finish(&mut unit);
    size_scratch(&unit.callables, &mut unit.program, &mut unit.reporter);
    into_analysis(unit)
}

fn into_analysis(unit: Unit) -> Analysis {
    let Unit { scripts, sources, options, mut program, pools, reporter, machines, .. } = unit;
    pools.store_in(&mut program);
    let may_hide_errors = scripts.damaged || reporter.may_hide_errors();
    let Reporter { diagnostics, mut references, notes, named_events, refusals, .. } = reporter;
    references.sort_unstable();
    references.dedup();
    let machines = machines.into_iter().map(|machine| machine.text).collect();
    Analysis {
        scripts,
        sources,
        options,
        program,
        machines,
        references,
        named_events,
        notes,
        diagnostics,
        refusals,
        may_hide_errors,
    }
}
