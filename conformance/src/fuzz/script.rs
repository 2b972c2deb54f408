//! Reaches the parsers that only a script can call, through the functions of `checks.js`.

use anyhow::Result;
use seawall::{Engine, Error, Instance, Limits, Plugin};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(super) const MEMORY_MEBIBYTES: usize = 32;

pub(super) struct Script {
    plugin: Plugin,
    instance: Instance,
}

impl Script {
    pub fn new(fuel: Option<u64>) -> Result<Self> {
        let limits = Limits::default().timeout(None).memory(MEMORY_MEBIBYTES << 20).fuel(fuel);
        let engine = Engine::builder().jit(false).limits(limits).build();
        let plugin = engine.load("checks.mjs", include_str!("checks.js"))?;
        Ok(Self { instance: plugin.instantiate()?, plugin })
    }

    pub fn call<O: DeserializeOwned>(
        &mut self,
        export: &str,
        input: &impl Serialize,
    ) -> Result<O, Error> {
        if self.instance.is_spent() {
            self.instance = self.plugin.instantiate()?;
        }
        self.instance.call(export, input)
    }
}
