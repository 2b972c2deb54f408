//! What a direct `eval` knows of the scopes around it.

use bincode::{Decode, Encode};

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct ScopeDescription {}
