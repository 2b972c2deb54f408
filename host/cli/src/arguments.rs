//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use clap::{Args, Parser, Subcommand};
use seawall::{Locale, TimeZone};
use seawall_vm::limits::Limits;
use seawall_vm::place::Place;

use crate::environment::EnvironmentOptions;
use crate::network::NetworkOptions;
use crate::tools::ToolOptions;
use crate::tuning::Tuning;
use seawall::internal::{Tiering, default_conditions};
use seawall_loader::Conditions;

/// A JavaScript engine for programs that run other people's scripts
#[derive(Parser)]
#[command(name = "seawall", version)]
pub struct CommandLine {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Run a script, a module or an artifact
    Run(Run),
    /// Compile ahead of time to an artifact
    Build(Build),
    /// Call a plugin once for each line of JSON on standard input, or for one JSON document
    Call(Call),
    /// Serve a plugin's `export default { fetch }` over HTTP, with a fresh instance for each request
    #[cfg(feature = "network")]
    Serve(crate::serve::Serve),
    /// Show what an artifact holds, and whether this machine can use it
    Inspect(Inspect),
    /// Run a script, and show what each phase of the optimizer does to one of its functions
    Explain(Explain),
    /// Read and evaluate JavaScript or TypeScript line by line
    Repl(Repl),
    /// Write the TypeScript declarations of what a plugin has
    Types(crate::types::Types),
}

#[derive(Args)]
pub struct Execution {
    #[command(flatten)]
    pub tiering: Tiering,
    #[command(flatten)]
    pub limits: LimitOptions,
    #[command(flatten)]
    pub place: PlaceOptions,
    #[command(flatten)]
    pub environment: EnvironmentOptions,
    #[command(flatten)]
    pub network: NetworkOptions,
    /// End standard error with a line of counters, as JSON
    #[arg(long)]
    pub stats: bool,
    #[command(flatten)]
    pub tuning: Tuning,
    /// Write the feedback to this file on exit, for `build --profile`
    #[arg(long, value_name = "FILE")]
    pub save_profile: Option<PathBuf>,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub execution: Execution,
    /// Exit with status 2 where an artifact's stored code cannot be used
    #[arg(long)]
    pub require_precompiled: bool,
    #[command(flatten)]
    pub packages: PackageOptions,
    #[command(flatten)]
    pub stand_ins: StandInOptions,
    /// The file to run, or - for standard input, and then the script's own arguments
    // One list, so that everything after the file is the script's, even if it looks like an option.
    #[arg(required = true, trailing_var_arg = true, num_args = 1.., value_names = ["FILE", "ARGS"])]
    pub file_and_arguments: Vec<OsString>,
    #[command(flatten)]
    pub tools: ToolOptions,
}

