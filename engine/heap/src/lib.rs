//! Internal to Seawall: the cage, calls into the guest and the collector.
