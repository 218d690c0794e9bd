//! Gives each signal its phases.

use glam::DVec2;

use super::Junctions;
use super::clusters::Clusters;
use super::turns::{Hand, Turns};
use crate::crossings::Placed;
use crate::lanes::Lanes;
use crate::network::{Phase, Role, Signal};
use crate::roads::{Arm, Roads};

/// The seconds of green for a road of one lane, for each further lane, and for a byway.
const GREEN: f64 = 30.0;
const GREEN_PER_LANE: f64 = 4.0;
const SHORT_GREEN: f64 = 15.0;
/// The seconds of green for the only road, and for people alone.
const LONG_GREEN: f64 = 40.0;
const WALK: f64 = 12.0;
/// One more is kept for people.
const MOST_PHASES: usize = 8;

pub fn plan(
    roads: &Roads,
    junctions: &Junctions,
    clusters: &Clusters,
    lanes: &mut Lanes,
    turns: &Turns,
    crossings: &mut [Placed],
) -> Vec<Signal> {
    let mut signals = Vec::new();
    // By junction, its signal. By road and end, the phase in which traffic may come from there.
    let mut signal_of = vec![None; junctions.all.len()];
    let mut phase_of = vec![[None; 2]; roads.all.len()];
    for cluster in &clusters.all {
        let arms = || cluster.iter().flat_map(|&junction| &junctions.all[junction].arms).copied();
        let is_approach =
            |&arm: &Arm| !clusters.is_link[arm.road] && lanes.incoming(arm).all().next().is_some();
        let groups = grouped(roads, junctions, arms().filter(is_approach).collect(), arms().count() == 2);
        if groups.is_empty() {
            continue;
        }
        for (phase, group) in (0_u8..).zip(&groups) {
            group.iter().for_each(|arm| phase_of[arm.road][arm.end] = Some(phase));
        }
        cluster.iter().for_each(|&junction| signal_of[junction] = Some(signals.len() as u32));
        let limit = arms().map(|arm| roads.all[arm.road].profile.limit).fold(0.0, f64::max);
        signals.push(Signal {
            junctions: cluster.iter().map(|&junction| junctions.all[junction].centre).collect(),
            phases: groups.iter().map(|arms| phase_for(roads, lanes, arms, groups.len())).collect(),
            crossings: Vec::new(),
            amber: (limit / 5.0).ceil().clamp(3.0, 6.0),
        });
    }
    for (id, turn) in turns.iter() {
        if let Role::Turn { signal, .. } = &mut lanes.tracks[id as usize].role {
            *signal = signal_of[turn.junction].zip(phase_of[turn.from.road][turn.from.end]);
        }
    }

    let counts: Vec<_> = signals.iter().map(|signal| signal.phases.len()).collect();
    let count_at = |junction: usize| signal_of[junction].map(|signal| counts[signal as usize]);
    let busy = busy_phases(turns, &phase_of, count_at);
    for (index, Placed { crossing, arm }) in (0..).zip(crossings) {
        let Some(arm) = *arm else { continue };
        let Some(signal) = signal_of[junctions.at_ends[arm.road][arm.end]] else { continue };
        let count = counts[signal as usize];
        let mut walks = !busy[arm.road][arm.end] & ((1 << count) - 1);
        if walks == 0 {
            signals[signal as usize].phases.resize(count + 1, Phase { green: WALK, lanes: Vec::new() });
            walks = 1 << count;
        }
        signals[signal as usize].crossings.push(index);
        crossing.signal = Some((signal, walks));
    }
    signals
}

/// By phase, the approaches that have green together.
fn grouped(
    roads: &Roads,
    junctions: &Junctions,
    mut approaches: Vec<Arm>,
    is_one_road: bool,
) -> Vec<Vec<Arm>> {
    let axis = |arm: Arm| junctions.mouth_pose(roads, arm).1;
    // The first phase is that of the main road, and between equals that of the more level one on the plan.
    let slope = |arm: Arm| (axis(arm).y.abs() * 4.0).round() as u8;
    approaches.sort_by_key(|&arm| (std::cmp::Reverse(roads.all[arm.road].profile.rank), slope(arm)));
    let mut groups: Vec<Vec<Arm>> = Vec::new();
    for arm in approaches {
        let takes_any = is_one_road || groups.len() == MOST_PHASES;
        let shares = |other: DVec2| takes_any || !(-0.8..=0.9).contains(&other.dot(axis(arm)));
        match groups.iter_mut().find(|group| shares(axis(group[0]))) {
            Some(group) => group.push(arm),
            None => groups.push(vec![arm]),
        }
    }
    groups
}

/// That of some approaches, at a signal with so many phases for vehicles.
fn phase_for(roads: &Roads, lanes: &Lanes, arms: &[Arm], count: usize) -> Phase {
    let widest = arms.iter().map(|&arm| lanes.incoming(arm).lanes.len()).max().unwrap_or(1).clamp(1, 4);
    let green = match count {
        1 => LONG_GREEN,
        _ if arms.iter().all(|arm| roads.all[arm.road].profile.rank < 2) => SHORT_GREEN,
        _ => (GREEN + GREEN_PER_LANE * (widest - 1) as f64) * (2.5 / count as f64).min(1.0),
    };
    Phase {
        green: green.round().max(SHORT_GREEN),
        lanes: arms.iter().flat_map(|&arm| lanes.incoming(arm).all()).collect(),
    }
}

/// By road and end, a bit for each phase in which traffic comes from there, or goes straight to there.
/// `count_at` gives the number of phases of a junction's signal.
fn busy_phases(
    turns: &Turns,
    phase_of: &[[Option<u8>; 2]],
    count_at: impl Fn(usize) -> Option<usize>,
) -> Vec<[u32; 2]> {
    let mut busy = vec![[0_u32; 2]; phase_of.len()];
    let mut coming: Vec<_> =
        phase_of.iter().map(|ends| ends.map(|it| it.map_or(0, |phase| 1_u32 << phase))).collect();
    let mut has_spread = true;
    while std::mem::take(&mut has_spread) {
        for (_, turn) in turns.iter() {
            let Some(count) = count_at(turn.junction) else { continue };
            let (phases, Arm { road, end }) = (coming[turn.from.road][turn.from.end], turn.to);
            busy[turn.from.road][turn.from.end] |= phases;
            if turn.hand == Hand::Straight || count == 1 {
                busy[road][end] |= phases;
                // On a link, the traffic goes on through the next junction.
                if phase_of[road][1 - end].is_none() && coming[road][1 - end] & phases != phases {
                    coming[road][1 - end] |= phases;
                    has_spread = true;
                }
            }
        }
    }
    busy
}
