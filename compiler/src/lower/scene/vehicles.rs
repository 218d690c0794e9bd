//! What a `TRAFFIC` has beyond a group: its kind of vehicle, their measures, and its line.

use crowdc_grammar::vic::tree;
use crowdc_grammar::{Diagnostic, Name};

use crate::input::scripts::Script;
use crate::ir::{Expr, Register};
use crate::limits;
use crate::lower::code::Code;
use crate::lower::context::reporter::Reporter;
use crate::lower::context::unit::Unit;
use crate::streets::{Kind, Measures, Vehicles};

pub fn resolve_kind(name: &Name, reporter: &mut Reporter) -> Option<Kind> {
    let kind = Kind::named(&name.text);
    if kind.is_none() {
        let error =
            Diagnostic::error("unknown-name", name.span, format!("`{}` is no kind of vehicle", name.text));
        reporter.report(error.help(format!("there are {}", Kind::ALL.map(Kind::name).join(", "))));
    }
    kind
}

pub fn lower_vehicles<'a>(
    unit: &mut Unit<'a>,
    script: &'a Script,
    group: &tree::Group,
    tree: &tree::Vehicles,
) -> Vehicles {
    let kind =
        tree.kind.as_ref().and_then(|name| resolve_kind(name, &mut unit.reporter)).unwrap_or(Kind::Car);
    let mut measures = kind.usual_measures();
    let Measures { length, width, acceleration, braking, headway, .. } = &mut measures;
    let [length_of, width_of] = ["LENGTH", "WIDTH"].map(|word| format!("a {}'s {word}", kind.name()));
    let pairs = [
        vec![
            (tree.length, length, &*length_of, kind.lengths()),
            (tree.width, width, &*width_of, kind.widths()),
        ],
        vec![
            (tree.acceleration, acceleration, "ACCELERATION", limits::ACCELERATION),
            (tree.braking, braking, "BRAKING", limits::BRAKING),
        ],
        vec![(group.headway, headway, "a driver's HEADWAY", limits::TIME_GAP)],
    ];
    let draws = pairs.map(|pair| {
        let function = unit.program.reserve_function();
        let mut code = Code::new(unit, script);
        let mut values = Vec::new();
        for (id, typical, what, range) in pair {
            let value = code.drawn(id, *typical, what, range.clone());
            if let Expr::Float(constant) = value {
                *typical = constant.clamp(*range.start(), *range.end());
            }
            values.push(value);
        }
        values.resize(2, Expr::Float(0.0));
        for (register, value) in [Register::First, Register::Second].into_iter().zip(values) {
            code.store(register, value);
        }
        code.finish(function, format!("{}.measures", group.name.text));
        function
    });
    let mut code = Code::new(unit, script);
    let capacity = tree.capacity.and_then(|id| code.count_in(id, "CAPACITY", limits::CAPACITY));
    measures.capacity = capacity.map_or(measures.capacity, |it| it as u32);
    Vehicles { measures, draws, stops: lower_stops(&mut code, group, tree) }
}

fn lower_stops(code: &mut Code, group: &tree::Group, tree: &tree::Vehicles) -> Vec<(u32, Option<f64>)> {
    if let [(only, _)] = &tree.serves[..] {
        let error =
            Diagnostic::error("missing-part", only.span, format!("`{}` has only one stop", group.name.text));
        code.fail(error.help("list them in order, as in `SERVES west, market, east`"));
    }
    if let Some((extra, _)) = tree.serves.get(limits::STOPS) {
        let error =
            Diagnostic::error("too-large", extra.span, format!("a line has at most {} stops", limits::STOPS));
        code.fail(error.help("make two lines of it"));
    }
    if let Some((first, _)) = tree.serves.first().filter(|_| group.runs.is_none() && group.of.is_none()) {
        let warning = Diagnostic::warning(
            "no-effect",
            first.span,
            format!("`{}` has no driver to call at its stops", group.name.text),
        );
        code.unit.reporter.report(warning.help("add `RUNS LineDriver`, from \"std/traffic.hpts\""));
    }
    let mut stops = Vec::new();
    let mut latest = 0.0;
    for (name, after) in &tree.serves {
        let after = after.and_then(|id| {
            code.number_in(id, "AFTER, which grows from stop to stop,", latest..=limits::LONGEST_RUN)
        });
        latest = after.unwrap_or(latest);
        stops.extend(
            code.unit.symbols.resolve_place(name, &mut code.unit.reporter).map(|place| (place, after)),
        );
    }
    stops
}
