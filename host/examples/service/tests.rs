//! The service, over the loopback interface.

use std::io::Write;
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use seawall::Limits;
use tokio::runtime::{Builder, Runtime};

const VISITS: &str = include_str!("visits.mjs");
const WORKERS: usize = 2;

struct Server {
    address: SocketAddr,
    client: ureq::Agent,
    _runtime: Runtime,
}

impl Server {
    fn start(limits: Limits) -> Self {
        let runtime =
            Builder::new_multi_thread().worker_threads(WORKERS).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap();
        runtime.spawn(axum::serve(listener, super::router(limits)).into_future());
        // The timeout only turns a hang into a failure.
        let client = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .timeout_global(Some(Duration::from_secs(120)));
        Self { address, client: client.build().into(), _runtime: runtime }
    }

    /// The status and the body of the response.
    fn send(&self, method: &str, path: &str, body: &str) -> String {
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("http://{}{path}", self.address))
            .header("content-type", "application/json");
        let mut response = self.client.run(request.body(body).unwrap()).unwrap();
        format!("{} {}", response.status().as_u16(), response.body_mut().read_to_string().unwrap())
    }
}

#[test]
fn each_plugin_keeps_its_own_store_when_it_is_replaced() {
    let server = Server::start(Limits::default().memory(16 << 20));
    let visit = |name| server.send("POST", &format!("/plugins/{name}"), r#"{"page":"home"}"#);
    assert_eq!(visit("a"), r#"404 {"error":"there is no plugin called a"}"#);
    assert_eq!(server.send("PUT", "/plugins/a", VISITS), "201 ");
    assert_eq!(server.send("PUT", "/plugins/b", VISITS), "201 ");
    assert_eq!(visit("a"), r#"200 {"page":"home","visits":1}"#);
    assert_eq!(server.send("PUT", "/plugins/a", &VISITS.replace("+ 1", "+ 10")), "204 ");
    assert_eq!(visit("a"), r#"200 {"page":"home","visits":11}"#);
    assert_eq!(visit("b"), r#"200 {"page":"home","visits":1}"#);

    assert!(
        server
            .send("PUT", "/plugins/b", "export const")
            .starts_with(r#"422 {"error":"SyntaxError"#)
    );
    assert_eq!(visit("b"), r#"200 {"page":"home","visits":2}"#);
    server.send("PUT", "/plugins/b", "export const handle = () => new Uint8Array(1e8)");
    assert_eq!(visit("b"), r#"422 {"error":"the memory limit was reached"}"#);
}

#[test]
fn it_answers_while_more_plugins_spin_than_it_has_workers() {
    let server = Server::start(Limits::default().timeout(None));
    let source = "import { get, set } from 'host:store';
        export async function handle(key) {
          if (Array.isArray(key)) return (await Promise.all(key.map((it) => get(it)))).every(Boolean);
          await set(key, 'spins');
          for (;;);
        }";
    assert_eq!(server.send("PUT", "/plugins/spin", source), "201 ");
    let keys: Vec<String> = (0..2 * WORKERS).map(|key| format!("\"{key}\"")).collect();
    // These never get an answer, and closing them stops their scripts.
    let spin = |key: &String| {
        let mut stream = TcpStream::connect(server.address).unwrap();
        let headers = format!(
            "host: test\r\ncontent-type: application/json\r\ncontent-length: {}",
            key.len()
        );
        write!(stream, "POST /plugins/spin HTTP/1.1\r\n{headers}\r\n\r\n{key}").unwrap();
        stream
    };
    let _spinning: Vec<TcpStream> = keys.iter().map(spin).collect();
    let have_started = || server.send("POST", "/plugins/spin", &format!("[{}]", keys.join(",")));
    assert!((0..100_000).any(|_| have_started() == "200 true"));
    assert_eq!(server.send("GET", "/health", ""), "200 ok");
}
