//! The commands for an agent's hands: gestures, and handing things over.

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::sobj::tree::Member;
use crowdc_grammar::{Diagnostic, Name, Span};

use super::long_commands::{await_answer, declared_seconds};
use super::spots::lower_spot;
use crate::Type;
use crate::ir::{Aim, Ask, Binary, Expr, HandShape, Hands};
use crate::lower::code::Code;
use crate::lower::code::object_scope::Selection;
use crate::lower::context::value::{Value, present_spot};
use crate::objects::ThingKind;

const MOVE_HAND_SECONDS: f64 = 0.5;

const HANDS: [(&str, Hands); 3] =
    [("LeftHand", Hands::Left), ("RightHand", Hands::Right), ("BothHands", Hands::Both)];

const SHAPES: [(&str, HandShape); 5] = [
    ("grasp", HandShape::Grasp),
    ("point", HandShape::Point),
    ("pinch", HandShape::Pinch),
    ("flat", HandShape::Flat),
    ("fist", HandShape::Fist),
];

/// Where a hand goes, with its shape: the last five words of an `Ask::Reach`.
struct Reach {
    shape: HandShape,
    aim: Aim,
    words: [Expr; 3],
}

impl Reach {
    fn to(aim: Aim) -> Reach {
        Reach { shape: HandShape::Grasp, aim, words: [0; 3].map(Expr::Integer) }
    }

    fn point(spot: [Expr; 3]) -> Reach {
        Reach { words: spot, ..Reach::to(Aim::Point) }
    }
}

fn hands_of(code: &mut Code, id: ExprId) -> Hands {
    code.as_written(id, |code, id| {
        let syntax = code.syntax(id);
        let error = Diagnostic::error("type-mismatch", syntax.span, "expected a hand")
            .help("write LeftHand, RightHand or BothHands");
        match &syntax.kind {
            ExprKind::Invalid => {}
            ExprKind::Name(word) => match HANDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)) {
                Some(&(_, hands)) => return hands,
                None => _ = code.fail(error.suggest(word, HANDS.map(|(name, _)| name))),
            },
            _ => _ = code.fail(error),
        }
        Hands::Right
    })
}

fn shape_of(code: &mut Code, word: &Name) -> HandShape {
    let found = SHAPES.iter().find(|(name, _)| name.eq_ignore_ascii_case(&word.text));
    if found.is_none() {
        let error = Diagnostic::error("bad-value", word.span, format!("a hand has no shape `{}`", word.text));
        code.fail(error.help("write grasp, point, pinch, flat or fist"));
    }
    found.map_or(HandShape::Grasp, |&(_, shape)| shape)
}

fn name_of(code: &mut Code, thing: &Selection) -> Expr {
    let ty = code.inside().ty;
    let name = code.unit.objects.types[ty].things[thing.index].name.text.clone();
    Expr::number(code.unit.pools.string(&name))
}

/// Where a hand goes for a target. Of an array of things, it takes the same item as `gesture` is of its own array.
fn reach_for(code: &mut Code, target: ExprId, gesture: Option<&Selection>) -> Reach {
    let own = code.as_written(target, |code, id| match &code.syntax(id).kind {
        ExprKind::Name(word) if word.eq_ignore_ascii_case("own_mouth") => Some(Aim::Mouth),
        ExprKind::Name(word) if word.eq_ignore_ascii_case("own_side") && !code.is_in_object(word) => {
            Some(Aim::Side)
        }
        _ => None,
    });
    let kind = match (own, code.kind_of(target)) {
        (Some(aim), _) => return Reach::to(aim),
        (None, None) => return Reach::point(lower_spot(code, target, true)),
        (None, Some(kind)) => kind,
    };
    let Some(mut thing) = code.pick(target, None) else { return Reach::to(Aim::Ahead) };
    if thing.variable.length().is_some() {
        let item = gesture.map_or(Expr::Integer(0), |gesture| same_item(code, gesture, &thing, target));
        thing = code.item_of(&thing, item);
    }
    match kind {
        ThingKind::Position => Reach::point(present_spot(&code.inside().base, &thing.variable.slots())),
        ThingKind::Part => {
            Reach { words: [name_of(code, &thing), thing.offset, Expr::Integer(0)], ..Reach::to(Aim::Part) }
        }
        ThingKind::Gesture if gesture.is_none() => declared_reach(code, &thing).0,
        _ if gesture.is_none() => Reach::to(Aim::Ahead),
        _ => {
            let error =
                Diagnostic::error("type-mismatch", code.syntax(target).span, "a hand cannot go there");
            code.fail(error.help("give a PART, a POS, a point or `own_mouth`"));
            Reach::to(Aim::Ahead)
        }
    }
}

