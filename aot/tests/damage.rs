//! Damaged artifacts and profiles are refused, or build and open as sound ones do. None panics.
#![cfg(feature = "compiler")]

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use seawall_aot::{Artifact, Build, Coverage, SavedProfile};
use xxhash_rust::xxh3::xxh3_64;

const ARTIFACT: &[u8] = include_bytes!("version-1/orders.swl");
const PROFILE: &[u8] = include_bytes!("version-1/orders.profile");

#[derive(Clone, Debug)]
enum Damage {
    Flip(Index, u8),
    Cut(Index),
    Extend(Vec<u8>),
}

fn damage() -> impl Strategy<Value = Damage> {
    prop_oneof![
        6 => (any::<Index>(), 1..=u8::MAX).prop_map(|(at, bits)| Damage::Flip(at, bits)),
        1 => any::<Index>().prop_map(Damage::Cut),
        1 => prop::collection::vec(any::<u8>(), 1..40).prop_map(Damage::Extend),
    ]
}

impl Damage {
    fn apply(&self, file: &[u8]) -> Vec<u8> {
        let mut file = file.to_vec();
        let length = file.len();
        match self {
            Self::Flip(at, bits) => file[at.index(length)] ^= bits,
            Self::Cut(at) => file.truncate(at.index(length)),
            Self::Extend(more) => file.extend(more),
        }
        file
    }

    /// Also mends the header's length and checksum, as a forger would.
    fn forge(&self, file: &[u8]) -> Vec<u8> {
        let mut file = self.apply(file);
        let length = file.len() as u64;
        if length >= 28 {
            file[12..20].copy_from_slice(&length.to_le_bytes());
            let checksum = xxh3_64(&[&file[..20], &file[28..]].concat());
            file[20..28].copy_from_slice(&checksum.to_le_bytes());
        }
        file
    }
}

#[test]
fn the_sound_files_open_and_the_header_is_as_documented() {
    assert!(Artifact::open(ARTIFACT).unwrap().profile().unwrap().function_count() > 0);
    assert!(SavedProfile::from_file_bytes(PROFILE).unwrap().function_count() > 0);
    assert_eq!(Damage::Extend(Vec::new()).forge(PROFILE), PROFILE);
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_damage_is_refused(damage in damage()) {
        prop_assert!(Artifact::open(&damage.apply(ARTIFACT)).is_err());
        prop_assert!(SavedProfile::from_file_bytes(&damage.apply(PROFILE)).is_err());
    }

    #[test]
    fn a_forged_artifact_can_be_inspected_without_trust(damage in damage()) {
        let file = damage.forge(ARTIFACT);
        if let Ok(artifact) = Artifact::open(&file) {
            prop_assert!(!artifact.graph().sources().is_empty());
            artifact.profile().ok();
            artifact.best_code(true).ok();
            artifact.code_sections().iter().for_each(|section| drop(section.functions()));
        }
    }

    #[test]
    fn a_forged_profile_is_refused_or_builds(damage in damage()) {
        if let Ok(profile) = SavedProfile::from_file_bytes(&damage.forge(PROFILE)) {
            let graph = Artifact::open(ARTIFACT).unwrap().graph().clone();
            let built = Build::new(graph).profile(profile).coverage(Coverage::Hot).compile().unwrap();
            prop_assert_eq!(built.abandoned, 0, "{:?}", built.warnings);
            prop_assert!(Artifact::open(&built.bytes).unwrap().best_code(false).is_ok());
        }
    }
}
