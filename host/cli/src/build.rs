//! `seawall build`.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use seawall_aot::{Build, BuildError, Built};
use seawall_sys::clock;

use crate::arguments::{self, Coverage};
use crate::failure::{Failure, notice, print};
use crate::output::Output;
use crate::stand_ins::StandIns;

pub fn build(arguments: &arguments::Build) -> Result<(), Failure> {
    let limits = arguments.limits.limits(Default::default());
    let deadline = limits.timeout.and_then(|timeout| clock::now().checked_add(timeout));
    let built =
        compile(&configure(arguments, limits.timeout)?.metered(limits.fuel.is_some()), deadline)?;
    built.warnings.iter().for_each(|warning| notice(format_args!("warning: {warning}")));
    if arguments.train.is_some() && built.speculative_functions == 0 {
        notice("warning: no function ran often enough to be optimized; train on more inputs");
    }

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

fn configure(arguments: &arguments::Build, timeout: Option<Duration>) -> Result<Build, Failure> {
    let mut build = Build::from_file_with(
        &arguments.file,
        arguments.root.as_deref(),
        &arguments.packages.conditions(),
    )?;
    for profile in &arguments.profile {
        build = build.profile_file(profile)?;
    }
    let is_run = arguments.snapshot || arguments.train.is_some();
    let stand_ins = if is_run { &arguments.plugin_options.stand_ins.host[..] } else { &[] };
    let sources = Arc::new(StandIns::new(build.graph().clone(), stand_ins)?);
    let named = arguments.plugin_options.stand_ins.host.iter().map(|(_, file)| file);
    let others = named.chain(&arguments.profile).chain(&arguments.train).map(PathBuf::as_path);
    let output = Output::new(&arguments.output, sources.clone(), sources.disks(), others, timeout)?;
    if is_run {
        build = super::train::run_plugin(build, arguments, sources)?;
        output.check()?;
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
