//! How dense the crowd gets on each floor and each flight of stairs.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::grid::{Grid, Layout};
use super::plan::Plan;
use super::service::WALKWAYS;
use crate::World;

/// Densities are means over periods of this many seconds.
pub const PERIOD: f64 = 10.0;
/// Each person is spread over the ground with this standard deviation, in metres.
pub const SPREAD: f64 = 0.7;
/// A map's unit, in people per square metre.
pub const UNIT: f64 = 0.025;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FloorDensity {
    pub layout: Layout,
    /// By cell: the density of its worst period, in [`UNIT`]s. It is 0 where hardly anybody came.
    pub peaks: Vec<u8>,
    /// The seconds that people have spent at each level of service, together.
    pub seconds: [f64; 6],
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Densities {
    pub floors: Vec<FloorDensity>,
    /// By stairs: the people per square metre on the whole flight, in its worst period.
    pub stairs: Vec<f64>,
}

pub struct DensityWatch {
    grids: Vec<Grid>,
    /// By floor and cell: how many people stood there, summed over the steps of this period. An unused floor has no cells.
    counts: Vec<Vec<f32>>,
    /// By stairs: its area, and the same sum.
    flights: Vec<(f64, u64)>,
    steps: u64,
    /// The steps of a whole period.
    period: u64,
    has_had_period: bool,
    dt: f64,
    pub found: Densities,
}

impl DensityWatch {
    pub fn new(world: &World, plan: &Plan) -> DensityWatch {
        let grids: Vec<_> = plan.floors.iter().map(|floor| Grid::new(floor.bounds, &floor.ground)).collect();
        let stairs = world.scene().stairs();
        let flights: Vec<_> =
            stairs.map(|it| (DVec2::from(it.ends[0]).distance(it.ends[1].into()) * it.width, 0)).collect();
        let blank =
            |grid: &Grid| FloorDensity { layout: grid.layout, peaks: vec![0; grid.len()], seconds: [0.0; 6] };
        DensityWatch {
            found: Densities { floors: grids.iter().map(blank).collect(), stairs: vec![0.0; flights.len()] },
            counts: vec![Vec::new(); grids.len()],
            grids,
            flights,
            steps: 0,
            period: world.scene().steps_in(PERIOD).max(1),
            has_had_period: false,
            dt: world.dt(),
        }
    }

    pub fn count_step(&mut self, world: &World) {
        for agent in world.agent_views().filter(|agent| !agent.is_riding()) {
            let [x, y, _] = agent.body().position;
            let floor = agent.floor();
            if let Some(stairs) = agent.stairs() {
                self.flights[stairs].1 += 1;
            } else if let Some(cell) = self.grids[floor].cell_at(DVec2::new(x, y)) {
                self.counts[floor].resize(self.grids[floor].len(), 0.0);
                self.counts[floor][cell] += 1.0;
            }
        }
        self.steps += 1;
        if self.steps == self.period {
            self.end_period();
        }
    }

    /// A short last period says too little to be the worst, unless it is the only one.
    pub fn end_period(&mut self) {
        let steps = std::mem::take(&mut self.steps);
        let weight = if steps == self.period || !self.has_had_period {
            1.0
        } else {
            steps as f64 / self.period as f64
        };
        self.has_had_period = true;
        if steps == 0 {
            return;
        }
        for ((area, count), peak) in self.flights.iter_mut().zip(&mut self.found.stairs) {
            *peak = peak.max(weight * std::mem::take(count) as f64 / steps as f64 / *area);
        }
        for ((grid, counts), found) in self.grids.iter().zip(&mut self.counts).zip(&mut self.found.floors) {
            let counts = std::mem::take(counts);
            if counts.is_empty() {
                continue;
            }
            let mut spread = counts.clone();
            grid.spread(&mut spread, SPREAD);
            let per_count = 1.0 / (steps as f64 * grid.layout.side * grid.layout.side);
            for ((count, spread), peak) in counts.into_iter().zip(spread).zip(&mut found.peaks) {
                let density = f64::from(spread) * per_count;
                *peak = (*peak).max((weight * density / UNIT).round() as u8).max(u8::from(count > 0.0));
                if count > 0.0 {
                    found.seconds[WALKWAYS.level(density)] += f64::from(count) * self.dt;
                }
            }
        }
    }
}
