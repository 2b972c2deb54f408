//! Ahead-of-time compilation for the Seawall JavaScript engine.
