//! Conformance tests for Seawall.
