//! What this machine can run. It needs no code generator, so a runtime without one can ask too.

use target_lexicon::{HOST, Triple};

/// Whether code for `triple` follows this process's instruction set and calling convention.
pub(crate) fn is_host(triple: &str) -> bool {
    triple.parse::<Triple>().is_ok_and(|triple| {
        triple.architecture == HOST.architecture && triple.operating_system == HOST.operating_system
    })
}

/// Whether the CPU has the feature that Cranelift calls `name`. An unknown one counts as missing.
pub(crate) fn has_feature(name: &str) -> bool {
    #[cfg(target_arch = "aarch64")]
    use std::arch::is_aarch64_feature_detected as detected;
    #[cfg(target_arch = "x86_64")]
    use std::arch::is_x86_feature_detected as detected;

    let features: &[(&str, bool)] = &cfg_select! {
        target_arch = "x86_64" => [
            ("cmpxchg16b", detected!("cmpxchg16b")),
            ("sse3", detected!("sse3")),
            ("ssse3", detected!("ssse3")),
            ("sse41", detected!("sse4.1")),
            ("sse42", detected!("sse4.2")),
            ("popcnt", detected!("popcnt")),
            ("avx", detected!("avx")),
            ("avx2", detected!("avx2")),
            ("fma", detected!("fma")),
            ("bmi1", detected!("bmi1")),
            ("bmi2", detected!("bmi2")),
            ("lzcnt", detected!("lzcnt")),
            ("avx_vnni", detected!("avxvnni")),
            ("avx512f", detected!("avx512f")),
            ("avx512dq", detected!("avx512dq")),
            ("avx512vl", detected!("avx512vl")),
            ("avx512vbmi", detected!("avx512vbmi")),
            ("avx512vnni", detected!("avx512vnni")),
            ("avx512bitalg", detected!("avx512bitalg")),
        ],
        target_arch = "aarch64" => [
            ("lse", detected!("lse")),
            ("pauth", detected!("paca")),
            ("fp16", detected!("fp16")),
            ("dotprod", detected!("dotprod")),
            ("i8mm", detected!("i8mm")),
        ],
        _ => [],
    };
    features.contains(&(name, true))
}
