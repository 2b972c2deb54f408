//! Internal to Seawall: the sea-of-nodes optimizer.
