//! Deals the crowd's shares out among its groups.

use crowdc_compiler::crowd::{Share, Trait};

use crate::state::crowd::LayerKind;
use crate::state::random::{Drawer, Stream};
use crate::systems::groups::members::Members;

/// A group that takes part, with how many people it will have.
type Hand = (u32, u64);

fn parts(deal: &[(Share, Trait)]) -> impl Iterator<Item = (f64, &Trait)> {
    deal.iter()
        .filter_map(|(share, given)| if let Share::Part(part) = share { Some((*part, given)) } else { None })
}

/// Takes out groups whose sizes add up to as near `wanted` as can be, early ones by choice.
fn take_nearest(open: &mut Vec<Hand>, mut wanted: u64) -> Vec<Hand> {
    /// So many people are left for the exact search; the bulk is taken as it comes.
    const SEARCHED: u64 = 2000;
    let mut taken: Vec<_> = open
        .extract_if(.., |&mut (_, size)| {
            let is_taken = size.saturating_add(SEARCHED) <= wanted && size <= SEARCHED;
            wanted -= if is_taken { size } else { 0 };
            is_taken
        })
        .collect();
    // For each sum that can be made, the group that first completed it.
    let mut sums = std::collections::BTreeMap::from([(0u64, usize::MAX)]);
    for (index, &(_, size)) in open.iter().enumerate() {
        if sums.contains_key(&wanted) || sums.len() > 50 * SEARCHED as usize {
            break;
        }
        let new: Vec<_> = sums.range(..wanted).map(|(sum, _)| sum.saturating_add(size)).collect();
        for sum in new {
            sums.entry(sum).or_insert(index);
        }
    }
    let mut sum = sums.keys().copied().min_by_key(|sum| sum.abs_diff(wanted)).unwrap_or(0);
    while let Some(&index) = sums.get(&sum).filter(|_| sum > 0) {
        // The indices fall, so the ones still to come stay right.
        let hand = open.remove(index);
        sum = sum.saturating_sub(hand.1);
        taken.push(hand);
    }
    taken
}