#[derive(Args)]
pub struct Build {
    /// A script, a module or an older artifact
    pub file: PathBuf,
    /// Where to write the artifact
    #[arg(long, short, value_name = "OUT")]
    pub output: PathBuf,
    /// Optimize from a profile that `run --save-profile` wrote; may repeat
    #[arg(long, value_name = "FILE")]
    pub profile: Vec<PathBuf>,
    /// Run a plugin's top level now, and store the heap that it leaves
    #[arg(long)]
    pub snapshot: bool,
    /// Profile a plugin on the JSON lines of this file, in a copy that is then discarded; implies --snapshot
    #[arg(long, value_name = "FILE")]
    pub train: Option<PathBuf>,
    /// Let the snapshot hold the value of this variable from --env, if the top level reads it; may repeat
    #[arg(long, value_name = "NAME")]
    pub store_env: Vec<String>,
    #[command(flatten)]
    pub plugin_options: PluginOptions,
    /// A machine's triple, `wasm32` for portable code, or `wasm32/TRIPLE` to precompile that too; may repeat [default: this machine]
    #[arg(long, value_name = "TARGET")]
    pub target: Vec<String>,
    /// `native`, `baseline` or a level such as `x86-64-v3`; may repeat
    #[arg(long, value_name = "NAME")]
    pub cpu: Vec<String>,
    /// Which functions are compiled
    #[arg(long, value_enum, default_value = "all")]
    pub coverage: Coverage,
    /// Imports and source maps stay inside this folder [default: that of the nearest package.json, or else the file's]
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
    #[command(flatten)]
    pub packages: PackageOptions,
    /// Write a standalone executable
    #[arg(long)]
    pub exe: bool,
    /// The `seawall` program that the executable is made of [default: this one]
    #[arg(long, value_name = "FILE", requires = "exe")]
    pub runtime: Option<PathBuf>,
    #[command(flatten)]
    pub limits: LimitOptions,
    #[command(flatten)]
    pub place: PlaceOptions,
    #[command(flatten)]
    pub environment: EnvironmentOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Coverage {
    /// Every function
    All,
    /// Those that the profile saw run
    Profiled,
    /// Those that the profile saw run often
    Hot,
}

#[derive(Args)]
pub struct Call {
    #[command(flatten)]
    pub file: PluginFile,
    #[command(flatten)]
    pub plugin_options: PluginOptions,
    /// Call once, with the one JSON value in this file, and leave standard input alone
    #[arg(long, value_name = "FILE")]
    pub input: Option<PathBuf>,
    /// Make a new instance for every line
    #[arg(long)]
    pub fresh: bool,
    /// Wrap each answer in an object with its line, success, usage and logs
    #[arg(long)]
    pub envelope: bool,
    #[command(flatten)]
    pub execution: Execution,
    #[command(flatten)]
    pub tools: ToolOptions,
}

#[derive(Args)]
pub struct PluginFile {
    /// A module or an artifact
    pub plugin: PathBuf,
    /// Accept an artifact's stored code, as one would an executable
    #[arg(long)]
    pub trust: bool,
    /// Exit with status 2 where an artifact's stored code cannot be used
    #[arg(long)]
    pub require_precompiled: bool,
    /// Imports and source maps stay inside this folder [default: that of the nearest package.json, or else the file's]
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
    #[command(flatten)]
    pub packages: PackageOptions,
}

#[derive(Args, Clone, Default)]
pub struct PackageOptions {
    /// Which builds of packages to take, such as worker,browser [default: node]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    conditions: Option<Vec<String>>,
}

impl PackageOptions {
    pub fn conditions(&self) -> Conditions {
        self.conditions.as_ref().map_or_else(default_conditions, Conditions::from_iter)
    }
}

#[derive(Args)]
pub struct PluginOptions {
    /// The plugin's function to call
    #[arg(long, value_name = "NAME", default_value = "handle")]
    pub export: String,
    #[command(flatten)]
    pub stand_ins: StandInOptions,
}

#[derive(Args)]
pub struct StandInOptions {
    /// A JavaScript stand-in for the module host:NAME, which is never stored; may repeat
    #[arg(long, value_name = "NAME=FILE", value_parser = stand_in)]
    pub host: Vec<(String, PathBuf)>,
}

#[derive(Args)]
pub struct Inspect {
    /// An artifact, or an executable that `build --exe` wrote
    pub artifact: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Judge it as a host that allows only sandboxed code would
    #[arg(long)]
    pub sandboxed_only: bool,
}

#[derive(Args)]
pub struct Explain {
    /// A script, a module or an artifact
    pub file: PathBuf,
    /// The script's own arguments
    #[arg(value_name = "ARGS")]
    pub arguments: Vec<String>,
    #[command(flatten)]
    pub stand_ins: StandInOptions,
    /// The function to explain
    #[arg(long, value_name = "NAME")]
    pub function: String,
    /// Write one self-contained web page, with the graphs drawn, in place of the text
    #[arg(long, short, value_name = "PAGE.html")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub limits: LimitOptions,
    #[command(flatten)]
    pub place: PlaceOptions,
    #[command(flatten)]
    pub environment: EnvironmentOptions,
}

#[derive(Args)]
pub struct Repl {
    #[command(flatten)]
    pub tiering: Tiering,
    #[command(flatten)]
    pub limits: LimitOptions,
    #[command(flatten)]
    pub place: PlaceOptions,
    #[command(flatten)]
    pub environment: EnvironmentOptions,
    #[command(flatten)]
    pub network: NetworkOptions,
}

#[derive(Args)]
pub struct PlaceOptions {
    /// The default locale of Intl and the toLocale… methods [default: en-US]
    #[arg(long, value_name = "TAG")]
    locale: Option<Locale>,
    /// The zone of local time, such as Europe/Berlin [default: that of TZ, or else the system's]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    time_zone: Option<TimeZone>,
}

impl PlaceOptions {
    pub fn place(&self) -> Place {
        Place { locale: self.locale.clone(), time_zone: self.time_zone.clone() }
    }
}

#[derive(Args)]
pub struct LimitOptions {
    /// Stop after this much wall time, waiting included, such as 250ms [default: 5s for each call of a plugin, or else none]
    #[arg(long, value_name = "TIME|none", value_parser = time)]
    timeout: Option<Limit<Duration>>,
    /// Stop after this much time spent running
    #[arg(long, value_name = "TIME|none", value_parser = time)]
    cpu_time: Option<Limit<Duration>>,
    /// Stop on needing more memory than this, such as 64MiB [default: 128MiB for a plugin, or else none]
    #[arg(long, value_name = "SIZE|none", value_parser = size)]
    memory: Option<Limit<usize>>,
    /// Stop after this many calls, loop iterations and steps of builtins; `build` stores code that counts them
    #[arg(long, value_name = "N|none", value_parser = count)]
    fuel: Option<Limit<u64>>,
}

/// `None` is `none`. Clap reads an `Option` by that name as an option that may be left out.
pub type Limit<T> = Option<T>;

impl LimitOptions {
    /// Those that were given, and otherwise those of `default`.
    pub fn limits(&self, default: Limits) -> Limits {
        Limits {
            timeout: self.timeout.unwrap_or(default.timeout),
            cpu_time: self.cpu_time.unwrap_or(default.cpu_time),
            memory: self.memory.unwrap_or(default.memory),
            fuel: self.fuel.unwrap_or(default.fuel),
        }
    }
}

fn stand_in(text: &str) -> Result<(String, PathBuf), &'static str> {
    let (name, file) = text.split_once('=').ok_or("expected NAME=FILE")?;
    Ok((name.to_owned(), file.into()))
}

fn time(text: &str) -> Result<Limit<Duration>, String> {
    limit(text, |text| humantime::parse_duration(text).ok(), "a time such as 250ms or 2s")
}

pub fn size(text: &str) -> Result<Limit<usize>, String> {
    limit(
        text,
        |text| text.parse::<ByteSize>().ok()?.as_u64().try_into().ok(),
        "a size such as 64MiB",
    )
}

pub fn count(text: &str) -> Result<Limit<u64>, String> {
    limit(text, |text| text.parse().ok(), "a whole number")
}

fn limit<T>(text: &str, parse: fn(&str) -> Option<T>, expected: &str) -> Result<Limit<T>, String> {
    if text == "none" {
        return Ok(None);
    }
    parse(text).map(Some).ok_or_else(|| format!("expected {expected}, or none"))
}
