//! Internal to Seawall: the standard library.

mod array;
mod bigint;
mod boolean;
mod buffer;
mod collections;
mod console;
mod date;
mod disposable;
mod error;
mod eval;
mod function;
mod generator;
mod iterator;
mod json;
mod math;
mod number;
mod object;
mod promise;
mod proxy;
mod reflect;
mod regexp;
mod string;
mod symbol;
mod uri;
mod web;
