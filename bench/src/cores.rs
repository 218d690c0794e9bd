//! How well the large crowds use more cores.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex};

use crowdc_runtime::{HostThreads, Settings, World};

use crate::crowds::{Crowd, SIZE};
use crate::{medians, open_verdict, seconds, time_steps};

const STEPS: usize = 100;
/// The steps before those, in which everybody finds a first route.
const FIRST_STEPS: usize = 10;
/// The argument with which the benchmark starts itself, to have a process of its own measured.
pub const CHILD: &str = "--as-child";

/// Threads that have work cut up for sixteen, run it on one, and add up the seconds of the parallel loops.
fn stopwatch(parallel: Arc<Mutex<f64>>) -> HostThreads {
    let run = move |count: usize, job: &(dyn Fn(usize) + Sync)| {
        *parallel.lock().expect("nothing panics") += seconds(|| (0..count).for_each(job));
    };
    HostThreads::new(16, Arc::new(run))
}

fn under_way(crowd: Crowd, settings: &Settings) -> World {
    let mut world = crowd.load(settings);
    time_steps(&mut world, FIRST_STEPS);
    world
}

fn on_threads(threads: usize) -> Settings {
    Settings { threads, ..Settings::default() }
}

pub fn serial_share() -> bool {
    println!("The share of a step of {SIZE} that is outside every parallel loop");
    let shares = Crowd::ALL.map(|crowd| {
        let parallel = Arc::new(Mutex::new(0.0));
        let mut world = under_way(
            crowd,
            &Settings { host_threads: Some(stopwatch(parallel.clone())), ..Settings::default() },
        );
        let [share] = medians(|| {
            *parallel.lock().expect("nothing panics") = 0.0;
            let whole = time_steps(&mut world, STEPS / 2);
            [1.0 - *parallel.lock().expect("nothing panics") / whole]
        });
        println!("{:>9} {:5.1}%", crowd.name(), 100.0 * share);
        share
    });
    let worst = shares.into_iter().fold(0.0, f64::max);
    open_verdict("under 3%", worst < 0.03, "30%", worst < 0.3)
}

pub fn two_threads() -> bool {
    println!("Steps a second of {SIZE}: two threads, and two processes of one thread");
    let shares = Crowd::ALL.map(|crowd| {
        let [threads, processes, share] = medians(|| {
            let threads = STEPS as f64 / time_steps(&mut under_way(crowd, &on_threads(2)), STEPS);
            let mut pair = [Process::loaded(crowd), Process::loaded(crowd)];
            pair.iter_mut().for_each(|process| process.tell(""));
            let processes = pair.map(|process| STEPS as f64 / process.finish()).iter().sum();
            [threads, processes, threads / processes]
        });
        println!("{:>9} {threads:6.1} {processes:6.1} {:4.0}%", crowd.name(), 100.0 * share);
        share
    });
    let worst = shares.into_iter().fold(1.0, f64::min);
    open_verdict("at least 93%", worst >= 0.93, "60%", worst >= 0.6)
}

/// Loads the crowd that its first line names, says so, and runs it when it is given another line.
pub fn serve_as_child() {
    let mut lines = std::io::stdin().lines().map(|line| line.expect("the parent writes"));
    let name = lines.next();
    let crowd = Crowd::ALL.into_iter().find(|crowd| Some(crowd.name()) == name).expect("it names a crowd");
    let mut world = under_way(crowd, &on_threads(1));
    println!("0");
    lines.next();
    println!("{}", time_steps(&mut world, STEPS));
}

struct Process(Child, BufReader<ChildStdout>);

impl Process {
    fn loaded(crowd: Crowd) -> Process {
        let mut command = Command::new(std::env::current_exe().expect("it has a path"));
        let mut child =
            command.arg(CHILD).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("it starts");
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        let mut process = Process(child, output);
        process.tell(&crowd.name());
        process.figure();
        process
    }

    fn tell(&mut self, line: &str) {
        writeln!(self.0.stdin.as_mut().expect("it is piped"), "{line}").expect("it listens");
    }

    fn figure(&mut self) -> f64 {
        let mut line = String::new();
        self.1.read_line(&mut line).expect("it answers");
        line.trim().parse().expect("it answers with a number")
    }

    /// The seconds that its steps took.
    fn finish(mut self) -> f64 {
        let seconds = self.figure();
        self.0.wait().expect("it ends");
        seconds
    }
}
