//! What a person sees of a run: the bar while it goes, and the closing lines.

use std::time::{Duration, Instant};

use crowdc::{Statistics, Summary, Trouble, World};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use super::{counted, tell};

/// A run that is over sooner than this shows no bar, and the bar is drawn no more often.
const REDRAW: Duration = Duration::from_millis(100);

/// The closing lines name this many groups of people who are trapped or stuck.
const MAX_TROUBLES: usize = 8;

/// A progress bar, which is drawn only on a terminal.
pub struct Progress {
    pub bar: ProgressBar,
    began: Instant,
    drawn: Instant,
}

impl Progress {
    pub fn new(steps: u64) -> Progress {
        let style = ProgressStyle::with_template("{bar:30.cyan} {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let began = Instant::now();
        Progress { bar: ProgressBar::new(steps).with_style(style), began, drawn: began }
    }

    /// Leaves the time so far, such as the wait for a page, out of the run's time.
    pub fn restart_clock(&mut self) {
        self.began = Instant::now();
        self.drawn = self.began;
    }

    pub fn update(&mut self, world: &World) {
        if self.bar.is_hidden() || self.drawn.elapsed() < REDRAW {
            return;
        }
        self.drawn = Instant::now();
        let time = world.time();
        let agents = counted(world.population() as u64, "agent");
        let pace = pace(time, self.began.elapsed());
        self.bar.set_position(world.steps());
        self.bar.set_message(format!("{time:.0} s, {agents}, {pace}"));
    }

    /// Takes the bar away, and gives how long the run took.
    pub fn finish(self) -> Duration {
        self.bar.finish_and_clear();
        self.began.elapsed()
    }
}

fn pace(simulated: f64, taken: Duration) -> String {
    match simulated / taken.as_secs_f64().max(1e-9) {
        ratio if ratio < 10.0 => format!("{ratio:.2}× real time"),
        ratio => format!("{}× real time", HumanCount(ratio as u64)),
    }
}

pub fn note_skipped_goals(count: u64) {
    if count > 0 {
        let goals = counted(count, "goal");
        tell(format_args!("note: {goals} had no way or met a refusal, so the next came at once"));
    }
}

/// Says how many are trapped or stuck, where, and for what they wait.
pub fn list_troubles(troubles: &[Trouble]) {
    for Trouble { count, is_trapped, place, cause, .. } in troubles.iter().take(MAX_TROUBLES) {
        let kind = if *is_trapped { "trapped" } else { "stuck" };
        tell(format_args!("  {kind:7} {} near {place}, {cause}", HumanCount(*count as u64)));
    }
    if let rest @ 1.. = troubles.iter().skip(MAX_TROUBLES).map(|trouble| trouble.count as u64).sum() {
        tell(format_args!("          and {} more elsewhere", HumanCount(rest)));
    }
}

pub fn closing_lines(summary: &Summary, taken: Duration, has_budget: bool) {
    let Summary { steps, time, spawned, left, alive, trapped, stuck, seconds, agent_steps, .. } = summary;
    tell(format_args!(
        "{}, {time} s, in {:.2} s: {}",
        counted(*steps, "step"),
        taken.as_secs_f64(),
        pace(*time, taken)
    ));
    if *spawned > 0 {
        let [spawned, left, alive] = [spawned, left, alive].map(|count| HumanCount(*count));
        let [trapped, stuck] = [trapped, stuck].map(|ids| HumanCount(ids.len() as u64));
        tell(format_args!(
            "  agents  {spawned} spawned, {left} left, {alive} still there, {trapped} trapped, {stuck} stuck"
        ));
    }
    for (name, fleet) in &summary.traffic {
        let [spawned, left, alive] = [fleet.spawned, fleet.left, fleet.alive].map(HumanCount);
        let speed = fleet.mean_speed().map_or(String::new(), |it| format!(", at a mean {it:.1} m/s"));
        let troubles = [(fleet.held_off, "held off the map"), (fleet.towed, "towed")];
        let troubles = troubles
            .iter()
            .filter(|it| it.0 > 0)
            .map(|&(count, what)| format!("; {} {what}", HumanCount(count)));
        let troubles = String::from_iter(troubles);
        tell(format_args!(
            "  traffic {name}: {spawned} spawned, {left} left, {alive} still there{speed}{troubles}"
        ));
    }
    list_troubles(&summary.troubles);
    let each = (seconds.decide + seconds.moving) * 1e9 / *agent_steps as f64;
    let each =
        if *agent_steps >= 10_000 { format!("; {each:.0} ns per agent and step") } else { String::new() };
    tell(format_args!(
        "  time    {:.2} s compiling, {:.2} s deciding, {:.2} s moving{each}",
        seconds.compile, seconds.decide, seconds.moving
    ));
    if has_budget {
        tell(format_args!("  budget  no agent went without a turn for more than {} s", summary.longest_wait));
    }
    for (name, Statistics { count, mean, min, max, .. }) in &summary.records {
        tell(format_args!(
            "  record  {name}: mean {mean:.3}, from {min:.3} to {max:.3}, of {}",
            counted(*count, "value")
        ));
    }
    tell(format_args!("  hash    {:016x}", summary.hash));
}
