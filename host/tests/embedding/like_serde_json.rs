//! Conversions agree with serde_json's, on what they accept and on what they make of it.
//!
//! Each type has sound samples, which are changed at random. The script's `JSON` stands between the two.

use std::collections::BTreeMap;
use std::fmt::Debug;

use fastrand::Rng;
use seawall::{Engine, Error, Instance};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::instance;

const PLUGIN: &str = "export const parse = JSON.parse, stringify = JSON.stringify;
export const rewrite = (text) => JSON.stringify(JSON.parse(text));";

const KEYS: &[&str] = &[
    "Allow",
    "Deny",
    "Pair",
    "Named",
    "type",
    "t",
    "c",
    "id",
    "name",
    "extra",
    "__proto__",
    "",
    "0",
    "1",
    "-1",
    "+1",
    "01",
    "-0",
    "1.0",
    "1.5",
    "1e2",
    " 1",
    "1 ",
    "1,2",
    "256",
    "true",
    "false",
    "True",
    "null",
    "NaN",
    "é",
    "9007199254740993",
    "18446744073709551616",
];

fn any_value(random: &mut Rng, depth: u32) -> Value {
    let count = random.usize(..3);
    match random.u8(..if depth == 0 { 5 } else { 7 }) {
        0 => Value::Null,
        1 => json!(random.bool()),
        2 => json!(random.choice([0, 1, 2, -1, 255, 256, 1_i64 << 40])),
        3 => json!(random.choice([0.5, -1.25, 1e30])),
        4 => json!(random.choice(KEYS)),
        5 => (0..count).map(|_| any_value(random, depth - 1)).collect(),
        _ => (0..count).map(|_| (any_key(random), any_value(random, depth - 1))).collect(),
    }
}

fn any_key(random: &mut Rng) -> String {
    KEYS[random.usize(..KEYS.len())].to_owned()
}

fn change(random: &mut Rng, value: &mut Value) {
    match (value, random.u8(..8)) {
        (Value::Array(items), 0) => items.push(any_value(random, 1)),
        (Value::Array(items), 1) => drop(items.pop()),
        (Value::Array(items), 3..) if !items.is_empty() => {
            let index = random.usize(..items.len());
            change(random, &mut items[index]);
        }
        (Value::Object(map), 0) => drop(map.insert(any_key(random), any_value(random, 1))),
        (value @ Value::Object(_), 1) => {
            *value = value.as_object().unwrap().values().cloned().collect();
        }
        (Value::Object(map), choice @ 3..) if !map.is_empty() => {
            let key = map.keys().nth(random.usize(..map.len())).unwrap().clone();
            match choice {
                3 => drop(map.remove(&key)),
                4 => drop(map.remove(&key).map(|moved| map.insert(any_key(random), moved))),
                _ => change(random, &mut map[&key]),
            }
        }
        (value, _) => *value = any_value(random, 2),
    }
}

/// Gives whether the text is a `T`.
fn compare<T>(instance: &mut Instance, text: &str) -> bool
where
    T: Serialize + DeserializeOwned + PartialEq + Debug,
{
    let text: String = instance.call("rewrite", text).unwrap();
    let value = match (instance.call::<T>("parse", &text), serde_json::from_str::<T>(&text)) {
        (Ok(ours), Ok(theirs)) if ours == theirs => ours,
        (Err(Error::Conversion { .. }), Err(_)) => return false,
        (ours, theirs) => panic!("{text} is {ours:?}, and for serde_json {theirs:?}"),
    };
    let ours: String = instance.call("stringify", &value).unwrap();
    let theirs: String = instance.call("rewrite", &serde_json::to_string(&value).unwrap()).unwrap();
    assert_eq!(ours, theirs, "{value:?}");
    true
}

#[track_caller]
fn check<T: Serialize + DeserializeOwned + PartialEq + Debug>(samples: Value) {
    let (mut instance, mut random) = (instance(&Engine::new(), PLUGIN), Rng::with_seed(1));
    let mut refused = 0;
    for sample in samples.as_array().unwrap() {
        assert!(compare::<T>(&mut instance, &sample.to_string()), "{sample} is refused");
        for _ in 0..400 {
            let mut changed = sample.clone();
            (0..random.u8(1..=2)).for_each(|_| change(&mut random, &mut changed));
            refused += u32::from(!compare::<T>(&mut instance, &changed.to_string()));
        }
    }
    assert!(refused > 0);
}

macro_rules! types {
    ($($item:item)*) => {$(
        #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        $item
    )*};
}

