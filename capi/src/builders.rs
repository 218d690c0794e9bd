//! Scripts, programs and settings: what a world is made of.

use std::ffi::{c_char, c_void};
use std::time::Duration;

use crate::jobs::{JobSystem, RunJobs};
use crate::status::{Failure, Outcome, Reply, Status, call, free, items, non_null, text};
use crate::value::{Callback, Function};

/// The files and strings that make up a program.
pub struct Scripts(crowdc::Scripts);

/// Scripts that have no errors.
pub struct Program(pub(crate) crowdc::Program);

/// How a world is to run, and the functions that the host provides.
pub struct Settings(pub(crate) crowdc::Settings);

/// Native code from `crowdc build`. Link its object file, and declare `extern const CrowdcPrecompiled crowdc_code;`.
pub struct Precompiled(crowdc::Precompiled);

unsafe fn change_scripts(
    scripts: *mut Scripts,
    change: impl FnOnce(crowdc::Scripts) -> crowdc::Scripts,
) -> Outcome {
    let own = &mut non_null(scripts, "scripts")?.as_mut().0;
    *own = change(std::mem::take(own));
    Ok(())
}

pub(crate) unsafe fn change_settings(
    settings: *mut Settings,
    change: impl FnOnce(crowdc::Settings) -> Outcome<crowdc::Settings>,
) -> Status {
    call(|| {
        let own = &mut non_null(settings, "settings")?.as_mut().0;
        change(own.clone()).map(|new| *own = new)
    })
}

/// The version, such as "0.1.0". The string lasts for ever.
#[unsafe(no_mangle)]
pub extern "C" fn crowdc_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Makes an empty set of scripts. It never gives null.
#[unsafe(no_mangle)]
pub extern "C" fn crowdc_scripts_new() -> *mut Scripts {
    Box::into_raw(Box::new(Scripts(crowdc::Scripts::new())))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_scripts_free(scripts: *mut Scripts) {
    free(scripts);
}

/// Adds a .hpts, .vic or .sobj file, or a folder of them. It is read anew by each crowdc_compile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_scripts_add_file(scripts: *mut Scripts, path: *const c_char) -> Status {
    call(|| text(path, "path").and_then(|path| change_scripts(scripts, |it| it.file(path))))
}

/// Adds a script, a plan or a shape, which the name's ending tells apart. It stands in for any file of that name, and
/// for an earlier text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_scripts_add_text(
    scripts: *mut Scripts,
    name: *const c_char,
    source: *const c_char,
) -> Status {
    call(|| {
        let name = text(name, "name")?;
        let source = text(source, "source")?;
        change_scripts(scripts, |it| it.text(name, source))
    })
}

/// Adds the file of a WALKABLE MESH or NAVMESH. Each vertex is three doubles: x, y and height. Each triangle is the
/// indices of three vertices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_scripts_add_mesh(
    scripts: *mut Scripts,
    name: *const c_char,
    vertices: *const f64,
    vertex_count: usize,
    triangles: *const u32,
    triangle_count: usize,
) -> Status {
    call(|| {
        let name = text(name, "name")?;
        let vertices = items(vertices.cast(), vertex_count, "vertices")?;
        let file = crowdc::mesh_file(vertices, items(triangles.cast(), triangle_count, "triangles")?)?;
        change_scripts(scripts, |it| it.text(name, file))
    })
}

/// Gives a CONST another value, written as in a script.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_scripts_set_constant(
    scripts: *mut Scripts,
    name: *const c_char,
    value: *const c_char,
) -> Status {
    call(|| {
        let name = text(name, "name")?;
        let value = text(value, "value")?;
        change_scripts(scripts, |it| it.constant(name, value))
    })
}

/// Sets the seconds of a step, in place of the scene's STEP or 0.1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_scripts_set_dt(scripts: *mut Scripts, seconds: f64) -> Status {
    call(|| change_scripts(scripts, |it| it.dt(seconds)))
}

