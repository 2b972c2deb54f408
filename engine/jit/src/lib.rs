//! Internal to Seawall: the tiering policy and the compile thread.
