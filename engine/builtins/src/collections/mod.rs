//! Not written yet.

use seawall_vm::prelude::*;

pub(crate) static GROUPS: &[Group] = &[];