types! {
    struct Unit;
    struct Id(u8);
    struct Point(i8, Option<char>);
    struct User { id: Id, name: Option<String> }
    #[serde(deny_unknown_fields)]
    struct Closed { id: u8, #[serde(default)] name: String }
    enum Side { Allow, Deny }
    enum External { Allow, Deny(u8), Pair(u8, bool), Named { id: u8 }, #[serde(rename = "0")] Zero(u8) }
    #[serde(tag = "type")]
    enum Internal { Allow, Deny(User), Named { id: u8, extra: Option<External> } }
    #[serde(tag = "t", content = "c")]
    enum Adjacent { Allow, Deny(Option<u8>), Pair(u8, bool), Named { id: u8 } }
    #[serde(untagged)]
    enum Untagged { Unit, Small(u8), Large(i64), Rule(External), Text(String), Closed(Closed), List(Vec<Untagged>) }
    struct Flat { id: u8, #[serde(flatten)] rule: External, #[serde(flatten)] user: Option<Internal> }
    struct Open { id: u8, #[serde(flatten)] rest: BTreeMap<String, Untagged> }
}

/// A float that can be a key.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Float<T>(T);

impl<T: PartialEq> Eq for Float<T> {}

impl<T: PartialOrd> PartialOrd for Float<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: PartialOrd> Ord for Float<T> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.partial_cmp(&other.0).unwrap()
    }
}

#[test]
fn plain_types() {
    check::<((), Unit, bool, u8, i64, f64, char)>(json!([[null, null, true, 1, -5, 0.5, "é"]]));
    check::<(Point, [Option<u8>; 2], Vec<Value>)>(json!([[[1, "a"], [null, 2], [{ "a": [1] }]]]));
    check::<User>(json!([{ "id": 1, "name": "a" }, [1, null]]));
    check::<Closed>(json!([{ "id": 1 }]));
}

#[test]
fn tagged_enums() {
    check::<External>(json!(["Allow", { "Allow": null }, { "Deny": 1 }, { "Pair": [1, true] },
        { "Named": { "id": 1 } }, { "0": 1 }]));
    check::<Internal>(json!([{ "type": "Allow" }, { "type": "Deny", "id": 1 }, ["Allow"],
        { "type": "Named", "id": 1, "extra": { "Deny": 2 } }]));
    check::<Adjacent>(json!([{ "t": "Allow" }, { "t": "Deny", "c": 1 }, ["Deny", 1],
        { "t": "Pair", "c": [1, true] }, { "t": "Named", "c": { "id": 1 } }]));
}

#[test]
fn untagged_and_flattened_types() {
    check::<Untagged>(json!([null, 1, 300, "Allow", "é", { "Deny": 1 }, { "id": 1 }, [[-1], "a"]]));
    check::<Flat>(json!([{ "id": 1, "Deny": 2 }, { "id": 1, "Allow": null, "type": "Allow" }]));
    check::<Open>(json!([{ "id": 1, "1": 2, "name": { "Pair": [1, false] } }]));
}

#[test]
fn map_keys() {
    check::<BTreeMap<String, u8>>(json!([{ "__proto__": 1, "2": 2, "": 3 }]));
    check::<BTreeMap<Id, ()>>(json!([{ "1": null, "255": null }]));
    check::<BTreeMap<i64, u8>>(json!([{ "-1": 1, "9007199254740993": 2 }]));
    check::<BTreeMap<u128, u8>>(json!([{ "1": 1, "18446744073709551616": 2 }]));
    check::<BTreeMap<i128, u8>>(json!([{ "-1": 1, "1": 2 }]));
    check::<BTreeMap<bool, u8>>(json!([{ "true": 1, "false": 2 }]));
    check::<BTreeMap<char, u8>>(json!([{ "é": 1, "1": 2 }]));
    check::<BTreeMap<Side, u8>>(json!([{ "Allow": 1, "Deny": 2 }]));
    check::<BTreeMap<Option<u8>, u8>>(json!([{ "1": 1, "2": 2 }]));
    check::<BTreeMap<Float<f64>, u8>>(json!([{ "1": 1, "0.1": 2 }]));
    check::<BTreeMap<Float<f32>, u8>>(json!([{ "1": 1, "0.1": 2 }]));
}

#[test]
fn a_key_with_no_text_is_refused() {
    fn check(map: impl Serialize) {
        let ours = instance(&Engine::new(), PLUGIN).call::<String>("stringify", &map);
        assert!(
            matches!(ours, Err(Error::Conversion { .. })) && serde_json::to_string(&map).is_err()
        );
    }
    check(BTreeMap::from([((1, 2), 0)]));
    check(BTreeMap::from([(None::<u8>, 0)]));
    check(BTreeMap::from([(Unit, 0)]));
    check(BTreeMap::from([(External::Deny(1), 0)]));
    check(BTreeMap::from([(Float(f64::INFINITY), 0)]));
}

#[test]
fn an_enum_has_one_key_as_an_argument_too() {
    let engine = Engine::builder().function("decide", |_, rule: External| Ok(rule)).build();
    let mut instance = instance(
        &engine,
        "export const handle = (rule) => decide({ ...rule, skipped: undefined })",
    );
    let mut decide = |rule: Value| instance.call::<External>("handle", &rule);
    assert_eq!(decide(json!({ "Deny": 1 })).unwrap(), External::Deny(1));
    assert_eq!(
        decide(json!({ "Allow": null, "Deny": 1 })).unwrap_err().to_string(),
        "TypeError: decide: arguments[0]: an enum's object must have exactly one property"
    );
}
