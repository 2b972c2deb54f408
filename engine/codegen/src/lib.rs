//! Internal to Seawall: machine code from the optimizer's low IR.