fn same_item(code: &mut Code, gesture: &Selection, targets: &Selection, id: ExprId) -> Expr {
    let ty = code.inside().ty;
    let declared = &code.unit.program.objects.types[ty].things[gesture.index];
    let (first, count) = (declared.offset, declared.length.unwrap_or(1));
    if count == targets.count() {
        return gesture.offset.clone().binary(Binary::Subtract, i64::from(first));
    }
    let message = format!("there are {} of these, for {count} of `{}`", targets.count(), declared.name);
    let help = "make the two arrays equally long, or name one item";
    code.fail(Diagnostic::error("bad-value", code.syntax(id).span, message).help(help));
    Expr::Integer(0)
}

/// What the declaration of a gesture says of the hand, and the name of its posture.
fn declared_reach(code: &mut Code, gesture: &Selection) -> (Reach, Option<Expr>) {
    let ty = code.inside().ty;
    let written = code.unit.objects.types[ty].things[gesture.index].written[0];
    let Member::Gesture { target, shape, posture, .. } = written.member else {
        return (Reach::to(Aim::Ahead), None);
    };
    code.in_declaration(written, |code| {
        let idle = if posture.is_some() { Aim::Side } else { Aim::Ahead };
        let reach = target.map_or(Reach::to(idle), |target| reach_for(code, target, Some(gesture)));
        let shape = shape.as_ref().map_or(HandShape::Grasp, |word| shape_of(code, word));
        let posture = posture.as_ref().map(|name| Expr::number(code.unit.pools.string(&name.text)));
        (Reach { shape, ..reach }, posture)
    })
}

/// Checks what a gesture declares, in case no line uses it.
pub fn check_gesture(code: &mut Code, gesture: &Selection) {
    code.captured(|code| code.scoped(|code| declared_reach(code, gesture)));
}

fn ask_to_reach(code: &mut Code, hands: Hands, steps: &Expr, reach: Reach, span: Span) {
    let first = [hands.into(), steps.clone(), reach.shape.into(), reach.aim.into()];
    code.ask(Ask::Reach, first.into_iter().chain(reach.words), span);
}

pub fn do_gesture(code: &mut Code, gesture: ExprId, hand: ExprId, span: Span) {
    let gesture = code.pick_one(gesture, ThingKind::Gesture);
    let hands = hands_of(code, hand);
    let Some(gesture) = gesture else { return };
    let name = name_of(code, &gesture);
    let seconds = declared_seconds(code, &gesture);
    let steps = code.steps(seconds, 1, span);
    let steps = code.temporary(steps);
    // The target takes no room in the frame, so a process goes on over an edit of the gesture's declaration.
    code.scoped(|code| {
        let (reach, posture) = declared_reach(code, &gesture);
        if let Some(posture) = posture {
            code.ask(Ask::Posture, [posture], span);
        }
        ask_to_reach(code, hands, &steps, reach, span);
    });
    await_answer(code, Ask::Gesture, [name, steps], span);
}

pub fn move_hand(code: &mut Code, target: ExprId, hand: ExprId, span: Span) {
    let reach = reach_for(code, target, None);
    let hands = hands_of(code, hand);
    let name = Expr::number(code.unit.pools.string("move_hand"));
    let steps = code.steps(Expr::Float(MOVE_HAND_SECONDS), 1, span);
    ask_to_reach(code, hands, &steps, reach, span);
    await_answer(code, Ask::Gesture, [name, steps], span);
}

/// Lowers `HandOver`, or else `TakeBack`.
pub fn hand_over(code: &mut Code, part: ExprId, hand: ExprId, is_given: bool, span: Span) {
    let part = code.pick_one(part, ThingKind::Part);
    let hands = hands_of(code, hand);
    let Some(part) = part else { return };
    code.write(part.variable.slots(), Value::new(Type::Boolean, i64::from(!is_given)));
    code.note_change();
    let offset = if is_given { part.offset.clone() } else { Expr::Integer(0) };
    let name = name_of(code, &part);
    code.ask(Ask::Hold, [hands.into(), name, offset], span);
}

pub fn empty_hand(code: &mut Code, hand: ExprId, span: Span) {
    let hands = hands_of(code, hand);
    code.ask(Ask::Hold, [hands.into(), Expr::Integer(0), Expr::Integer(0)], span);
}
