//! The ways to run a program that are compared with the interpreter.

use seawall::internal::{Jit, Stress};

pub struct Tier {
    pub name: &'static str,
    pub engine: Engine,
    pub stress: &'static [Stress],
    /// It counts fuel, and must use as much as the interpreter.
    pub is_metered: bool,
}

#[derive(Clone, Copy)]
pub enum Engine {
    Jit(Jit),
    /// Stored code, with the JIT off.
    Artifact,
}

pub const TIERS: &[Tier] = &[
    Tier::new("jit", Engine::Jit(Jit::Native), &[]),
    Tier::new("gc", Engine::Jit(Jit::Native), &[Stress::Gc]),
    Tier::new("stress", Engine::Jit(Jit::Native), &[Stress::Eager, Stress::Deopt, Stress::Types])
        .metered(),
    Tier::new("artifact", Engine::Artifact, &[]),
    Tier::new("wasm", Engine::Jit(Jit::Wasm), &[]).metered(),
];

impl Tier {
    const fn new(name: &'static str, engine: Engine, stress: &'static [Stress]) -> Self {
        Self { name, engine, stress, is_metered: false }
    }

    const fn metered(self) -> Self {
        Self { is_metered: true, ..self }
    }
}
