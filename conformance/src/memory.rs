//! This process's memory, as Linux reports it.

use anyhow::{Context, Result};

/// A field of the process's status, such as `VmRSS:`.
pub fn status_kib(field: &str) -> Result<usize> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix(field)).context("no such field")?;
    Ok(line.trim_end_matches("kB").trim().parse()?)
}
