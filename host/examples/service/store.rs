//! The module `host:store`. A real service would wait for its database here.

use std::collections::HashMap;
use std::sync::Arc;

use seawall::{EngineBuilder, HostResult};
use tokio::sync::Mutex;

/// A script's limits do not count the host's memory, so the host sets its own.
const MAX_ENTRIES: usize = 1_000;
const MAX_ENTRY_BYTES: usize = 4_096;

#[derive(Default)]
pub struct Store(Mutex<HashMap<String, String>>);

pub fn register(engine: EngineBuilder) -> EngineBuilder {
    engine
        .async_function("host:store/get", |caller, key| get(caller.state(), key))
        .async_function("host:store/set", |caller, (key, value)| set(caller.state(), key, value))
}

async fn get(store: Option<Arc<Store>>, key: String) -> HostResult<Option<String>> {
    Ok(store.ok_or("this call has no store")?.0.lock().await.get(&key).cloned())
}

async fn set(store: Option<Arc<Store>>, key: String, value: String) -> HostResult<()> {
    let store = store.ok_or("this call has no store")?;
    let mut entries = store.0.lock().await;
    if key.len() + value.len() > MAX_ENTRY_BYTES {
        return Err(format!("an entry may have {MAX_ENTRY_BYTES} bytes").into());
    } else if entries.len() >= MAX_ENTRIES && !entries.contains_key(&key) {
        return Err("the store is full".into());
    }
    entries.insert(key, value);
    Ok(())
}
