//! The peer: `dodgy_2d`'s avoidance alone on the crossing, with a quick search for its neighbours.

use std::borrow::Cow;

use dodgy_2d::{Agent, AvoidanceOptions, Vec2};

const DT: f32 = 0.1;
const SPEED: f32 = 1.34;
const RADIUS: f32 = 0.2;
const GOAL_DISTANCE: f64 = 100.0;
const GOLDEN_ANGLE: f64 = 2.399963;
const NEIGHBOURS: usize = 10;
/// The range within which neighbours count, and the side of the grid's cells.
const RANGE: f32 = 2.0;
const OPTIONS: AvoidanceOptions =
    AvoidanceOptions { obstacle_margin: RADIUS, time_horizon: 2.0, obstacle_time_horizon: 2.0 };

pub struct Peer {
    agents: Vec<Agent>,
    goals: Vec<Vec2>,
    velocities: Vec<Vec2>,
    grid: Grid,
}

impl Peer {
    /// `n` agents on a square lattice 1 m apart, each with a goal 100 m away in its own direction.
    pub fn crossing(n: usize) -> Peer {
        let side = (n as f64).sqrt().ceil() as usize;
        let agent = |i: usize| Agent {
            position: Vec2::new((i % side) as f32, (i / side) as f32),
            velocity: Vec2::ZERO,
            radius: RADIUS,
            avoidance_responsibility: 1.0,
        };
        let agents: Vec<Agent> = (0..n).map(agent).collect();
        let goal = |(i, agent): (usize, &Agent)| {
            let (sine, cosine) = libm::sincos(GOLDEN_ANGLE * i as f64);
            agent.position + Vec2::new((GOAL_DISTANCE * cosine) as f32, (GOAL_DISTANCE * sine) as f32)
        };
        let goals = agents.iter().enumerate().map(goal).collect();
        Peer { agents, goals, velocities: vec![Vec2::ZERO; n], grid: Grid::default() }
    }

    pub fn step(&mut self) {
        self.grid.fill(&self.agents);
        let (mut near, mut neighbours) = (Vec::with_capacity(64), Vec::with_capacity(NEIGHBOURS));
        // Going cell by cell keeps the neighbours in the cache.
        for &(position, index) in &self.grid.members {
            self.grid.find_near(position, index, &mut near);
            if near.len() > NEIGHBOURS {
                near.select_nth_unstable(NEIGHBOURS);
                near.truncate(NEIGHBOURS);
            }
            near.sort_unstable();
            neighbours.clear();
            neighbours.extend(near.iter().map(|&entry| Cow::Borrowed(&self.agents[entry as u32 as usize])));
            let index = index as usize;
            let wish = (self.goals[index] - position).normalize_or_zero() * SPEED;
            self.velocities[index] =
                self.agents[index].compute_avoiding_velocity(&neighbours, &[], wish, SPEED, DT, &OPTIONS);
        }
        for (agent, &velocity) in self.agents.iter_mut().zip(&self.velocities) {
            agent.velocity = velocity;
            agent.position += velocity * DT;
        }
    }

    /// The mean of the metres made toward the goals.
    pub fn progress(&self) -> f64 {
        let made = |(agent, &goal): (&Agent, &Vec2)| GOAL_DISTANCE - f64::from(agent.position.distance(goal));
        self.agents.iter().zip(&self.goals).map(made).sum::<f64>() / self.agents.len() as f64
    }
}

/// A uniform grid over the crowd, filled by a counting sort into the same memory each step.
#[derive(Default)]
struct Grid {
    origin: Vec2,
    columns: usize,
    starts: Vec<u32>,
    members: Vec<(Vec2, u32)>,
}

impl Grid {
    fn fill(&mut self, agents: &[Agent]) {
        let corners =
            |(min, max): (Vec2, Vec2), agent: &Agent| (min.min(agent.position), max.max(agent.position));
        let (min, max) = agents.iter().fold((Vec2::ZERO, Vec2::ZERO), corners);
        // A border of empty cells spares the search any test for the edge.
        self.origin = min - 1.5 * RANGE;
        let size = (max - self.origin) / RANGE + 3.0;
        self.columns = size.x as usize;
        self.starts.clear();
        self.starts.resize(self.columns * size.y as usize + 1, 0);
        for agent in agents {
            let cell = self.cell(agent.position);
            self.starts[cell] += 1;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.members.resize(agents.len(), (Vec2::ZERO, 0));
        for (index, agent) in agents.iter().enumerate() {
            let cell = self.cell(agent.position);
            self.starts[cell] -= 1;
            self.members[self.starts[cell] as usize] = (agent.position, index as u32);
        }
    }

    fn cell(&self, position: Vec2) -> usize {
        let cell = (position - self.origin) / RANGE;
        cell.y as u32 as usize * self.columns + cell.x as u32 as usize
    }

    /// Lists the others in range, each as the bits of its squared distance above its index, which sort
    /// nearest first.
    fn find_near(&self, position: Vec2, own: u32, near: &mut Vec<u64>) {
        near.clear();
        let cell = self.cell(position);
        for middle in [cell - self.columns, cell, cell + self.columns] {
            let row = &self.members[self.starts[middle - 1] as usize..self.starts[middle + 2] as usize];
            let mut count = near.len();
            near.resize(count + row.len(), 0);
            for &(other, index) in row {
                let squared = other.distance_squared(position);
                near[count] = u64::from(squared.to_bits()) << 32 | u64::from(index);
                count += usize::from((squared <= RANGE * RANGE) & (index != own));
            }
            near.truncate(count);
        }
    }
}
