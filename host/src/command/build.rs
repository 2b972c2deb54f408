//! `seawall build`.

use std::ops::ControlFlow;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};
use seawall_aot::{Build, BuildError, Built};
use seawall_sys::clock;

use super::arguments::{self, Coverage};
use super::failure::{Failure, notice, print};

pub fn build(arguments: &arguments::Build) -> Result<(), Failure> {
    let limits = arguments.limits.limits(Default::default());
    let deadline = limits.timeout.and_then(|timeout| clock::now().checked_add(timeout));
    if would_replace_source(arguments) {
        return Err(Failure::usage("the output would replace the source; name another file"));
    }
    let built = compile(&configure(arguments)?.metered(limits.fuel.is_some()), deadline)?;
    built.warnings.iter().for_each(|warning| notice(format_args!("warning: {warning}")));

    let bytes = if arguments.exe {
        let runtime = arguments.runtime.clone().map_or_else(std::env::current_exe, Ok);
        let runtime = runtime.map_err(Failure::unreadable("this program".as_ref()))?;
        built.write_executable(&arguments.output, &runtime)?
    } else {
        built.write(&arguments.output)?;
        built.bytes.len()
    };
    let Built { functions, speculative_functions, sections, .. } = built;
    let targets = sections.chunk_by(|a, b| a.target == b.target).map(|sections| {
        let cpus: Vec<_> = sections.iter().map(|section| &*section.cpu).collect();
        format!("{} ({})", sections[0].target, cpus.join(", "))
    });
    let (output, targets) = (arguments.output.display(), targets.collect::<Vec<_>>().join(", "));
    let functions = format!("{functions} functions ({speculative_functions} speculative)");
    print(|out| writeln!(out, "{output}: {functions}, {bytes} bytes, {targets}"))
}

/// An artifact may be rebuilt in place, but a source is not to be lost.
fn would_replace_source(arguments: &arguments::Build) -> bool {
    let is_source = |input: std::path::PathBuf| {
        std::fs::read(&input).is_ok_and(|file| !seawall_aot::internal::is_artifact(&input, &file))
    };
    super::is_same_file(&arguments.file, &arguments.output)
        && arguments.file.canonicalize().is_ok_and(is_source)
}

fn configure(arguments: &arguments::Build) -> Result<Build, Failure> {
    let mut build = Build::from_file(&arguments.file, arguments.root.as_deref())?;
    for profile in &arguments.profile {
        build = build.profile_file(profile)?;
    }
    if arguments.snapshot || arguments.train.is_some() {
        build = super::train::run_plugin(build, arguments)?;
    }
    build = arguments.target.iter().fold(build, Build::target);
    build = arguments.cpu.iter().fold(build, Build::cpu);
    Ok(build.coverage(match arguments.coverage {
        Coverage::All => seawall_aot::Coverage::All,
        Coverage::Profiled => seawall_aot::Coverage::Profiled,
        Coverage::Hot => seawall_aot::Coverage::Hot,
    }))
}

fn compile(build: &Build, deadline: Option<Instant>) -> Result<Built, BuildError> {
    // It draws only on a terminal.
    let style = ProgressStyle::with_template("Compiling {wide_bar} {pos}/{len}");
    let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
    let built = build.compile_with_progress(&|done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        match deadline {
            Some(deadline) if clock::now() >= deadline => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    });
    bar.finish_and_clear();
    built
}

impl From<BuildError> for Failure {
    fn from(error: BuildError) -> Self {
        match error {
            BuildError::Load(error) => error.into(),
            BuildError::Cancelled => Self::limit("the build ran out of time (--timeout)"),
            BuildError::WrongRuntime { .. } => Self::usage(format_args!("{error}, with --runtime")),
            _ => Self::usage(error),
        }
    }
}