impl Members<'_> {
    /// Makes the parties that a declared group will come as, and gives the groups that will hold its
    /// people. Parties past this many, and those of a source with no end, are made as they come.
    pub fn form_groups(&mut self, family: u32) -> Vec<(u32, Option<u64>)> {
        const MOST_PARTIES_AHEAD: u64 = 100_000;
        let declared = &self.shared.program.scene.groups[family as usize];
        match (declared.parties, declared.size) {
            (None, size) => vec![(family, size)],
            (Some(each), Some(size)) if declared.rate.is_none() || size / each <= MOST_PARTIES_AHEAD => (0
                ..size.div_ceil(each))
                .map(|index| (self.new_party(family), Some(each.min(size - index * each))))
                .collect(),
            (Some(_), _) => Vec::new(),
        }
    }

    /// A party that was not there for the deal draws its traits by their shares.
    pub fn form_late_party(&mut self, family: u32) -> u32 {
        let party = self.new_party(family);
        self.deal(&[(party, None)]);
        party
    }

    /// Gives empty groups their traits: their own, then their shares of the crowd's.
    pub fn deal(&mut self, groups: &[(u32, Option<u64>)]) {
        let program = self.shared.program.clone();
        let declared = |system: &Self, slot: u32| {
            let family = system.shared.state.groups[slot].name.family.unwrap_or(0);
            (family, &program.scene.groups[family as usize])
        };
        for &(slot, _) in groups {
            for given in declared(self, slot).1.traits.iter() {
                self.give_trait(slot, given, false);
            }
        }
        // Vehicles are no part of the crowd.
        let groups = &Vec::from_iter(
            groups.iter().copied().filter(|&(slot, _)| declared(self, slot).1.vehicles.is_none()),
        )[..];
        let people: u64 = groups.iter().filter_map(|(_, size)| *size).fold(0, u64::saturating_add);
        for (index, deal) in program.crowd.deals.iter().enumerate() {
            let mut open = Vec::new();
            for &(slot, size) in groups {
                let (family, group) = declared(self, slot);
                if group.traits.iter().any(|own| own.is_same_kind(&deal[0].1)) {
                    continue;
                }
                let mut named = deal.iter().filter(|(share, _)| *share == Share::Group(family)).peekable();
                match (named.peek(), size) {
                    (Some(_), _) => named.for_each(|(_, given)| self.give_trait(slot, given, false)),
                    (None, Some(size)) => open.push((slot, size)),
                    (None, None) => self.draw_share(slot, deal),
                }
            }
            Stream::new(self.shared.state.seed, Drawer::Deal(index)).shuffle(&mut open);
            self.deal_parts(deal, open, people);
        }
        for &(slot, _) in groups {
            let layers = &self.crowd.conducts[slot as usize].layers;
            if declared(self, slot).1.runs.is_none()
                && declared(self, slot).1.kind.is_none()
                && !layers.iter().any(|layer| matches!(layer.kind, LayerKind::Goals | LayerKind::Leaning))
            {
                self.draw_goals(slot);
            }
        }
    }

    fn deal_parts(&mut self, deal: &[(Share, Trait)], mut open: Vec<Hand>, people: u64) {
        // Each share makes up for the rounding of those before it.
        let mut due = 0.0;
        let mut dealt = 0;
        for (part, given) in parts(deal) {
            due += part;
            let wanted = ((due * people as f64).round() as u64).saturating_sub(dealt);
            let taken =
                if due >= 1.0 - 1e-9 { std::mem::take(&mut open) } else { take_nearest(&mut open, wanted) };
            for (slot, size) in taken {
                self.give_trait(slot, given, false);
                dealt += size;
            }
        }
        for (slot, _) in open {
            self.draw_for_the_rest(slot, deal);
        }
    }

    fn draw_share(&mut self, slot: u32, deal: &[(Share, Trait)]) {
        let mut drawn = self.crowd.conduct(slot).random.unit();
        for (part, given) in parts(deal) {
            drawn -= part;
            if drawn < 0.0 {
                return self.give_trait(slot, given, false);
            }
        }
        self.draw_for_the_rest(slot, deal);
    }

    /// Draws an emotion or a status for a group that no percentage covers, among those that no percentage names.
    fn draw_for_the_rest(&mut self, slot: u32, deal: &[(Share, Trait)]) {
        let crowd = &self.shared.program.crowd;
        let (mut choices, make): (Vec<_>, fn(u32) -> Trait) = match parts(deal).next() {
            Some((_, Trait::Emotion(_))) => ((0..crowd.emotions.len() as u32).collect(), Trait::Emotion),
            Some((_, Trait::Status(_))) => ((1..=crowd.statuses.len() as u32).collect(), Trait::Status),
            _ => return,
        };
        choices.retain(|choice| {
            !parts(deal).any(
                |(_, given)| matches!(given, Trait::Emotion(named) | Trait::Status(named) if named == choice),
            )
        });
        if let Some(last) = choices.len().checked_sub(1) {
            let choice = choices[self.crowd.conduct(slot).random.up_to(last as u64) as usize];
            self.give_trait(slot, &make(choice), false);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sum_that_is_taken_is_the_nearest_that_can_be_made() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let sizes: Vec<_> = (0..8).map(|slot| (slot, random.u64(0..40))).collect();
            let wanted = random.u64(0..200);
            let sum_of = |subset: u32| {
                sizes.iter().filter(|(slot, _)| subset >> slot & 1 == 1).map(|(_, size)| size).sum::<u64>()
            };
            let best = (0..256).map(|subset| sum_of(subset).abs_diff(wanted)).min();
            let mut open = sizes.clone();
            let taken = take_nearest(&mut open, wanted);
            assert_eq!(Some(taken.iter().map(|(_, size)| size).sum::<u64>().abs_diff(wanted)), best);
            assert_eq!(taken.len() + open.len(), 8);
        }
    }
}
