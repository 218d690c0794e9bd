//! Warns of separate `Acquire`s that could deadlock: processes that each hold what the next waits for.

use std::ops::Range;

use crowdc_grammar::expression::ExprId;
use crowdc_grammar::{Diagnostic, Span};

use crate::ir::Expr;
use crate::lower::Unit;
use crate::lower::code::Code;

/// Past this many pairs of a holding and a taking, an object is not searched further.
const MOST_WAITS: usize = 2000;

/// One operand of an `Acquire` or a `Release`.
#[derive(Clone)]
pub(super) struct Things {
    offset: Expr,
    stride: u32,
    count: u32,
    claim: Claim,
}

/// What an operand may be, as offsets in the object's state.
#[derive(Clone, PartialEq)]
struct Claim {
    words: Range<u32>,
    /// Whether it is all of them for sure.
    is_certain: bool,
}

impl Claim {
    fn meets(&self, other: &Claim) -> bool {
        self.words.start < other.words.end && other.words.start < self.words.end
    }

    fn covers(&self, other: &Claim) -> bool {
        self.words.start <= other.words.start && other.words.end <= self.words.end
    }
}

impl Things {
    pub fn words(&self) -> [Expr; 3] {
        [self.offset.clone(), Expr::Integer(self.stride.into()), Expr::Integer(self.count.into())]
    }

    pub fn any_one(&self) -> Things {
        Things {
            claim: Claim { is_certain: self.claim.is_certain && self.count == 1, ..self.claim.clone() },
            ..self.clone()
        }
    }
}

/// A line that may wait for something while its process holds others.
#[derive(Clone, PartialEq)]
struct Wait {
    held: Vec<Claim>,
    wanted: Claim,
    span: Span,
}

/// What a behaviour holds at the present line, and what it has waited for up to there.
#[derive(Clone, Default)]
pub(super) struct Locks {
    held: Vec<Claim>,
    waits: Vec<Wait>,
    /// What it gives back without having taken it, and so may be its caller's.
    released: Vec<Claim>,
}

pub(super) struct Held(Vec<Claim>);

impl Locks {
    fn wait(&mut self, held: Vec<Claim>, wanted: &Claim, span: Span) {
        let is_own = held.iter().any(|own| own.is_certain && own.covers(wanted));
        let wait = Wait { held, wanted: wanted.clone(), span };
        if !is_own && self.waits.len() < MOST_WAITS && !self.waits.contains(&wait) {
            self.waits.push(wait);
        }
    }

    pub fn take(&mut self, things: &[Things], span: Span) {
        things.iter().for_each(|it| self.wait(self.held.clone(), &it.claim, span));
        self.may_hold(Held(things.iter().map(|it| it.claim.clone()).collect()));
    }

    pub fn release(&mut self, things: &[Things]) {
        things.iter().for_each(|it| self.give_back(&it.claim));
    }

    fn give_back(&mut self, claim: &Claim) {
        if self.held.extract_if(.., |held| claim.covers(held)).count() == 0 && !self.released.contains(claim)
        {
            self.released.push(claim.clone());
        }
    }

    pub fn held(&self) -> Held {
        Held(self.held.clone())
    }

    /// For the other branch of an `If`. Gives what the first one ended with.
    pub fn go_back(&mut self, held: Held) -> Held {
        Held(std::mem::replace(&mut self.held, held.0))
    }

    pub fn may_hold(&mut self, more: Held) {
        for claim in more.0 {
            if !self.held.contains(&claim) && self.held.len() < MOST_WAITS {
                self.held.push(claim);
            }
        }
    }

    pub fn takings(&self) -> usize {
        self.waits.len()
    }

    /// A loop comes to its lines again, with what it has kept.
    pub fn take_again(&mut self, first: usize) {
        for index in first..self.waits.len() {
            let wait = self.waits[index].clone();
            self.wait(self.held.clone(), &wait.wanted, wait.span);
        }
    }

    /// Goes through another behaviour.
    pub fn follow(&mut self, other: &Locks) {
        other.released.iter().for_each(|claim| self.give_back(claim));
        for wait in &other.waits {
            self.wait([&self.held[..], &wait.held].concat(), &wait.wanted, wait.span);
        }
        self.may_hold(other.held());
    }
}

