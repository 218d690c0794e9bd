//! Stairs, ramps and escalators.

use crowdc_grammar::Diagnostic;
use crowdc_grammar::vic::tree;

use super::floor_plan::{FloorPlan, LEEWAY};
use crate::limits;
use crate::lower::code::Code;
use crate::scene::{Location, Stairs};

/// The shares of their speed at which people climb and descend, measured on the plan.
const USUAL_UP: f64 = 0.5;
const USUAL_DOWN: f64 = 0.6;

impl FloorPlan {
    pub fn add_stairs(&mut self, code: &mut Code, tree: &tree::Stairs) -> Option<()> {
        let name = &tree.name;
        for (part, example) in [(tree.from, "FROM (0 0 0)"), (tree.to, "TO (8 4 0)"), (tree.width, "WIDTH 2")]
        {
            if part.is_none() && !tree.broken {
                let word = example.split(' ').next().unwrap_or(example);
                let error =
                    Diagnostic::error("missing-part", name.span, format!("`{}` has no {word}", name.text));
                code.fail(error.help(format!("add it, as in `{example}`")));
            }
        }
        let [from, to] = [tree.from, tree.to].map(|id| self.location(code, id?));
        let width =
            tree.width.and_then(|id| code.number_in(id, "WIDTH", 2.0 * limits::RADIUS.start()..=1000.0));
        // On a belt people stand, unless they are told to walk.
        let (usual, least) = if tree.belt.is_some() {
            ([0.0; 2], 0.0)
        } else {
            ([USUAL_UP, USUAL_DOWN], *limits::SPEED_FACTOR.start())
        };
        let [both, up, down] = [(tree.speed_factor, "SPEED_FACTOR"), (tree.up, "UP"), (tree.down, "DOWN")]
            .map(|(given, word)| {
                given.map(|id| code.number_in(id, word, least..=*limits::SPEED_FACTOR.end()))
            });
        let up = up.or(both).unwrap_or(Some(usual[0]));
        let down = down.or(both).unwrap_or(Some(usual[1]));
        let belt = tree.belt.map_or(Some(None), |id| code.number_in(id, "BELT", 0.01..=10.0).map(Some));
        let [from_height, to_height] =
            [tree.from?, tree.to?].map(|id| code.fixed_spot(id).map(|spot| spot[2]));
        let on_level =
            |end: Location| self.is_level.then(|| self.floors[end.floor as usize].height_at(end.point));
        let [from_height, to_height] = [on_level(from?).or(from_height), on_level(to?).or(to_height)];
        if !self.is_level && from?.floor == to?.floor && (from_height? - to_height?).abs() > LEEWAY {
            let error = Diagnostic::error(
                "bad-plan",
                name.span,
                format!("both ends of `{}` lie on one floor", name.text),
            );
            code.fail(error.help("make the other floor with `WALKABLE HEIGHT h …`"));
        }
        let rise = to_height? - from_height?;
        let factor = |rise: f64| if rise < -LEEWAY { down } else { up };
        self.stairs.push(Stairs {
            name: name.text.clone(),
            span: name.span,
            ends: [from?, to?],
            width: width?,
            speed_factors: [factor(rise)?, factor(-rise)?],
            belt: belt?,
        });
        if self.stairs.len() == limits::STAIRS + 1 {
            code.fail(Diagnostic::error(
                "too-large",
                name.span,
                format!("there are more than {} stairs", limits::STAIRS),
            ));
        }
        Some(())
    }
}
