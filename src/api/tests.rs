//! Runs the scripts' `TEST`s.

use super::{Error, ErrorKind, Program, Settings, World};

/// One `TEST` of a program.
///
/// ```
/// let text = "TEST \"a second passes\" {{ wait(1); assert(time() == 1); }}";
/// let program = crowdc::Scripts::new().text("a.hpts", text).compile()?;
/// for test in program.tests() {
///     test.run(&crowdc::Settings::new(), 60.0, |printed| print!("{printed}"))?;
/// }
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Copy, Clone)]
pub struct Test<'p> {
    program: &'p Program,
    index: usize,
}

impl Program {
    /// The `TEST`s of the scripts, in the order written.
    pub fn tests(&self) -> impl Iterator<Item = Test<'_>> {
        (0..self.program.tests.len()).map(|index| Test { program: self, index })
    }
}

impl<'p> Test<'p> {
    /// What stands between its quotes.
    pub fn name(self) -> &'p str {
        &self.program.program.tests[self.index].0
    }

    /// Runs it as a scenario in a fresh world, and hands on all that is printed there. It fails at a run-time error,
    /// such as an `assert` that does not hold, and if it has not ended after so many seconds of the world's time.
    pub fn run(self, settings: &Settings, seconds: f64, mut printed: impl FnMut(&str)) -> Result<(), Error> {
        let mut project = self.program.project.clone();
        project.options.test = Some(self.index);
        let program = Program::compile(project)?;
        let scenario = program.program.scene.scenarios.len() - 1;
        let mut world = World::new(&program, settings)?;
        while world.runtime.is_scenario_alive(scenario) {
            if world.time() > seconds + 2.0 * world.dt() {
                return Err(Error::new(ErrorKind::RunTime, format!("it has not ended after {seconds} s")));
            }
            let stepped = world.step();
            printed(&world.take_printed());
            stepped?;
        }
        Ok(())
    }
}
