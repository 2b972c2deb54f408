//! A short run of the program generator.

use std::process::Command;

#[test]
fn generated_programs_agree_in_every_tier() {
    let mut generator = Command::new(env!("CARGO_BIN_EXE_generator"));
    generator.current_dir(env!("CARGO_TARGET_TMPDIR"));
    let output =
        generator.args([env!("CARGO_BIN_EXE_seawall-subject"), "--count", "8"]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "0 of 8 programs differ\n");
}
