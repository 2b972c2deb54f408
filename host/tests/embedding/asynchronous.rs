//! Async calls and host functions, on the smallest possible executor.

use std::future::{pending, poll_fn};
use std::num::NonZeroUsize;
use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};

use seawall::{CallOptions, Engine, Error, HostResult, Limits, Pool};

use crate::instance;

const PLUGIN: &str = "export const handle = async (n) => {
  forever();
  const failure = await slowly(-1).catch((error) => error.message);
  return [failure, ...(await Promise.all([slowly(n), slowly(n + 1)]))].join();
};
export const spin = () => { console.log(); for (;;); };
export const explode = () => panics();";

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

fn block_on<T>(future: impl Future<Output = T> + Send) -> T {
    let (mut future, waker) = (pin!(future), Waker::from(Arc::new(Unpark(thread::current()))));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(value) => return value,
            Poll::Pending => thread::park(),
        }
    }
}

/// Its functions insist on being polled on the thread that makes it.
fn engine() -> Engine {
    let executor = thread::current().id();
    let slowly = move |n: i32| async move {
        let mut has_waited = false;
        poll_fn(|task| {
            assert_eq!(thread::current().id(), executor);
            let waker = task.waker().clone();
            thread::spawn(|| waker.wake());
            if std::mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
        if n < 0 { Err("negative".into()) } else { Ok(2 * n) }
    };
    async fn panics() -> HostResult<()> {
        panic!("boom")
    }
    Engine::builder()
        .async_function("slowly", move |_, n| slowly(n))
        .async_function("forever", |_, ()| pending::<HostResult<()>>())
        .async_function("panics", |_, ()| panics())
        .build()
}

#[test]
fn host_futures_run_under_blocking_and_async_calls() {
    let mut instance = instance(&engine(), PLUGIN);
    let blocking = instance.call_with::<String>("handle", &1, &CallOptions::new());
    let awaited = block_on(instance.call_async::<_, String>("handle", 1, CallOptions::new()));
    for outcome in [blocking, awaited] {
        assert_eq!(
            (outcome.result.unwrap().as_str(), outcome.usage.cancelled_host_calls),
            ("negative,2,4", 1)
        );
    }
    let exploded = block_on(instance.call_async::<_, ()>("explode", (), CallOptions::new()));
    assert!(matches!(exploded.result, Err(Error::Panic(_))) && instance.is_spent());
}

#[test]
fn a_busy_script_holds_up_no_executor_and_stops_when_its_future_is_dropped() {
    let pool = Pool::new(engine().load("plugin.mjs", PLUGIN).unwrap(), NonZeroUsize::MIN);
    let (started, has_started) = mpsc::channel();
    let endless = CallOptions::new().limits(Limits::default().timeout(None));
    let mut spinning = Box::pin(pool.call_async::<_, ()>(
        "spin",
        (),
        endless.console(move |_, _| started.send(()).unwrap()),
    ));
    let mut abandoned = Box::pin(pool.call_async::<_, ()>("spin", (), CallOptions::new()));
    let mut task = Context::from_waker(Waker::noop());
    assert!(
        spinning.as_mut().poll(&mut task).is_pending()
            && abandoned.as_mut().poll(&mut task).is_pending()
    );
    has_started.recv().unwrap();
    drop((spinning, abandoned));

    // The pool's one place is free only once the script has stopped.
    let next = block_on(pool.call_async::<_, String>("handle", 2, CallOptions::new()));
    assert_eq!(next.result.unwrap(), "negative,4,6");
}
