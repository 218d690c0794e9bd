//! `--gltf` and `--usd`. A shot is too large to pass through memory, so it writes its own file.

use std::fs;
use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use crowdc::figures::{Format, Shot};
use crowdc::{Error, ErrorKind, Recorder, Summary, Update, World};

use super::file::Report;
use crate::cli::atomic_file::{Draft, destination};
use crate::cli::{file_error, output_error, tell};

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Shots", group = ArgGroup::new("shot").args(["gltf", "usd"]).multiple(true))]
pub struct ShotPaths {
    /// Write the set and the animated crowd as glTF: binary, unless the name ends in .gltf
    #[arg(long, value_name = "FILE")]
    pub gltf: Option<PathBuf>,
    /// Write the set and the animated crowd as USD text, with UsdSkel
    #[arg(long, value_name = "FILE")]
    pub usd: Option<PathBuf>,
    /// Make the people of the USD file no instances, for Blender, which cannot animate those
    #[arg(long, requires = "usd")]
    no_instances: bool,
    /// The frames a second of a shot, which need not divide the step [default: 24]
    #[arg(long, value_name = "N", requires = "shot", value_parser = rate_of)]
    fps: Option<f64>,
    /// Keep only those seconds of the run in a shot; either end may be left out
    #[arg(long, value_name = "A..B", requires = "shot", value_parser = span_of)]
    span: Option<RangeInclusive<f64>>,
}

const USUAL_FPS: f64 = 24.0;

fn rate_of(text: &str) -> Result<f64, String> {
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    let rate = frames.parse::<f64>().and_then(|frames| Ok(frames / seconds.parse::<f64>()?));
    rate.map_err(|_| "write a number or a fraction, as in 25 or 24000/1001".into())
}

fn span_of(text: &str) -> Result<RangeInclusive<f64>, String> {
    let end = |text: &str, open: f64| if text.is_empty() { Some(open) } else { text.parse().ok() };
    let span = text.split_once("..").and_then(|(from, to)| Some(end(from, 0.0)?..=end(to, f64::INFINITY)?));
    let is_sound = |span: &RangeInclusive<f64>| (0.0..1e12).contains(span.start()) && !span.is_empty();
    span.filter(is_sound).ok_or_else(|| "write the earlier second and then the later, as in 10..25.5".into())
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

impl ShotPaths {
    /// Each shot with its file, which is not touched yet.
    pub fn shots(&self) -> Result<Vec<(PathBuf, Shot)>, Error> {
        if let Some(path) =
            self.usd.as_ref().filter(|path| has_ending(path, "usdc") || has_ending(path, "usdz"))
        {
            let why =
                "would be text, so let its name end in .usda or .usd; USD's own `usdcat` makes it binary";
            return Err(output_error(format!("{} {why}", path.display())));
        }
        let gltf = self
            .gltf
            .iter()
            .map(|path| (path, if has_ending(path, "gltf") { Format::Gltf } else { Format::Glb }));
        let shot = |(path, format): (&PathBuf, Format)| {
            let shot = Shot::new(format, self.fps.unwrap_or(USUAL_FPS))
                .map_err(|why| output_error(why.to_string()))?;
            let shot = shot.span(self.span.clone().unwrap_or(0.0..=f64::INFINITY));
            let shot = if self.no_instances { shot.without_instances() } else { shot };
            // The system's temporary folder may be in memory.
            let is_pipe = path.exists() && !path.is_file();
            Ok((path.clone(), if is_pipe { shot } else { shot.spool_in(folder_of(path)) }))
        };
        gltf.chain(self.usd.iter().map(|path| (path, Format::Usd))).map(shot).collect()
    }
}

fn folder_of(path: &Path) -> PathBuf {
    destination(path).parent().map(Path::to_path_buf).unwrap_or_default()
}

pub struct ShotFile {
    path: PathBuf,
    shot: Shot,
    /// It is dropped when the shot fails, which leaves the old file.
    report: Option<Report>,
}

impl ShotFile {
    pub fn open((path, shot): (PathBuf, Shot)) -> Result<ShotFile, Error> {
        Ok(ShotFile { report: Some(Report::open(&path)?), path, shot })
    }

    fn failure(&mut self, error: Error) -> Error {
        self.report = None;
        let message = error
            .to_string()
            .replace("frames a second", "frames a second (--fps)")
            .replace("shorter span", "shorter --span");
        Error::new(ErrorKind::Output, format!("cannot write {}: {message}", self.path.display()))
    }

    fn write_textures(&self) -> Result<(), Error> {
        for (name, bytes) in self.shot.textures() {
            let path = folder_of(&self.path).join(name);
            let written = fs::create_dir_all(folder_of(&path)).and_then(|()| Draft::of(&path)?.commit(bytes));
            written.map_err(|error| file_error("write", &path, &error))?;
        }
        Ok(())
    }
}

impl Recorder for ShotFile {
    fn start(&mut self, world: &World) -> Result<(), Error> {
        self.shot.start(world).map_err(|error| self.failure(error))
    }

    fn update(&mut self, world: &World, update: &Update) -> Result<(), Error> {
        if self.report.is_none() {
            return Ok(());
        }
        self.shot.update(world, update).map_err(|error| self.failure(error))
    }

    fn finish(&mut self, _: &Summary) -> Result<(), Error> {
        let Some(report) = self.report.take() else { return Ok(()) };
        self.write_textures()?;
        let unplayed = self.shot.unplayed().map(|(character, name)| {
            format!(
                "`{}`{}",
                name.escape_debug(),
                character.map(|it| format!(" of {it}")).unwrap_or_default()
            )
        });
        if let names @ [_, ..] = &Vec::from_iter(unplayed)[..] {
            tell(format_args!("note: {} has no motion for {}", self.path.display(), names.join(", ")));
        }
        report.write_with(|file| self.shot.write(file).map_err(|error| io::Error::other(error.to_string())))
    }
}
