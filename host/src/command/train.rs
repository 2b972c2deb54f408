//! `build --snapshot` and `build --train`: runs a plugin now, for its heap and its profile.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use seawall_aot::internal::{HostImports, module_of};
use seawall_aot::{Build, SourceGraph};
use seawall_sys::sync::OnceLock;
use seawall_vm::program::Program;

use super::arguments;
use super::caller::{Caller, engine_builder, for_each_line};
use super::failure::{Failure, notice};
use super::stand_ins::{self, StandIns};
use crate::isolate::Feedback;
use crate::tiering::{Jit, Tiering};
use crate::{CallOptions, EngineBuilder, Error, Limits, Plugin};

/// Adds the snapshot, and the profile of the training inputs if there are any.
pub fn run_plugin(
    mut build: Build,
    arguments: &arguments::Build,
    sources: Arc<StandIns<SourceGraph>>,
) -> Result<Build, Failure> {
    let limits = Limits(arguments.limits.limits(Limits::default().0));
    let (plugin, imports) = match load_to_store(build.graph(), &sources, arguments, limits)? {
        Ok((plugin, imports)) => (plugin, Some(imports)),
        Err(reason) if arguments.snapshot => {
            return Err(Failure::usage(format_args!("no snapshot can be stored: {reason}")));
        }
        Err(reason) => {
            notice(format_args!("warning: no snapshot is stored: {reason}"));
            (Plugin::new(&interpreter(limits).build(), Arc::default(), sources)?, None)
        }
    };

    let mut primer = plugin.primer()?;
    if let Some(inputs) = &arguments.train {
        let mut caller = Caller::new(plugin, &arguments.plugin_options.export)?;
        train(&mut caller, inputs)?;
        if let Some(trained) = caller.isolate() {
            // The first lesson tells the profile what is no constant, and the second takes its shape ids.
            primer.learn(trained, 1)?;
            build = build.profile(Feedback::of(trained)?.to_saved());
            primer.learn(trained, 1)?;
        }
    }
    Ok(match imports {
        Some(imports) => build.snapshot(&imports, &primer.into_bytes()?),
        None => build,
    })
}

/// The interpreter sees every path that the inputs take, and always the same ones.
fn interpreter(limits: Limits) -> EngineBuilder {
    engine_builder(&Tiering { jit: Some(Jit::Off), ..Tiering::default() }, limits)
}

/// Runs the top level so that its heap holds nothing of a stand-in, or says why that cannot be done.
fn load_to_store(
    graph: &SourceGraph,
    sources: &Arc<StandIns<SourceGraph>>,
    arguments: &arguments::Build,
    limits: Limits,
) -> Result<Result<(Plugin, HostImports), String>, Failure> {
    let (files, units) = (&arguments.plugin_options.stand_ins.host, graph.units()?);
    let offered = stand_ins::functions(files, limits)?;
    let imports = HostImports::of(units.values().map(|unit| &**unit), &offered);
    let is_missing = |name: &&String| sources.has(module_of(name)) && !offered.contains(name);
    if let Some(name) = imports.functions.iter().find(is_missing) {
        return Ok(Err(format!("the stand-in has no function for {name}")));
    }

    let (program, refused) = (Program::default(), Arc::new(OnceLock::new()));
    units.into_values().for_each(|unit| drop(program.add_unit(unit)));
    let engine = stand_ins::forward(interpreter(limits), &imports.functions, &refused).build();
    let plugin = Plugin::new(&engine, Arc::new(program), sources.clone());
    if let Some(name) = refused.get() {
        return Ok(Err(format!("the top level calls {name}")));
    }
    let plugin = plugin?;
    let mut instance = plugin.instantiate()?;
    let mut units = instance.context().into_iter().flat_map(|cx| cx.interpreter.units.all());
    Ok(match units.find_map(|unit| stand_ins::module_of_file(&unit.name)) {
        Some(module) => Err(format!("the top level runs the stand-in for {module}")),
        None => Ok((plugin, imports)),
    })
}

fn train(caller: &mut Caller, inputs: &Path) -> Result<(), Failure> {
    let file = File::open(inputs).map_err(Failure::unreadable(inputs))?;
    let options = CallOptions::new().console(|_, _| {}).repeatable(0, SystemTime::UNIX_EPOCH);
    for_each_line(BufReader::new(file), inputs, |number, line| {
        let place = format_args!("{}:{number}", inputs.display());
        match caller.call(line, &options).result {
            Ok(_) => {}
            Err(Error::Stopped { reason, .. }) => {
                return Err(Failure::limit(format_args!("{place}: {reason}")));
            }
            Err(error) => notice(format_args!("warning: {place}: {error}")),
        }
        Ok(())
    })
}
