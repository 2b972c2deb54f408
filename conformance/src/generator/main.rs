//! Runs generated programs in every tier, and shrinks any on which the tiers disagree.

mod program;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};
use clap::Parser;

/// Each is compared with the interpreter. Those that name the profile run from an artifact.
const MODES: &[&str] =
    &["--stress eager", "--stress eager --stress deopt --fuel 999999999", "--profile"];

#[derive(Parser)]
struct Options {
    /// The `seawall` command to test.
    seawall: PathBuf,
    /// The first seed.
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// How many programs to run.
    #[arg(long, default_value_t = 100)]
    count: u64,
    /// Test these options of `run` in place of the usual ones.
    #[arg(long, allow_hyphen_values = true)]
    mode: Option<String>,
}

struct Subject<'a> {
    seawall: &'a Path,
    folder: &'a Path,
}

impl Subject<'_> {
    /// The exit status, the output, and whether a compilation was given up.
    fn command(&self, arguments: &str) -> Result<(Option<i32>, Vec<u8>, bool)> {
        let mut command = Command::new(self.seawall);
        let output =
            command.current_dir(self.folder).args(arguments.split_whitespace()).output()?;
        let stats = String::from_utf8_lossy(&output.stderr);
        let counters: Option<serde_json::Value> =
            stats.lines().last().and_then(|line| line.parse().ok());
        let gave_up = counters.is_some_and(|counters| counters["abandoned"] != 0);
        Ok((output.status.code(), output.stdout, gave_up))
    }

    /// A program that does not end normally in the interpreter proves nothing.
    fn disagrees(&self, program: &str, mode: &str) -> Result<bool> {
        const RUN: &str = "run --stats --memory 512MiB";
        std::fs::write(self.folder.join("program.js"), program)?;
        let expected = self
            .command(&format!("{RUN} --cpu-time 2s --jit off --save-profile profile program.js"))?;
        if expected.0 != Some(0) {
            return Ok(false);
        }
        let subject = if mode == "--profile" {
            self.command("build program.js -o program.swl --profile profile")?;
            "--jit off program.swl".into()
        } else {
            format!("{mode} program.js")
        };
        Ok(self.command(&format!("{RUN} --cpu-time 60s {subject}"))? != expected)
    }

    /// Drops every generated line that the disagreement does not need.
    fn shrink(&self, program: &str, mode: &str) -> Result<String> {
        let mut lines: Vec<_> = program.lines().collect();
        let first = lines.iter().position(|line| line.starts_with("function f0")).unwrap_or(0);
        for index in (first..lines.len()).rev() {
            let line = lines[index];
            lines[index] = line.split_once(" exercise(").map_or("", |(rest, _)| rest);
            if !self.disagrees(&lines.join("\n"), mode)? {
                lines[index] = line;
            }
        }
        lines.retain(|line| !line.is_empty());
        Ok(lines.join("\n") + "\n")
    }
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let (seawall, folder) = (options.seawall.canonicalize()?, tempfile::tempdir()?);
    let subject = Subject { seawall: &seawall, folder: folder.path() };
    ensure!(subject.command("--version")?.0 == Some(0), "{} does not run", seawall.display());
    let modes = options.mode.as_deref().map_or(MODES.to_vec(), |mode| vec![mode]);

    let mut failures = 0;
    for seed in (options.from..).take(options.count as usize) {
        let program = program::program(seed);
        for mode in &modes {
            if subject.disagrees(&program, mode)? {
                let path = format!("seed-{seed}.js");
                std::fs::write(&path, subject.shrink(&program, mode)?)?;
                println!("seed {seed} differs under {mode}: see {path}");
                failures += 1;
                break;
            }
        }
    }
    println!("{failures} of {} programs differ", options.count);
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
