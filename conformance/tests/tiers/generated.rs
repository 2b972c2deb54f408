//! Short runs of the program generator.

use std::process::Command;

fn agree(count: &str, size: &str) {
    let mut generator = Command::new(env!("CARGO_BIN_EXE_generator"));
    generator.current_dir(env!("CARGO_TARGET_TMPDIR")).args(["--count", count, "--size", size]);
    let output = generator.output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    let summary = format!("{count} of {count} programs agree; 0 failures\n");
    assert!(report.ends_with(&summary), "{report}{}", String::from_utf8_lossy(&output.stderr));

    // Agreement proves nothing of a program that was only interpreted.
    let share = |row: &str| row.split_whitespace().nth(1)?.strip_suffix('%')?.parse::<f64>().ok();
    let shares: Vec<f64> = report.lines().filter_map(share).collect();
    assert!(shares.len() >= 5 && shares.iter().all(|&share| share >= 98.0), "{report}");
}

#[test]
fn small_programs_agree_in_every_tier() {
    agree("300", "3");
}

#[test]
fn large_programs_agree_in_every_tier() {
    agree("50", "16");
}
