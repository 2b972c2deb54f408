//! Random bytes from the kernel. None are kept, so no two processes get the same ones.

use std::io;

use crate::{Error, Result};

pub fn fill(bytes: &mut [u8]) -> Result<()> {
    getrandom::fill(bytes)
        .map_err(|error| Error::new("get random bytes", io::Error::other(error.to_string())))
}

pub fn seed() -> Result<u64> {
    let mut bytes = [0; 8];
    fill(&mut bytes).map(|()| u64::from_ne_bytes(bytes))
}
