//! Ahead-of-time compilation for the Seawall JavaScript engine.

mod graph;

pub use graph::{Import, Source, SourceGraph, SourceKind};
