//! Each script under `scripts` prints its `.out`, however it is run.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::misleading::mislead;
use crate::support::{Finished, Workshop, check_each, run};

const STORED_CODE_ONLY: &str = "--jit off --require-precompiled";

fn check_answers(run: impl Fn(&Path) -> Result<Finished>) {
    let has_answer = |script: &Path| script.with_extension("out").exists();
    check_each("scripts", has_answer, |script| {
        let expected = fs::read_to_string(script.with_extension("out"))?;
        let printed = run(script)?.stdout;
        let mut lines = (1..).zip(expected.lines().zip(printed.lines()));
        if let Some((line, (expected, printed))) = lines.find(|(_, (left, right))| left != right) {
            bail!("line {line} is {printed:?}, not {expected:?}");
        }
        let counts = [&printed, &expected].map(|text| text.lines().count());
        ensure!(
            printed == expected,
            "printed {} lines, and {} were expected",
            counts[0],
            counts[1]
        );
        Ok(())
    });
}

#[test]
fn interpreter() {
    check_answers(|script| run("--jit off", script));
}

#[test]
fn jit() {
    check_answers(|script| run("--jit native", script));
}

#[test]
fn stress_eager() {
    check_answers(|script| run("--stress eager", script));
}

#[test]
fn stress_deopt() {
    check_answers(|script| run("--stress eager --stress deopt", script));
}

#[test]
fn wasm_jit() {
    check_answers(|script| run("--jit wasm", script));
}

#[test]
fn wasm_under_every_stress() {
    check_answers(|script| run("--jit wasm --stress eager --stress deopt --stress gc", script));
}

#[test]
fn stress_types() {
    check_answers(|script| run("--stress eager --stress types", script));
}

#[test]
fn stress_gc_in_the_interpreter() {
    check_answers(|script| run("--jit off --stress gc", script));
}

#[test]
fn stress_gc_in_compiled_code() {
    check_answers(|script| run("--stress eager --stress gc", script));
}

#[test]
fn artifact_with_no_profile() {
    check_answers(|script| run(STORED_CODE_ONLY, &Workshop::new()?.build("", script)?));
}

#[test]
fn artifact_with_its_own_profile() {
    check_answers(|script| {
        let workshop = Workshop::new()?;
        workshop.profile(script)?;
        let artifact = workshop.build("--coverage profiled", script)?;
        let alone = run(STORED_CODE_ONLY, &artifact)?;
        ensure!(run("", &artifact)?.stdout == alone.stdout, "the JIT changes the answer");
        Ok(alone)
    });
}

#[test]
fn portable_artifact() {
    check_answers(|script| {
        let workshop = Workshop::new()?;
        workshop.profile(script)?;
        run(STORED_CODE_ONLY, &workshop.build("--target wasm32 --coverage hot", script)?)
    });
}

#[test]
fn artifact_with_a_misleading_profile() {
    check_answers(|script| {
        let workshop = Workshop::new()?;
        workshop.profile(script)?;
        mislead(&workshop.profile_path(), script)?;
        run(STORED_CODE_ONLY, &workshop.build("--coverage profiled", script)?)
    });
}
