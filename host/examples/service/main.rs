//! A service that runs uploaded plugins, each with a key-value store of its own.
//!
//! ```sh
//! cargo run --release --example service
//! curl -X PUT localhost:3000/plugins/visits --data-binary @host/examples/service/visits.mjs
//! curl localhost:3000/plugins/visits --json '{"page":"home"}'
//! ```
//!
//! It has no authentication, and listens on the loopback interface unless it is given an address.

mod store;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{get, put};
use axum::{Json, Router};
use seawall::{CallOptions, Engine, Error, Limits, Pool, Stop};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::RwLock;

use crate::store::Store;

const CALLS_PER_TENANT: NonZeroUsize = NonZeroUsize::new(8).unwrap();
const MAX_TENANTS: usize = 1_000;

#[derive(Clone)]
struct Tenant {
    pool: Pool,
    store: Arc<Store>,
}

struct Service {
    engine: Engine,
    tenants: RwLock<HashMap<String, Tenant>>,
}

type Refusal = (StatusCode, Json<Value>);

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let address = std::env::args().nth(1).unwrap_or_else(|| "127.0.0.1:3000".to_owned());
    let listener = TcpListener::bind(address).await?;
    println!("Listening on http://{}", listener.local_addr()?);
    let limits = Limits::default().timeout(Duration::from_secs(2)).memory(32 << 20);
    axum::serve(listener, router(limits)).await
}

fn router(limits: Limits) -> Router {
    let engine = store::register(Engine::builder()).limits(limits).build();
    Router::new()
        .route("/health", get(async || "ok"))
        .route("/plugins/{name}", put(upload).post(call))
        .with_state(Arc::new(Service { engine, tenants: RwLock::default() }))
}

/// Adds a plugin, or replaces one and keeps its store.
async fn upload(
    State(service): State<Arc<Service>>,
    Path(name): Path<String>,
    source: String,
) -> Result<StatusCode, Refusal> {
    // Loading runs the top level, which may take as long as a call.
    let engine = service.engine.clone();
    let loaded = tokio::task::spawn_blocking(move || engine.load("plugin.mjs", &source)).await;
    let plugin = loaded
        .map_err(|error| refusal(StatusCode::INTERNAL_SERVER_ERROR, error))?
        .map_err(failure)?;

    let mut tenants = service.tenants.write().await;
    if let Some(tenant) = tenants.get(&name) {
        tenant.pool.replace(plugin);
        return Ok(StatusCode::NO_CONTENT);
    } else if tenants.len() >= MAX_TENANTS {
        return Err(refusal(StatusCode::INSUFFICIENT_STORAGE, "there are too many plugins"));
    }
    tenants
        .insert(name, Tenant { pool: Pool::new(plugin, CALLS_PER_TENANT), store: Arc::default() });
    Ok(StatusCode::CREATED)
}

/// If the client goes away, this future is dropped, and that stops the script.
async fn call(
    State(service): State<Arc<Service>>,
    Path(name): Path<String>,
    Json(input): Json<Value>,
) -> Result<Json<Value>, Refusal> {
    let tenant = service.tenants.read().await.get(&name).cloned();
    let Tenant { pool, store } = tenant.ok_or_else(|| {
        refusal(StatusCode::NOT_FOUND, format!("there is no plugin called {name}"))
    })?;
    let outcome = pool.call_async("handle", input, CallOptions::new().state(store)).await;
    outcome.result.map(Json).map_err(failure)
}

fn failure(error: Error) -> Refusal {
    let status = match error {
        Error::Stopped { reason: Stop::Timeout, .. } => StatusCode::GATEWAY_TIMEOUT,
        Error::Panic(_) | Error::System(_) => StatusCode::INTERNAL_SERVER_ERROR,
        _ => StatusCode::UNPROCESSABLE_ENTITY,
    };
    refusal(status, error)
}

fn refusal(status: StatusCode, reason: impl ToString) -> Refusal {
    (status, Json(json!({ "error": reason.to_string() })))
}
