//! Benchmarks of Seawall beside its peers.
