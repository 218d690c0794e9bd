//! How dense the crowd gets on each floor and each flight of stairs.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::grid::{Grid, Layout};
use super::plan::Plan;
use super::service::WALKWAYS;
use super::voronoi;
use crate::World;

/// Densities are means over periods of this many seconds.
pub const PERIOD: f64 = 10.0;
/// The ground is shared out among the people once in this many seconds.
const SAMPLING: f64 = 1.0;
/// Densities are smoothed with this standard deviation, in metres, since a person in a jam has only a few cells.
const SMOOTHING: f64 = 0.4;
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

/// What a floor has seen in this period, by cell. An unused floor has no cells.
#[derive(Clone, Default)]
struct Sums {
    /// How many people stood there, summed over the steps.
    counts: Vec<f32>,
    /// Summed over the samples.
    densities: Vec<f32>,
}

pub struct DensityWatch {
    grids: Vec<Grid>,
    floors: Vec<Sums>,
    /// By stairs: its area, and how many people stood on it, summed over the steps of this period.
    flights: Vec<(f64, u64)>,
    steps: u64,
    /// The steps of a whole period.
    period: u64,
    /// The steps from one sample to the next.
    sampling: u64,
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
            floors: vec![Sums::default(); grids.len()],
            grids,
            flights,
            steps: 0,
            period: world.scene().steps_in(PERIOD).max(1),
            sampling: world.scene().steps_in(SAMPLING).max(1),
            has_had_period: false,
            dt: world.dt(),
        }
    }

    pub fn count_step(&mut self, world: &World) {
        let mut standing = vec![Vec::new(); self.grids.len()];
        for agent in world.agent_views().filter(|agent| !agent.is_riding()) {
            let [x, y, _] = agent.body().position;
            let floor = agent.floor();
            if let Some(stairs) = agent.stairs() {
                self.flights[stairs].1 += 1;
            } else if let Some(cell) = self.grids[floor].cell_at(DVec2::new(x, y)) {
                standing[floor].push(cell);
            }
        }
        for ((grid, sums), standing) in self.grids.iter().zip(&mut self.floors).zip(standing) {
            if standing.is_empty() {
                continue;
            }
            sums.counts.resize(grid.len(), 0.0);
            sums.densities.resize(grid.len(), 0.0);
            for &cell in &standing {
                sums.counts[cell] += 1.0;
            }
            if self.steps.is_multiple_of(self.sampling) {
                voronoi::add_densities(grid, &standing, &mut sums.densities);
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
        let samples = steps.div_ceil(self.sampling) as f64;
        for ((grid, sums), found) in self.grids.iter().zip(&mut self.floors).zip(&mut self.found.floors) {
            let Sums { counts, mut densities } = std::mem::take(sums);
            if counts.is_empty() {
                continue;
            }
            grid.spread(&mut densities, SMOOTHING);
            for ((count, sum), peak) in counts.into_iter().zip(densities).zip(&mut found.peaks) {
                let density = f64::from(sum) / samples;
                *peak = (*peak).max((weight * density / UNIT).round() as u8).max(u8::from(count > 0.0));
                if count > 0.0 {
                    found.seconds[WALKWAYS.level(density)] += f64::from(count) * self.dt;
                }
            }
        }
    }
}
