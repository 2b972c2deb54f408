//! `seawall serve`.

mod answer;
mod socket;

use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use seawall::internal::Tiering;
use seawall::{CallOptions, Limits, Pool};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use self::answer::Server;
use self::socket::Impatient;
use crate::arguments::{Limit, LimitOptions, PlaceOptions, PluginFile, StandInOptions, size};
use crate::environment::EnvironmentOptions;
use crate::failure::{Failure, notice};
use crate::network::NetworkOptions;
use crate::plugin::Loading;

/// How long a client may take to send a request's headers, or leave a response unread.
const PATIENCE: Duration = Duration::from_secs(30);
/// It bounds a request's headers too.
const BUFFER_BYTES: usize = 64 << 10;
/// There may be so many connections beyond the requests that run or wait. Further ones are not accepted yet.
const IDLE_CONNECTIONS: usize = 4096;

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    file: PluginFile,
    /// The IP address to listen on, without its port
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    listen: IpAddr,
    /// The port to listen on, or 0 for any that is free
    #[arg(long, short, default_value_t = 8000)]
    port: u16,
    /// How many requests may run at once
    #[arg(long, value_name = "N", default_value = "64")]
    concurrency: NonZeroUsize,
    /// How many more may wait; further ones get the status 503
    #[arg(long, value_name = "N", default_value_t = 1024)]
    max_waiting: u32,
    /// A request with a longer body gets the status 413 [default: 16MiB]
    #[arg(long, value_name = "SIZE|none", value_parser = size)]
    max_request_size: Option<Limit<usize>>,
    #[command(flatten)]
    stand_ins: StandInOptions,
    #[command(flatten)]
    tiering: Tiering,
    #[command(flatten)]
    limits: LimitOptions,
    #[command(flatten)]
    place: PlaceOptions,
    #[command(flatten)]
    environment: EnvironmentOptions,
    #[command(flatten)]
    network: NetworkOptions,
}

pub fn serve(arguments: &Serve) -> Result<(), Failure> {
    let Serve { file, stand_ins, tiering, place, environment, network, concurrency, .. } =
        arguments;
    tiering.check().map_err(Failure::usage)?;
    let limits = network.limit_plugin(arguments.limits.limits(Limits::default().vm).into());
    let plugin = Loading {
        file,
        stand_ins: &stand_ins.host,
        tiering,
        place,
        environment,
        network,
        limits,
        debugger: None,
    }
    .load(|_| Ok(CallOptions::new()))?;
    plugin.require_http_handler()?;

    let admitted = concurrency.get().min(u32::MAX as usize) + arguments.max_waiting as usize;
    let server = Server {
        pool: Pool::new(plugin, *concurrency),
        places: Arc::new(Semaphore::new(admitted)),
        most_bytes: arguments.max_request_size.unwrap_or(Some(16 << 20)).unwrap_or(usize::MAX),
    };
    let address = SocketAddr::new(arguments.listen, arguments.port);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let Err(cause) =
        runtime.and_then(|it| it.block_on(listen(address, server, admitted + IDLE_CONNECTIONS)));
    Err(Failure::usage(format_args!("cannot listen on {address}: {cause}")))
}

async fn listen(
    address: SocketAddr,
    server: Server,
    connections: usize,
) -> std::io::Result<Infallible> {
    let (listener, server) = (TcpListener::bind(address).await?, Arc::new(server));
    notice(format_args!("listening on http://{}", listener.local_addr()?));
    let connections = Arc::new(Semaphore::new(connections));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(BUFFER_BYTES);
    loop {
        let place = Arc::clone(&connections).acquire_owned().await;
        let Ok((socket, _)) = listener.accept().await else {
            // The process may be out of descriptors until a connection ends.
            tokio::time::sleep(Duration::from_millis(20)).await;
            continue;
        };
        socket.set_nodelay(true).ok();
        let server = Arc::clone(&server);
        let service = service_fn(move |request| Arc::clone(&server).answer(request));
        let connection =
            http.serve_connection(TokioIo::new(Impatient::new(socket, PATIENCE)), service);
        // A connection fails only by its client's doing, or with a call that has been reported.
        tokio::spawn(async move { (connection.await.ok(), place) });
    }
}
