//! Gives each junction with signals its phases.

use glam::DVec2;

use super::Junctions;
use super::turns::{Hand, Turns};
use crate::crossings::Placed;
use crate::lanes::Lanes;
use crate::network::{Phase, Role, Signal};
use crate::roads::{Arm, Roads};

/// The seconds of green for a road of one lane, for each further lane, and for a byway.
const GREEN: f64 = 22.0;
const GREEN_PER_LANE: f64 = 4.0;
const SHORT_GREEN: f64 = 10.0;
/// The seconds of green for the only road, and for people alone.
const LONG_GREEN: f64 = 40.0;
const WALK: f64 = 12.0;
/// One more is kept for people.
const MOST_PHASES: usize = 8;

pub fn plan(
    roads: &Roads,
    junctions: &Junctions,
    lanes: &mut Lanes,
    turns: &Turns,
    crossings: &mut [Placed],
) -> Vec<Signal> {
    let mut signals = Vec::new();
    // By junction, its signal, and the arms of each phase.
    let mut plans = vec![None; junctions.all.len()];
    for (junction, plan) in
        junctions.all.iter().zip(&mut plans).filter(|(it, _)| it.has_signal && it.arms.len() > 1)
    {
        let mut approaches: Vec<_> =
            junction.arms.iter().copied().filter(|&arm| lanes.incoming(arm).all().next().is_some()).collect();
        // The first phase is that of the main road, and between equals that of the more level one on the plan.
        let slope = |arm: Arm| (junctions.mouth_pose(roads, arm).1.y.abs() * 4.0).round() as u8;
        approaches.sort_by_key(|&arm| (std::cmp::Reverse(roads.all[arm.road].profile.rank), slope(arm)));
        let mut groups: Vec<(DVec2, Vec<Arm>)> = Vec::new();
        for arm in approaches {
            let axis = junctions.mouth_pose(roads, arm).1;
            let count = groups.len();
            let shares = |own: DVec2| {
                own.dot(axis) < -0.8
                    || own.dot(axis) > 0.9
                    || junction.arms.len() == 2
                    || count == MOST_PHASES
            };
            match groups.iter_mut().find(|group| shares(group.0)) {
                Some(group) => group.1.push(arm),
                None => groups.push((axis, vec![arm])),
            }
        }
        let phase = |(_, arms): &(DVec2, Vec<Arm>)| {
            let widest =
                arms.iter().map(|&arm| lanes.incoming(arm).lanes.len()).max().unwrap_or(1).clamp(1, 4);
            let green = match groups.len() {
                1 => LONG_GREEN,
                _ if arms.iter().all(|arm| roads.all[arm.road].profile.rank < 2) => SHORT_GREEN,
                count => (GREEN + GREEN_PER_LANE * (widest - 1) as f64) * (2.5 / count as f64).min(1.0),
            };
            Phase {
                green: green.round().max(SHORT_GREEN),
                lanes: arms.iter().flat_map(|&arm| lanes.incoming(arm).all()).collect(),
            }
        };
        let limit = junction.arms.iter().map(|arm| roads.all[arm.road].profile.limit).fold(0.0, f64::max);
        if !groups.is_empty() {
            let phases = groups.iter().map(phase).collect();
            *plan = Some((signals.len() as u32, groups.into_iter().map(|group| group.1).collect::<Vec<_>>()));
            signals.push(Signal {
                position: junction.centre,
                phases,
                crossings: Vec::new(),
                amber: (limit / 5.0).ceil().clamp(3.0, 6.0),
            });
        }
    }

    // By road and end, the phases in which traffic comes from there, or goes straight to there.
    let mut busy = vec![[0_u32; 2]; roads.all.len()];
    for (id, turn) in turns.iter() {
        let Some((signal, groups)) = &plans[turn.junction] else { continue };
        let phase = groups.iter().position(|arms| arms.contains(&turn.from)).unwrap_or(0);
        if let Role::Turn { signal: own, .. } = &mut lanes.tracks[id as usize].role {
            *own = Some((*signal, phase as u8));
        }
        busy[turn.from.road][turn.from.end] |= 1 << phase;
        if turn.hand == Hand::Straight || groups.len() == 1 {
            busy[turn.to.road][turn.to.end] |= 1 << phase;
        }
    }
    for (index, Placed { crossing, arm }) in (0..).zip(crossings) {
        let Some(arm) = *arm else { continue };
        let Some((signal, groups)) = &plans[junctions.at_ends[arm.road][arm.end]] else { continue };
        let mut walks = !busy[arm.road][arm.end] & ((1 << groups.len()) - 1);
        if walks == 0 {
            signals[*signal as usize]
                .phases
                .resize(groups.len() + 1, Phase { green: WALK, lanes: Vec::new() });
            walks = 1 << groups.len();
        }
        signals[*signal as usize].crossings.push(index);
        crossing.signal = Some((*signal, walks));
    }
    signals
}
