//! Lists the recommended emoji, one to a line.
//!
//! Linked as they are, the `emojis` crate's tables would need thousands of relocations at start-up.

use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let toned = emojis::iter().filter_map(emojis::Emoji::skin_tones).flatten();
    let all: Vec<&str> = emojis::iter().chain(toned).map(emojis::Emoji::as_str).collect();
    fs::write(Path::new(&env::var("OUT_DIR")?).join("emoji.txt"), all.join("\n"))?;
    Ok(())
}