/// Checks the scripts and all that they import. crowdc_diagnostics then has the errors or the warnings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_compile(scripts: *const Scripts, program: *mut *mut Program) -> Status {
    call(|| {
        let out = non_null(program, "program")?;
        let compiled = non_null(scripts, "scripts")?.as_ref().0.compile()?;
        let diagnostics = compiled.warnings();
        out.write(Box::into_raw(Box::new(Program(compiled))));
        Ok(Reply { diagnostics, ..Reply::default() })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_program_free(program: *mut Program) {
    free(program);
}

/// Makes the default settings: the scene's seed, a thread for each core, native code, no budget and no events. It
/// never gives null.
#[unsafe(no_mangle)]
pub extern "C" fn crowdc_settings_new() -> *mut Settings {
    Box::into_raw(Box::new(Settings(crowdc::Settings::new())))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_settings_free(settings: *mut Settings) {
    free(settings);
}

/// Sets the random seed, in place of the scene's SEED or 1. A restored world keeps its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_settings_set_seed(settings: *mut Settings, seed: u64) -> Status {
    change_settings(settings, |it| Ok(it.seed(seed)))
}

/// Sets the number of threads, up to 512. With 0, there is one for each core. It changes no result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_settings_set_threads(settings: *mut Settings, count: usize) -> Status {
    change_settings(settings, |it| Ok(it.threads(count)))
}

/// Has each world start no thread, and do all its work on the thread that calls it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_settings_set_no_threads(settings: *mut Settings) -> Status {
    change_settings(settings, |it| Ok(it.no_threads()))
}

/// Has each world start no thread, and share its work out through `run`, over so many of the host's `threads`. `run` is
/// called on the thread that calls the world. `user` may be null, and must last as long as those worlds do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_settings_set_job_system(
    settings: *mut Settings,
    threads: usize,
    run: RunJobs,
    user: *mut c_void,
) -> Status {
    change_settings(settings, |it| {
        let run = run.ok_or_else(|| Failure::new(Status::Argument, "`run` is null"))?;
        let system = JobSystem { run, user };
        Ok(it.job_system(threads, move |count, job| system.run(count, job)))
    })
}

/// Whether the interpreter runs the scripts, so that no native code is made. It changes no result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_settings_set_interpreted(settings: *mut Settings, is_on: bool) -> Status {
    change_settings(settings, |it| Ok(it.interpreted(is_on)))
}

/// Has each world run that code, and never use a JIT. It must last as long as those worlds do. Making a world is refused
/// unless this release has built the code from the same scripts, constants and step length. After an edit, the
/// interpreter runs whatever no longer matches the code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_settings_set_precompiled(
    settings: *mut Settings,
    code: *const Precompiled,
) -> Status {
    change_settings(settings, |it| Ok(it.precompiled(&non_null(code, "code")?.as_ref().0)))
}

/// Whether the world keeps what happens for crowdc_take_events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_settings_set_tracing(settings: *mut Settings, is_on: bool) -> Status {
    change_settings(settings, |it| Ok(it.tracing(is_on)))
}

/// Caps the deciding of each step at so many agents or seconds. Zero is no cap. A time makes the results depend on the
/// clock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_settings_set_budget(
    settings: *mut Settings,
    agents: u64,
    seconds: f64,
) -> Status {
    let time = Duration::try_from_secs_f64(seconds);
    let time = time.map_err(|_| Failure::new(Status::Argument, format!("{seconds} s is no budget")));
    change_settings(settings, |it| Ok(it.budget(agents, time?)))
}

/// Provides an EXTERN FUNCTION. The signature is as in the script, such as "float depth(vec)", and is checked against
/// the declaration when a world is made or edited. `user` may be null, and must last as long as those worlds do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crowdc_settings_add_function(
    settings: *mut Settings,
    signature: *const c_char,
    function: Function,
    user: *mut c_void,
) -> Status {
    change_settings(settings, |it| {
        let function = function.ok_or_else(|| Failure::new(Status::Argument, "`function` is null"))?;
        let callback = Callback { function, user };
        Ok(it.function(text(signature, "signature")?, move |arguments| callback.call(arguments))?)
    })
}
