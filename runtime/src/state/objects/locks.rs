//! Who holds the things of one object, and who gets them next.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::state::objects::Serial;

/// How often a claim may be passed by later ones that take something of its own.
const MOST_PASSINGS: u8 = 3;

/// One thing or an array of them, as offsets in the object's state.
#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Things {
    pub first: u32,
    stride: u32,
    count: u32,
}

impl Things {
    pub fn one(first: u32) -> Things {
        Things { first, stride: 1, count: 1 }
    }

    /// Reads them from the words of a process's request.
    pub fn list(words: &[u64]) -> Vec<Things> {
        let things = |words: &[u64]| Things {
            first: words[0] as u32,
            stride: words[1] as u32,
            count: words[2] as u32,
        };
        words.chunks_exact(3).map(things).collect()
    }

    pub fn offsets(self) -> impl Iterator<Item = u32> + Clone {
        (0..self.count).map(move |index| self.first + index * self.stride)
    }

    pub fn holds(self, offset: u32) -> bool {
        (self.first..self.first + self.count * self.stride).contains(&offset)
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Claim {
    process: Serial,
    things: Vec<Things>,
    /// Whether any one of them will do.
    is_any: bool,
    passings: u8,
}

impl Claim {
    fn wants(&self, offset: u32) -> bool {
        self.things.iter().any(|things| things.holds(offset))
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Locks {
    /// By the offsets of the things.
    holders: BTreeMap<u32, Serial>,
    /// By their numbers, which are in the order in which they came.
    claims: BTreeMap<u64, Claim>,
    claims_made: u64,
    /// The claims before this one cannot be served as things stand.
    first_to_try: u64,
}

impl Locks {
    /// Whether each claim is of a running process, and for things among so many words.
    pub fn fit(&self, words: usize, is_running: impl Fn(Serial) -> bool) -> bool {
        let is_within = |things: &Things| {
            let span = u64::from(things.count.saturating_sub(1)) * u64::from(things.stride.max(1));
            u64::from(things.first) + span < words as u64 && things.stride as usize <= words
        };
        self.claims.values().all(|claim| is_running(claim.process) && claim.things.iter().all(is_within))
    }

    /// Whether any thing at that offset or beyond is held or claimed.
    pub fn are_used_from(&self, offset: u32) -> bool {
        let mut claimed = self.claims.values().flat_map(|claim| &claim.things);
        self.holders.range(offset..).next().is_some() || claimed.any(|things| things.first >= offset)
    }

    /// Returns the claim's number. It waits until `serve` gives it.
    pub fn claim(&mut self, process: Serial, things: Vec<Things>, is_any: bool) -> u64 {
        self.claims.insert(self.claims_made, Claim { process, things, is_any, passings: 0 });
        self.claims_made += 1;
        self.claims_made - 1
    }

    /// Returns whether it was still waiting.
    pub fn withdraw(&mut self, claim: u64) -> bool {
        self.claims.remove(&claim).inspect(|_| self.first_to_try = self.first_to_try.min(claim)).is_some()
    }

    pub fn waiting(&self) -> usize {
        self.claims.len()
    }

    /// The offset of each thing that is held, with the process that holds it.
    pub fn holders(&self) -> impl Iterator<Item = (u32, Serial)> {
        self.holders.iter().map(|(&offset, &holder)| (offset, holder))
    }

    /// Whether a process holds anything.
    pub fn is_held_by(&self, process: Serial) -> bool {
        self.holders.values().any(|&holder| holder == process)
    }

    pub fn release(&mut self, process: Serial, things: &[Things]) {
        self.holders
            .retain(|&offset, holder| *holder != process || !things.iter().any(|it| it.holds(offset)));
        self.first_to_try = 0;
    }

    /// Returns whether it held anything.
    pub fn release_all(&mut self, process: Serial) -> bool {
        let has_freed = self.holders.extract_if(.., |_, holder| *holder == process).count() > 0;
        if has_freed {
            self.first_to_try = 0;
        }
        has_freed
    }

    /// The first claim whose things are free, with its process.
    pub fn first_free(&self, is_barred: impl Fn(Serial) -> bool) -> Option<(u64, Serial)> {
        let mut claims = self.claims.iter().filter(|(_, claim)| !is_barred(claim.process));
        claims
            .find(|(_, claim)| self.takings(0, claim).is_some())
            .map(|(&number, claim)| (number, claim.process))
    }

    /// The claims for the same things as `claim`, each with its process.
    pub fn alike(&self, claim: u64) -> impl Iterator<Item = (u64, Serial)> {
        let Claim { things, is_any, .. } = &self.claims[&claim];
        let alike = self.claims.iter().filter(move |(_, it)| it.things == *things && it.is_any == *is_any);
        alike.map(|(&number, claim)| (number, claim.process))
    }

    /// Returns the processes that two claims have after they have exchanged them.
    pub fn exchange(&mut self, claims: [u64; 2]) -> [Serial; 2] {
        let processes = [claims[1], claims[0]].map(|claim| self.claims[&claim].process);
        for (claim, process) in claims.into_iter().zip(processes) {
            self.claims.entry(claim).and_modify(|claim| claim.process = process);
        }
        processes
    }

    /// Serves a claim whose things are free, out of its turn. It gives what `serve` does.
    pub fn serve_now(&mut self, number: u64) -> Option<(Serial, u32)> {
        let (index, taken) = self.takings(0, self.claims.get(&number)?)?;
        let Claim { process, .. } = self.claims.remove(&number)?;
        self.holders.extend(taken.into_iter().map(|offset| (offset, process)));
        self.first_to_try = 0;
        Some((process, index))
    }

    /// Returns each process that has got its things, with the index of the one that it got if any would do.
    pub fn serve(&mut self) -> Vec<(Serial, u32)> {
        let mut served = Vec::new();
        let mut from = std::mem::replace(&mut self.first_to_try, self.claims_made);
        while let Some((number, (index, taken))) = self
            .claims
            .range(from..)
            .find_map(|(&number, claim)| Some((number, self.takings(number, claim)?)))
        {
            let Some(Claim { process, .. }) = self.claims.remove(&number) else { break };
            for (_, passed) in self.claims.range_mut(..number) {
                if taken.iter().any(|&offset| passed.wants(offset)) {
                    passed.passings = passed.passings.saturating_add(1);
                }
            }
            self.holders.extend(taken.into_iter().map(|offset| (offset, process)));
            served.push((process, index));
            from = number;
        }
        served
    }

    /// What a claim would take now, if it can be served. It heeds the claims before that number.
    fn takings(&self, number: u64, claim: &Claim) -> Option<(u32, Vec<u32>)> {
        let is_free = |offset: &u32| !self.holders.contains_key(offset);
        // One that holds something may always pass: the one before it may be waiting for just that.
        let may_take = |offset: &u32| {
            let mut before = self.claims.range(..number).map(|(_, before)| before);
            !before.any(|before| before.passings >= MOST_PASSINGS && before.wants(*offset))
                || self.is_held_by(claim.process)
        };
        let offsets = claim.things.iter().flat_map(|things| things.offsets());
        if claim.is_any {
            let (index, offset) =
                (0..).zip(offsets).find(|(_, offset)| is_free(offset) && may_take(offset))?;
            return Some((index, vec![offset]));
        }
        let lacking = offsets.filter(|offset| self.holders.get(offset) != Some(&claim.process));
        (lacking.clone().all(|it| is_free(&it)) && lacking.clone().all(|it| may_take(&it)))
            .then(|| (0, lacking.collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ask(locks: &mut Locks, process: Serial, offsets: &[u32]) -> Vec<Serial> {
        locks.claim(process, offsets.iter().copied().map(Things::one).collect(), false);
        locks.serve().into_iter().map(|(process, _)| process).collect()
    }

    #[test]
    fn a_blocked_claim_is_passed_three_times_and_no_more() {
        let mut locks = Locks::default();
        assert_eq!(ask(&mut locks, 1, &[10]), [1]);
        assert!(ask(&mut locks, 2, &[10, 11]).is_empty());
        for passer in 3..6 {
            assert_eq!(ask(&mut locks, passer, &[11]), [passer]);
            locks.release_all(passer);
        }
        assert!(ask(&mut locks, 6, &[11]).is_empty());
        assert_eq!(ask(&mut locks, 7, &[12]), [7]);
        assert_eq!(ask(&mut locks, 1, &[11]), [1], "the holder would else wait for one who waits for it");
        locks.release_all(1);
        assert_eq!(locks.serve(), [(2, 0)]);
        locks.release_all(2);
        assert_eq!(locks.serve(), [(6, 0)]);
    }
}
