//! Values and exceptions, on their way between Rust and a script.

use std::collections::BTreeMap;

use seawall::{CallOptions, Engine, Error, Handle, HostResult, Limits, ModuleLoader, Stop};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

use crate::{instance, stop_of};

const ECHO: &str =
    "export const echo = (x) => x; export const kind = (x) => x.constructor.name + ' ' + x";

fn eval<T: DeserializeOwned>(source: &str) -> Result<T, Error> {
    let options = CallOptions::new().limits(Limits::default().timeout(None).memory(16 << 20));
    instance(&Engine::new(), "").eval(source, &options).result
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Point,
    Circle(f64),
    Line(i8, char),
    Named { name: Option<String>, by_id: BTreeMap<u32, bool> },
}

#[test]
fn serde_types_come_back_as_they_went() {
    let by_id = BTreeMap::from([(7, true)]);
    let shapes = vec![
        Shape::Point,
        Shape::Circle(0.5),
        Shape::Line(-1, '😀'),
        Shape::Named { name: None, by_id },
    ];
    let mut instance = instance(&Engine::new(), ECHO);
    assert_eq!(instance.call::<Vec<Shape>>("echo", &shapes).unwrap(), shapes);
    assert_eq!(instance.call::<Value>("echo", &shapes).unwrap(), json!(shapes));
}

#[test]
fn results_follow_json_stringify() {
    let value = "({ date: new Date(0), gone: undefined, f() {}, list: [undefined, NaN, -0, () => 1, new Number(2)],
        get late() { return 1.5 }, map: new Map([[1, 2]]), bytes: new Uint8Array([9]) })";
    let text: String = eval(&format!("JSON.stringify({value})")).unwrap();
    assert_eq!(eval::<Value>(value).unwrap(), serde_json::from_str::<Value>(&text).unwrap());
}

#[test]
fn bytes_and_bigints_are_the_exceptions_and_nothing_is_rounded() {
    struct Bytes;
    impl Serialize for Bytes {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.serialize_bytes(&[1, 2])
        }
    }
    let mut instance = instance(&Engine::new(), ECHO);
    assert_eq!(instance.call::<String>("kind", &Bytes).unwrap(), "Uint8Array 1,2");
    assert_eq!(instance.call::<Vec<u8>>("echo", &Bytes).unwrap(), [1, 2]);
    assert_eq!(instance.call::<u128>("echo", &u128::MAX).unwrap(), u128::MAX);
    assert_eq!(eval::<u64>("2n ** 63n").unwrap(), 1 << 63);
    assert!(matches!(eval::<u64>("2 ** 53"), Err(Error::Conversion { .. })));
    let error = instance.call::<Value>("echo", &json!({ "ids": [1, u64::MAX] })).unwrap_err();
    assert!(error.to_string().starts_with("input.ids[1]: a Number cannot hold"), "{error}");
}

#[test]
fn a_mismatch_names_its_path() {
    let error = eval::<Vec<Shape>>("['Point', { Named: { by_id: { 3: 'yes' } } }]").unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"result[1].Named.by_id[3]: invalid type: string "yes", expected a boolean"#
    );
}

#[test]
fn a_cyclic_deep_or_huge_result_is_an_error() {
    assert_eq!(
        eval::<Value>("const a = { b: [] }; a.b[0] = a; a").unwrap_err().to_string(),
        "result.b[0]: it contains itself"
    );
    assert!(eval::<Value>("let a = []; for (let i = 0; i < 5000; i++) a = [a]; a").is_err());
    assert_eq!(
        stop_of(eval::<Value>("let a = []; for (let i = 0; i < 60; i++) a = [a, a]; a")),
        Stop::Memory
    );
    assert_eq!(stop_of(eval::<Vec<Option<u8>>>("new Array(4e9)")), Stop::Memory);
}

#[test]
fn an_exception_has_its_name_frames_cause_and_data() {
    let source = "export function handle() {\n  throw Object.assign(new TypeError('outer', { cause: 'inner' }), { code: 7 });\n}";
    let Err(Error::Exception(exception)) =
        instance(&Engine::new(), source).call::<()>("handle", &())
    else {
        panic!()
    };
    assert_eq!(exception.to_string(), "TypeError: outer");
    assert_eq!(exception.stack[0].to_string(), "handle (plugin.mjs:2:23)");
    assert_eq!(exception.cause.as_ref().unwrap().message, "inner");
    assert_eq!(exception.data::<Value>(), Some(json!({ "code": 7 })));

    let Err(Error::Exception(syntax)) = Engine::new().load("bad.ts", "\nlet x: = 1") else {
        panic!()
    };
    assert_eq!((syntax.name.as_str(), syntax.stack[0].line), ("SyntaxError", 2));
}

#[test]
fn a_handle_works_only_in_its_own_instance() {
    let plugin = Engine::new()
        .load("plugin.js", "function adder(a) { return (b, c) => a + b + c }")
        .unwrap();
    let (mut first, mut second) = (plugin.instantiate().unwrap(), plugin.instantiate().unwrap());
    let (add, options) = (first.call::<Handle>("adder", &1).unwrap(), CallOptions::new());
    assert_eq!(first.call_handle::<u32>(&add, (2, 3), &options).result.unwrap(), 6);
    assert!(matches!(
        second.call_handle::<u32>(&add, (2, 3), &options).result,
        Err(Error::Conversion { .. })
    ));
}

#[test]
fn a_loader_supplies_modules() {
    struct Two;
    impl ModuleLoader for Two {
        fn load(&self, name: &str) -> HostResult<String> {
            match name {
                "app/main.mjs" => Ok("export { default as handle } from '../lib.ts'".into()),
                "lib.ts" => Ok("export default (n: number) => -n".into()),
                _ => Err("no such module".into()),
            }
        }
    }
    let plugin = Engine::new().load_with("app/main.mjs", Two).unwrap();
    assert_eq!(plugin.instantiate().unwrap().call::<i32>("handle", &3).unwrap(), -3);
    assert!(matches!(Engine::new().load("plugin.mjs", "import './lib.ts'"), Err(Error::Load(_))));
}
