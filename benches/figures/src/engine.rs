//! The ways to run a program that the tables compare.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::{Options, process};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    Jit,
    WasmJit,
    Interpreter,
    /// A trained artifact, with the JIT off.
    Artifact,
    /// The same, in a new instance for each call.
    Fresh,
    QuickJs,
    Emscripten,
    Node,
}

impl Engine {
    pub fn name(self) -> &'static str {
        match self {
            Self::Jit => "JIT",
            Self::WasmJit => "`--jit wasm`",
            Self::Interpreter => "`--jit off`",
            Self::Artifact => "Artifact",
            Self::Fresh => "Fresh instance",
            Self::QuickJs => "QuickJS",
            Self::Emscripten => "quickjs-emscripten",
            Self::Node => "Node",
        }
    }

    /// Whether anything under the script is compiled while it runs.
    pub fn warms_up(self) -> bool {
        matches!(self, Self::Jit | Self::WasmJit | Self::Emscripten | Self::Node)
    }

    /// The command that takes a file to run as its last argument.
    pub fn command(self, options: &Options, is_module: bool) -> Command {
        let seawall = options.seawall.as_path();
        let (program, arguments): (&Path, &[&str]) = match self {
            Self::Jit => (seawall, &["run", "--jit", "native"]),
            Self::WasmJit => (seawall, &["run", "--jit", "wasm"]),
            Self::Interpreter => (seawall, &["run", "--jit", "off"]),
            Self::Artifact | Self::Fresh => {
                let verb: &[_] = if is_module { &["call", "--trust"] } else { &["run"] };
                let mut command = Command::new(seawall);
                command.args(verb).args(["--jit", "off", "--require-precompiled"]);
                command.args((self == Self::Fresh).then_some("--fresh"));
                return command;
            }
            Self::QuickJs => (&options.qjs, if is_module { &["--module"] } else { &["--script"] }),
            Self::Emscripten | Self::Node => (&options.node, &[]),
        };
        let mut command = Command::new(program);
        command.args(arguments);
        command
    }
}

/// Fails if `seawall` does not run. A missing peer only fails its own figures.
pub fn versions(options: &Options) -> Result<String> {
    let first_line = |program: &Path, option| {
        let output = process::spawn(Command::new(program).arg(option))?.wait_with_output()?;
        let text = String::from_utf8_lossy(&output.stdout);
        text.lines().next().map(str::to_owned).context("it gives no version")
    };
    let seawall = first_line(&options.seawall, "--version")?;
    let [quickjs, node] =
        [(&options.qjs, "--help"), (&options.node, "--version")].map(|(program, option)| {
            first_line(program, option).unwrap_or_else(|it| format!("{it:#}"))
        });
    let cores = std::thread::available_parallelism()?;
    Ok(format!("{seawall}; {quickjs}; Node {node}; {cores} cores"))
}
