//! What can be told of a guard from its text: when it holds, and whether testing it changes anything.

use std::hash::{Hash, Hasher};

use crowdc_grammar::expression::{ExprId, ExprKind, Expressions, Operator};
use crowdc_grammar::hpts::tree::{Item, Transition};
use rustc_hash::FxHashSet;

use crate::Span;
use crate::analysis::Analysis;
use crate::builtins::Effect;

/// How likely an expression is to give another value when it is evaluated again, from the least to the most.
#[derive(Copy, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Volatility {
    /// It depends on time, so nothing that a machine does within a step makes it true.
    Clock,
    /// Code can change it.
    Variable,
    Random,
    /// Testing it may change what other guards read.
    Acting,
}

/// A part of a guard with no `&&` or `||` at its top.
#[derive(Copy, Clone)]
pub struct Atom {
    /// A hash of the atom's text. For a comparison such as `x > 3`, it leaves the number out.
    pub key: u64,
    /// For a comparison: the number that must be passed, and whether the comparison is strict. For `<` the number is
    /// negated.
    bound: (f64, bool),
    pub test: Option<StateTest>,
}

#[derive(Copy, Clone, PartialEq, Eq, Hash)]
pub enum StateTest {
    Timeout,
    Done,
}

impl Atom {
    fn implies(&self, other: &Atom) -> bool {
        self.key == other.key && self.bound >= other.bound
    }
}

/// Atoms that must all hold.
pub struct Term {
    pub atoms: Vec<Atom>,
    pub volatility: Volatility,
    /// Whether the term can hold, and then still does in the next state.
    pub lasts: bool,
}

impl Term {
    pub fn implies(&self, atoms: &[Atom]) -> bool {
        atoms.iter().all(|wanted| self.atoms.iter().any(|atom| atom.implies(wanted)))
    }
}

pub struct Guard {
    /// The guard holds if any of these does.
    pub terms: Vec<Term>,
    pub volatility: Volatility,
    /// Each `TIMEOUT` and `DONE` in it.
    pub tests: Vec<(StateTest, Span)>,
}

pub struct Reader<'r, 'a> {
    analysis: &'r Analysis<'a>,
    volatile: FxHashSet<&'a str>,
}

impl<'r, 'a> Reader<'r, 'a> {
    pub fn new(analysis: &'r Analysis<'a>) -> Self {
        let attributes = analysis.scripts.hpts_items().flat_map(|(_, item)| match item {
            Item::AgentType(agent) => &agent.attributes[..],
            _ => &[],
        });
        let volatile = attributes.filter(|it| it.is_volatile).map(|it| it.name.text.as_str()).collect();
        Reader { analysis, volatile }
    }

    pub fn guard(&self, transition: &Transition) -> Guard {
        let expressions = self.analysis.expressions_at(transition.span);
        let mut tests = Vec::new();
        let mut term = |id| {
            let mut parts = parts(expressions, id, Operator::And);
            parts.retain(|&part| !matches!(expressions[part].kind, ExprKind::Boolean(true)));
            let atoms = parts.iter().map(|&part| self.atom(expressions, part)).collect();
            Term {
                atoms,
                volatility: self.volatility(expressions, id, &mut tests),
                lasts: lasts(expressions, id),
            }
        };
        let terms: Vec<_> =
            parts(expressions, transition.guard, Operator::Or).into_iter().map(&mut term).collect();
        let volatility = terms.iter().map(|term| term.volatility).fold(Volatility::Clock, Ord::max);
        Guard { terms, volatility, tests }
    }

    fn atom(&self, expressions: &Expressions, id: ExprId) -> Atom {
        let mut hasher = std::hash::DefaultHasher::new();
        let mut compared = id;
        let mut bound = (0.0, false);
        if let ExprKind::Binary { operator, left, right } = expressions[id].kind
            && let Some((sign, is_strict)) = direction(operator)
            && let Some((sign, other, number)) = (number(expressions, right).map(|it| (sign, left, it)))
                .or_else(|| Some((-sign, right, number(expressions, left)?)))
        {
            compared = other;
            bound = (f64::from(sign) * number, is_strict);
            sign.hash(&mut hasher);
        }
        self.spell(expressions, compared, &mut hasher);
        Atom { key: hasher.finish(), bound, test: state_test(&expressions[id].kind) }
    }