impl Wait {
    /// Whether a process that waits here can be kept waiting by another that waits there.
    fn can_be_behind(&self, other: &Wait) -> bool {
        let certain =
            |wait: &Wait| wait.held.iter().filter(|claim| claim.is_certain).cloned().collect::<Vec<_>>();
        let is_apart =
            || certain(self).iter().any(|own| certain(other).iter().any(|theirs| own.meets(theirs)));
        other.held.iter().any(|held| held.meets(&self.wanted)) && !is_apart()
    }
}

/// A ring of waits, each behind the next.
fn find_ring(waits: &[&Wait]) -> Option<Vec<usize>> {
    let (mut is_done, mut path) = (vec![false; waits.len()], Vec::new());
    for first in 0..waits.len() {
        path.extend((!is_done[first]).then_some((first, 0)));
        while let Some((at, next)) = path.pop() {
            let Some(ahead) =
                (next..waits.len()).find(|&other| !is_done[other] && waits[at].can_be_behind(waits[other]))
            else {
                is_done[at] = true;
                continue;
            };
            path.push((at, ahead + 1));
            if let Some(start) = path.iter().position(|&(known, _)| known == ahead) {
                return Some(path[start..].iter().map(|&(index, _)| index).collect());
            }
            path.push((ahead, 0));
        }
    }
    None
}

impl Code<'_, '_> {
    pub(super) fn things(&mut self, list: &[ExprId]) -> Vec<Things> {
        let ty = self.inside().ty;
        let mut things = Vec::new();
        for picked in list.iter().filter_map(|&id| self.pick(id, None)).collect::<Vec<_>>() {
            let (whole, stride) =
                (&self.unit.program.objects.types[ty].things[picked.index], picked.variable.stride());
            let claim = match picked.offset.constant() {
                Some(first) => {
                    Claim { words: first as u32..first as u32 + stride * picked.count(), is_certain: true }
                }
                None => Claim {
                    words: whole.offset..whole.offset + stride * whole.length.unwrap_or(1),
                    is_certain: false,
                },
            };
            things.push(Things { count: picked.count(), offset: picked.offset, stride, claim });
        }
        things
    }
}

impl Unit<'_> {
    pub(super) fn check_deadlocks(&mut self, ty: usize) {
        let routines: Vec<_> = (0..self.object_types[ty].behaviors.len())
            .filter_map(|index| self.general_routine(ty, index))
            .collect();
        let all = routines.iter().flat_map(|routine| &self.routines[routine.0 as usize].locks.waits);
        let waits: Vec<_> = all.filter(|wait| !wait.held.is_empty()).take(MOST_WAITS).collect();
        let Some(ring) = find_ring(&waits) else { return };
        let name_of = |wait: &Wait| {
            let thing = self.program.objects.types[ty].thing_at(wait.wanted.words.start);
            match thing.length {
                Some(_) if !wait.wanted.is_certain => format!("one of `{}`", thing.name),
                Some(_) if wait.wanted.words.len() as u32 == thing.stride => {
                    format!("`{}[{}]`", thing.name, (wait.wanted.words.start - thing.offset) / thing.stride)
                }
                _ => format!("`{}`", thing.name),
            }
        };
        let (first, last) = (waits[ring[0]], waits[ring[ring.len() - 1]]);
        let message =
            format!("this could deadlock: it waits for {} while it holds {}", name_of(first), name_of(last));
        let mut warning = Diagnostic::warning("deadlock", first.span, message);
        if ring.len() == 1 {
            warning = warning.label("another process may wait here too, for the one that this has");
        }
        for pair in ring.windows(2).take(8) {
            let (behind, ahead) = (waits[pair[0]], waits[pair[1]]);
            warning = warning.related(
                ahead.span,
                format!("another may hold {} here, and wait for {}", name_of(behind), name_of(ahead)),
            );
        }
        self.report(warning.help("take them in one `Acquire`, or everywhere in the same order"));
    }
}
