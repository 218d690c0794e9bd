//! Pictures and pages for people: the plan as SVG, and the report of a study.
//!
//! A [`Survey`] watches a run, and its [`Findings`] go with the run's [`Outcome`](crate::Outcome) into a
//! [`Comparison`](crate::Comparison), which writes the page.
//!
//! ```
//! use crowdc::{Comparison, Outcome, Recording, Scripts, Settings, Sweep, World, report::Survey};
//!
//! let hall = "WALKABLE (0 0) (20 4)  door REGION (19 0) (20 4)  GROUP g SIZE 20 GOES TO door LEAVES";
//! let program = Scripts::new().text("a.vic", hall).compile()?;
//! let mut world = World::new(&program, &Settings::new().tracing(true))?;
//! let mut survey = Survey::new(&world);
//! let mut recording = Recording::new(&world);
//! recording.add(&world, &mut survey)?;
//! let outcome = Outcome::new(0, recording.complete(&mut world)?).with_findings(survey.findings());
//!
//! let mut page = Vec::new();
//! Comparison::from_outcomes(&Sweep::new(), [world.seed()], [outcome]).write_report("The hall", &mut page)?;
//! assert!(page.starts_with(b"<!DOCTYPE html>"));
//! # Ok::<(), crowdc::Error>(())
//! ```

mod axes;
mod charts;
mod density;
mod details;
mod figures;
mod grid;
mod jams;
mod journeys;
mod map;
mod overview;
mod page;
mod plan;
mod queues;
mod relief;
mod service;
mod survey;
mod traffic;
mod voronoi;

pub use map::plan_svg;
pub(crate) use page::write;
pub use survey::{Findings, Survey};
