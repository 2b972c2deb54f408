//! The options that choose how code is compiled while it runs.

use clap::{Args, ValueEnum};

#[derive(Args, Clone, Debug, Default)]
pub struct Tiering {
    /// How hot code is compiled while running [default: native, if this build has a compiler]
    #[arg(long, value_enum, value_name = "MODE")]
    pub jit: Option<Jit>,
    /// Make the engine's rare paths common, for tests; may repeat
    #[arg(long, value_enum, value_name = "MODE")]
    pub stress: Vec<Stress>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Jit {
    /// To machine code, on a background thread
    Native,
    /// Not at all: interpret, and use an artifact's stored code
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Stress {
    /// Optimize everything on the main thread, and again once it has feedback
    Eager,
    /// Fail guards at random
    Deopt,
    /// Collect very often, and move every unpinned object
    Gc,
    /// Check every type that the optimizer inferred, at run time
    Types,
}

impl Tiering {
    pub fn has_jit(&self) -> bool {
        cfg!(feature = "compiler") && self.jit != Some(Jit::Off)
    }

    /// Fails if the options ask for a compiler that this build lacks.
    pub fn check(&self) -> Result<(), &'static str> {
        let needs_compiler = self.jit == Some(Jit::Native) || self.stress.contains(&Stress::Eager);
        if needs_compiler && !cfg!(feature = "compiler") {
            return Err(NO_COMPILER);
        }
        Ok(())
    }
}

pub const NO_COMPILER: &str = "this build of seawall has no compiler";
