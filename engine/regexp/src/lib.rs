//! Internal to Seawall: compiles patterns to the guest matcher's bytecode.
