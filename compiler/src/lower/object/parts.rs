//! What the parts of an object look like, and how its commands move them.

use crowdc_grammar::Diagnostic;
use crowdc_grammar::expression::ExprId;
use crowdc_grammar::sobj::tree::{self, Form, Member};
use glam::DVec3;

use super::blueprint::Blueprint;
use super::layout::{array_length, fixed_offset};
use crate::lower::code::Code;
use crate::lower::context::object_types::ScopedMember;
use crate::lower::context::value::Expected;
use crate::objects::{Movement, PartForm, ThingKind};
use crate::{Type, limits};

const UP: [f64; 3] = [0.0, 0.0, 1.0];

const COLOURS: [(&str, u32); 14] = [
    ("black", 0x22252a),
    ("grey", 0x8a9099),
    ("gray", 0x8a9099),
    ("steel", 0xb4bcc6),
    ("white", 0xf0efe9),
    ("red", 0xc8302a),
    ("orange", 0xe8822a),
    ("yellow", 0xf0c832),
    ("green", 0x3f9b4b),
    ("blue", 0x2f66b8),
    ("purple", 0x7a4b9e),
    ("pink", 0xe896b0),
    ("brown", 0x6b4426),
    ("wood", 0xb58854),
];

/// The form of a part with that many items. Gives `None` after reporting an error.
pub fn form_of(code: &mut Code, form: &Form, items: usize) -> Option<PartForm> {
    let outline = code.outline(&form.outline);
    let tall = form.tall.and_then(|id| code.number_in(id, "TALL", limits::TALL));
    let colour = form.colour.and_then(|id| colour_of(code, id));
    let mut spots = Vec::new();
    if let Some(written) = &form.spots {
        if ![1, items].contains(&written.points.len()) {
            let message = format!("there are {} points for {items} of these", written.points.len());
            let error = Diagnostic::error("bad-value", written.span, message);
            code.fail(error.help("give one for each, or one for all"));
        }
        spots.extend(written.points.iter().filter_map(|&id| code.fixed_spot(id)));
    }
    Some(PartForm {
        outline: outline?,
        base: code.fixed_spot(form.outline.points[0])?[2],
        tall,
        spots,
        is_round: form.is_round,
        colour,
        is_fixed: form.is_fixed,
    })
}

fn colour_of(code: &mut Code, id: ExprId) -> Option<[u8; 3]> {
    let value = code.constant(id, Expected::Type(Type::String));
    let index = (value.ty == Type::String).then(|| value.word().constant()).flatten()?;
    let text = code.unit.pools.strings[index as usize].clone();
    let named = COLOURS.iter().find(|(name, _)| name.eq_ignore_ascii_case(&text)).map(|&(_, rgb)| rgb);
    let digits =
        text.strip_prefix('#').filter(|it| it.len() == 6 && it.chars().all(|c| c.is_ascii_hexdigit()));
    let rgb = named.or_else(|| u32::from_str_radix(digits?, 16).ok());
    if rgb.is_none() {
        let names = COLOURS.map(|(name, _)| name).join(", ");
        let error = Diagnostic::error("bad-value", code.syntax(id).span, format!("`{text}` is no colour"));
        code.fail(error.help(format!("write one like \"#c8302a\", or one of {names}")));
    }
    let [_, red, green, blue] = rgb?.to_be_bytes();
    Some([red, green, blue])
}

/// A movement that is still of no command and no part.
fn movement_of(code: &mut Code, written: tree::Movement) -> Option<Movement> {
    let none =
        Movement { command: 0, part: 0, translation: [0.0; 3], degrees: 0.0, hinge: [0.0; 3], axis: UP };
    Some(match written {
        tree::Movement::Translate(point) => Movement { translation: code.fixed_spot(point)?, ..none },
        tree::Movement::Rotate { degrees, hinge, axis } => Movement {
            degrees: code.number_in(degrees, "an angle", -1e6..=1e6)?,
            hinge: hinge.map_or(Some([0.0; 3]), |id| code.fixed_spot(id))?,
            axis: axis.map_or(Some(UP), |id| axis_of(code, id))?,
            ..none
        },
    })
}

fn axis_of(code: &mut Code, id: ExprId) -> Option<[f64; 3]> {
    let axis = DVec3::from(code.fixed_spot(id)?).try_normalize();
    if axis.is_none() {
        let error = Diagnostic::error("bad-value", code.syntax(id).span, "this is no direction");
        code.fail(error.help("(0 1 0) is upright, and (1 0 0) is along the object's x axis"));
    }
    axis.map(Into::into)
}

/// Adds what a command moves. An array of commands moves an array of parts item by item, and one command moves them
/// all.
pub fn add_movement(
    code: &mut Code,
    index: usize,
    is_first: bool,
    written: ScopedMember,
    blueprint: &mut Blueprint,
) -> Option<()> {
    let Member::Command { declared, part: id, movement, .. } = written.member else { return None };
    let command = code.whole(index, declared.name.span)?;
    let part = code.pick(*id, Some(ThingKind::Part));
    let movement = movement_of(code, *movement)?;
    let part = part?;
    let problem = if !is_first && array_length(code, declared, 1, false) != command.variable.length() {
        Some((declared.name.span, "commands of one name must have one length".into()))
    } else if command.count() > 1 && part.count() > 1 && command.count() != part.count() {
        Some((
            code.syntax(*id).span,
            format!("{} commands cannot move {} parts", command.count(), part.count()),
        ))
    } else {
        None
    };
    if let Some((span, message)) = problem {
        code.fail(Diagnostic::error("bad-value", span, message).help("make them equally long"));
        return None;
    }
    let [first_command, first_part] = [fixed_offset(code, &command, *id)?, fixed_offset(code, &part, *id)?];
    let movements = (0..command.count().max(part.count())).map(|item| Movement {
        command: first_command + item % command.count(),
        part: first_part + item % part.count(),
        ..movement
    });
    blueprint.object.movements.extend(movements);
    Some(())
}
