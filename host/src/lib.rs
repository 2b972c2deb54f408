//! A JavaScript engine for programs that run other people's scripts.