    fn spell(&self, expressions: &Expressions, id: ExprId, hasher: &mut impl Hasher) {
        let expression = &expressions[id];
        // Inherited text may stand in the library, where a word can mean something else.
        let mut word = |text: &str, span| (text, self.analysis.declaration_of(span)).hash(hasher);
        match &expression.kind {
            ExprKind::Name(text) => word(text, expression.span),
            ExprKind::Event(name)
            | ExprKind::Ended(name)
            | ExprKind::Wanted(name)
            | ExprKind::Call { callee: name, .. }
            | ExprKind::Field { field: name, .. }
            | ExprKind::Is { ty: name, .. } => word(&name.text, name.span),
            ExprKind::Integer(value) => value.hash(hasher),
            ExprKind::Float(value) => value.to_bits().hash(hasher),
            ExprKind::String(text) => text.hash(hasher),
            ExprKind::Binary { operator, .. } => operator.symbol().hash(hasher),
            // A `false` has switched its transition off on purpose.
            ExprKind::Boolean(_) | ExprKind::Assign { .. } | ExprKind::Increment { .. } => {
                expression.span.hash(hasher)
            }
            _ => {}
        }
        std::mem::discriminant(&expression.kind).hash(hasher);
        expression.kind.for_each_operand(|operand| self.spell(expressions, operand, hasher));
        hasher.write_u8(b')');
    }

    fn volatility(
        &self,
        expressions: &Expressions,
        id: ExprId,
        tests: &mut Vec<(StateTest, Span)>,
    ) -> Volatility {
        let expression = &expressions[id];
        tests.extend(state_test(&expression.kind).zip(Some(expression.span)));
        let mut most = match &expression.kind {
            ExprKind::Assign { .. } | ExprKind::Increment { .. } => Volatility::Acting,
            ExprKind::Name(word) | ExprKind::Field { field: crowdc_grammar::Name { text: word, .. }, .. } => {
                if self.volatile.contains(word.as_str()) {
                    Volatility::Acting
                } else {
                    Volatility::Variable
                }
            }
            ExprKind::Call { callee, .. } => {
                let builtin = self
                    .analysis
                    .options
                    .builtins
                    .named(&callee.text)
                    .filter(|_| self.analysis.declaration_of(callee.span).is_none());
                match builtin.map(|builtin| (builtin.name, builtin.effect)) {
                    Some(("time" | "step" | "time_in_state", _) | (_, Effect::Pure)) => Volatility::Clock,
                    Some((_, Effect::Steady | Effect::Senses | Effect::Reads)) => Volatility::Variable,
                    Some((_, Effect::Draws)) => Volatility::Random,
                    Some((_, Effect::Acts | Effect::Long)) | None => Volatility::Acting,
                }
            }
            ExprKind::Ended(_) | ExprKind::EndedAny | ExprKind::EndedAll | ExprKind::Wanted(_) => {
                Volatility::Variable
            }
            // A bound is drawn on each entry, and `!EVENT e` turns true when a transition uses `e` up.
            ExprKind::Timeout | ExprKind::Not(_) => Volatility::Variable,
            _ => Volatility::Clock,
        };
        expression
            .kind
            .for_each_operand(|operand| most = most.max(self.volatility(expressions, operand, tests)));
        most
    }
}

pub fn state_test(kind: &ExprKind) -> Option<StateTest> {
    match kind {
        ExprKind::Timeout => Some(StateTest::Timeout),
        ExprKind::Done => Some(StateTest::Done),
        _ => None,
    }
}

fn lasts(expressions: &Expressions, id: ExprId) -> bool {
    let kind = &expressions[id].kind;
    let mut all = match kind {
        ExprKind::Boolean(value) => *value,
        ExprKind::Event(_) | ExprKind::Timeout | ExprKind::Done => false,
        ExprKind::Call { callee, .. } => callee.text != "time_in_state",
        _ => true,
    };
    kind.for_each_operand(|operand| all &= lasts(expressions, operand));
    all
}

/// The operands of a chain of one operator.
fn parts(expressions: &Expressions, id: ExprId, joint: Operator) -> Vec<ExprId> {
    match expressions[id].kind {
        ExprKind::Binary { operator, left, right } if operator == joint => {
            let mut all = parts(expressions, left, joint);
            all.extend(parts(expressions, right, joint));
            all
        }
        _ => vec![id],
    }
}

/// Whether a comparison holds above (1) or below (-1) its right side, and whether it fails at it.
fn direction(operator: Operator) -> Option<(i8, bool)> {
    match operator {
        Operator::Greater => Some((1, true)),
        Operator::GreaterOrEqual => Some((1, false)),
        Operator::Less => Some((-1, true)),
        Operator::LessOrEqual => Some((-1, false)),
        _ => None,
    }
}

/// The value of a number that is written out.
pub fn number(expressions: &Expressions, id: ExprId) -> Option<f64> {
    match expressions[id].kind {
        ExprKind::Integer(value) => i32::try_from(value).ok().map(f64::from),
        ExprKind::Float(value) => Some(value),
        ExprKind::Negate(inner) => number(expressions, inner).map(|value| -value),
        _ => None,
    }
}
