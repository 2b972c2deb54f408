//! The embedding API, as a host uses it.

mod asynchronous;
mod conversion;
mod exceptions;
mod host_functions;
mod like_serde_json;
mod limits;
mod loading;

use seawall::{Engine, Error, Instance, Stop};

fn instance(engine: &Engine, source: &str) -> Instance {
    engine.load("plugin.mjs", source).unwrap().instantiate().unwrap()
}

#[track_caller]
fn stop_of<T: std::fmt::Debug>(result: Result<T, Error>) -> Stop {
    match result {
        Err(Error::Stopped { reason, .. }) => reason,
        other => panic!("not stopped: {other:?}"),
    }
}
