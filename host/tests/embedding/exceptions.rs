//! What a host learns of a failure, and how much of it a script can make.

use std::sync::{Arc, Mutex};

use seawall::{CallOptions, Engine, Error, Exception, HostResult, Level, Limits};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::instance;

fn engine() -> Engine {
    Engine::builder()
        .limits(Limits::default().timeout(None).memory(16 << 20))
        .async_function("fails", |_, (): ()| async { HostResult::<()>::Err("no row".into()) })
        .build()
}

/// Of the body of an async function, which starts on line 1.
fn thrown_by(body: &str) -> Exception {
    let source = format!("export async function handle() {{ {body} }}");
    match instance(&engine(), &source).call::<Value>("handle", &()) {
        Err(Error::Exception(exception)) => *exception,
        other => panic!("{body} gave {other:?}"),
    }
}

fn frames(exception: &Exception) -> Vec<String> {
    exception.stack.iter().map(ToString::to_string).collect()
}

#[test]
fn a_rejected_host_call_has_the_lines_that_await_it() {
    let exception = thrown_by(
        "class Store { async get() {\nawait fails() } }\nawait Promise.all([new Store().get()])",
    );
    assert_eq!(
        frames(&exception),
        ["async Store.get (plugin.mjs:2:1)", "async handle (plugin.mjs:3:1)"]
    );
    let frame = &exception.stack[0];
    assert_eq!((&*frame.class, &*frame.function, frame.is_awaiting()), ("Store", "get", true));
    assert_eq!(frames(&thrown_by("\nreturn fails()")), ["handle (plugin.mjs:2:8)"]);
}

#[test]
fn what_is_no_error_has_a_line_too() {
    assert_eq!(frames(&thrown_by("\nthrow 'text'")), ["handle (plugin.mjs:2:1)"]);
    let old_style = thrown_by("const error = {};\nError.captureStackTrace(error);\nthrow error");
    assert_eq!(old_style.stack[0].line, 2);
}

#[test]
fn gathered_errors_are_kept() {
    let messages = |body| Vec::from_iter(thrown_by(body).errors.iter().map(Exception::to_string));
    assert_eq!(messages("await Promise.any([fails(), Promise.reject(1)])"), ["Error: no row", "1"]);
    assert_eq!(messages("using a = { [Symbol.dispose]() { throw 1 } }; throw 2"), ["1", "2"]);
}

#[test]
fn data_is_what_json_stringify_gives() {
    let value = r"({ a: [1, undefined, NaN, { b: {} }, []], 'c\n': 'é\u2028', d: new Date(0), e() {}, f: new String('x') })";
    let expected: String = instance(&engine(), "")
        .eval(&format!("JSON.stringify{value}"), &CallOptions::new())
        .result
        .unwrap();
    assert_eq!(
        thrown_by(&format!("throw {value}")).data::<Value>(),
        serde_json::from_str(&expected).ok()
    );
}

#[test]
fn a_field_that_has_no_json_or_does_not_fit_costs_only_itself() {
    for field in [
        "error",
        "1n",
        "{ get a() { throw 1 } }",
        "'x'.repeat(5e6)",
        "new Array(4e9)",
        "new Uint8Array(5e6)",
        "Array(60).fill().reduce((inner) => [inner, inner], 0)",
    ] {
        let body = format!(
            "const error = Error(); throw Object.assign(error, {{ a: 1, b: [{field}], code: 2 }})"
        );
        assert_eq!(thrown_by(&body).data(), Some(json!({ "a": 1, "code": 2 })), "{field}");
    }
}

#[test]
fn every_part_of_an_exception_is_bounded() {
    let deep = "Error.stackTraceLimit = 1000; const long = 'f'.repeat(1e5); (0, eval)";
    let long = "const long = 'x'.repeat(2e6);";
    for body in [
        format!("{deep}(`(function ${{long}}(d) {{ if (!d) null.x; ${{long}}(d - 1) }})`)(1000)"),
        format!(
            "{deep}(`(class ${{long}} {{ static m(d) {{ if (!d) null.x; this.m(d - 1) }} }})`).m(1000)"
        ),
        format!("{deep}(long)"),
        format!("{deep}(`let ${{long}}, ${{long}}`)"),
        format!("{long} throw long"),
        format!("{long} throw Object.assign(Error(long), {{ name: long, [long]: 1 }})"),
        format!("{long} const error = Error(long); throw Object.assign(error, {{ cause: error }})"),
        format!(
            "{long} const all = AggregateError([], long); all.errors = Array(1e3).fill(all); throw all"
        ),
        format!("{long} Promise.reject(Error(long))"),
        "throw Object.fromEntries(Array.from({ length: 3e4 }, (_, i) => ['key' + i, i]))"
            .to_owned(),
    ] {
        let bytes = format!("{:?}", thrown_by(&body)).len();
        assert!(bytes < 200_000, "{bytes} bytes from {body}");
    }
}

#[test]
fn loads_and_conversions_fail_briefly() {
    #[derive(Debug, Deserialize)]
    #[serde(deny_unknown_fields)]
    enum Closed {
        Only {},
    }
    let (engine, long) = (engine(), "x".repeat(100_000));
    let mut instance = instance(&engine, "export const echo = (value) => value");
    let deep = (0..100).fold(json!(u64::MAX), |inner, _| json!({ &long[..100]: inner }));
    for (error, limit, end) in [
        (instance.call::<u8>("echo", &long).err(), 3000, "expected u8"),
        (instance.call::<char>("echo", &long).err(), 3000, "expected a character"),
        (instance.call::<Closed>("echo", &long).err(), 3000, "expected `Only`"),
        (
            instance.call::<Closed>("echo", &json!({ "Only": { &long: 1 } })).err(),
            3000,
            "no fields",
        ),
        (instance.call::<()>("echo", &deep).err(), 3000, "or a string"),
        (engine.load("plugin.mjs", &format!("import '{long}'")).err(), 17_000, ""),
        (engine.load("plugin.mjs", &format!("let {long}, {long}")).err(), 17_000, ""),
    ] {
        let text = error.unwrap().to_string();
        assert!(text.len() < limit && text.ends_with(end), "{text}");
    }
}

#[test]
fn a_call_logs_only_so_much() {
    let source = "export function handle([count, length]) { while (count--) console.log('x'.repeat(length)) }";
    let mut instance = instance(&engine(), source);
    let mut lengths = |options: CallOptions, input: [u32; 2]| {
        let logs = Arc::new(Mutex::new(Vec::new()));
        let sink = Arc::clone(&logs);
        let options =
            options.console(move |level, text| sink.lock().unwrap().push((level, text.len())));
        instance.call_with::<()>("handle", &input, &options).result.unwrap();
        logs.lock().unwrap().clone()
    };
    let long = lengths(CallOptions::new(), [100, 200_000]);
    assert_eq!((long.len(), long[0], long[15].0), (16, (Level::Info, 65_535), Level::Warn));
    assert_eq!(lengths(CallOptions::new(), [50_000, 0]).len(), (1 << 15) + 1);
    assert_eq!(lengths(CallOptions::new().console_bytes(usize::MAX), [100, 200_000]).len(), 100);
}
