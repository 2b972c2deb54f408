//! TypeScript.

mod options;

pub use options::TypeScriptOptions;
