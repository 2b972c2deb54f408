//! `console`, which writes to the sink that the host sets.
//!
//! <https://console.spec.whatwg.org/>

mod content;
mod format;
mod inspect;
mod layout;
mod outline;
mod table;

use seawall_vm::console::ConsoleLevel;
use seawall_vm::context::Word;
use seawall_vm::native::NativeFn;
use seawall_vm::prelude::*;

use self::format::format;
pub use self::inspect::inspect;
use self::inspect::{Inspector, Options};
use crate::collections::Collection;

pub(crate) static GROUPS: &[Group] = &[
    Group::object(Intrinsic::Console).global("console").members(&[
        method("log", |cx, call| log(cx, call, ConsoleLevel::Log)),
        method("info", |cx, call| log(cx, call, ConsoleLevel::Info)),
        method("debug", |cx, call| log(cx, call, ConsoleLevel::Debug)),
        method("warn", |cx, call| log(cx, call, ConsoleLevel::Warn)),
        method("error", |cx, call| log(cx, call, ConsoleLevel::Error)),
        method("dir", dir),
        method("time", time),
        method("timeEnd", time_end),
        method("timeLog", time_log),
        method("trace", trace),
        method("assert", assert),
        method("clear", |_, _| Ok(Value::UNDEFINED)),
        method("count", count),
        method("countReset", count_reset),
        method("group", group),
        method("groupCollapsed", group),
        method("groupEnd", group_end),
        method("table", table),
        method("dirxml", |cx, call| log(cx, call, ConsoleLevel::Log)),
        Member::tag("console"),
    ]),
    Group::natives(&[&INSPECT]),
];

/// What a custom inspection method is given, to show its parts with.
static INSPECT: Native = Native::new("inspect", 2, |cx, call| {
    let options = options(cx, call.argument(1))?;
    let text = Inspector::default().show(cx, call.argument(0), options)?;
    Ok(cx.new_string(&text)?.into())
});

const fn method(name: &'static str, function: NativeFn) -> Member {
    Member::method(name, 0, function).enumerable()
}

fn write(cx: &mut Context, level: ConsoleLevel, message: &str) -> Completion<Value> {
    let indentation = 2 * cx.word(Word::ConsoleGroups) as usize;
    let (indented, _charge);
    let mut message = message;
    if indentation > 0 {
        _charge =
            cx.heap.charge(2 * (message.len() + indentation * message.split('\n').count()))?;
        indented = layout::spaces(indentation) + &layout::hang(message, indentation);
        message = &indented;
    }
    match cx.console.as_mut().map(|sink| sink.write(level, message)) {
        Some(Err(error)) => Err(cx.terminate(Termination::Output(error.kind()))),
        _ => Ok(Value::UNDEFINED),
    }
}

/// Writes `prefix` and the arguments from `first`, with `separator` between them if both are there.
fn write_arguments(
    cx: &mut Context,
    level: ConsoleLevel,
    [prefix, separator]: [&str; 2],
    call: Call,
    first: u32,
) -> Completion<Value> {
    let mut inspector = Inspector::default();
    let mut message = format(cx, &mut inspector, call.arguments_from(first))?;
    message.insert_str(0, if call.count() > first { separator } else { "" });
    message.insert_str(0, prefix);
    write(cx, level, &message)
}

/// <https://console.spec.whatwg.org/#log>
fn log(cx: &mut Context, call: Call, level: ConsoleLevel) -> Completion<Value> {
    write_arguments(cx, level, ["", ""], call, 0)
}

/// <https://console.spec.whatwg.org/#assert>
fn assert(cx: &mut Context, call: Call) -> Completion<Value> {
    if cx.to_boolean(call.argument(0)) {
        return Ok(Value::UNDEFINED);
    }
    let separator = if call.argument(1).is_string() { ": " } else { " " };
    write_arguments(cx, ConsoleLevel::Warn, ["Assertion failed", separator], call, 1)
}

/// <https://console.spec.whatwg.org/#trace>
fn trace(cx: &mut Context, call: Call) -> Completion<Value> {
    let mut inspector = Inspector::default();
    let message = format(cx, &mut inspector, call.arguments())?;
    let [frames, _] = cx.capture_error_slots(None)?;
    let frames = crate::error::frame_lines(cx, frames)?;
    let (colon, frames) = (if message.is_empty() { "" } else { ": " }, inspector.text(cx, frames)?);
    write(cx, ConsoleLevel::Error, &format!("Trace{colon}{message}{frames}"))
}

/// Node's `depth`, `showHidden`, `maxArrayLength` and `breakLength`, where `null` is no limit.
fn options(cx: &mut Context, given: Value) -> Completion<Options> {
    let defaults = Options::default();
    let Some(given) = given.as_object() else { return Ok(defaults) };
    let mut read = |name: &str| {
        let key = cx.key(name)?;
        match given.get(cx, key)? {
            Value::UNDEFINED => Ok(None),
            Value::NULL => Ok(Some(f64::INFINITY)),
            value => cx.to_number(value).map(Some),
        }
    };
    Ok(Options {
        depth: read("depth")?.map_or(defaults.depth, |depth| (depth as i32).into()),
        shows_hidden: read("showHidden")? == Some(1.0),
        max_items: read("maxArrayLength")?.map_or(defaults.max_items, |count| count as u64),
        width: read("breakLength")?.map_or(defaults.width, |width| width as usize),
    })
}

/// <https://console.spec.whatwg.org/#dir>
fn dir(cx: &mut Context, call: Call) -> Completion<Value> {
    let (mut inspector, options) = (Inspector::default(), options(cx, call.argument(1))?);
    let message = inspector.show(cx, call.argument(0), options)?;
    write(cx, ConsoleLevel::Log, &message)
}

/// <https://console.spec.whatwg.org/#table>
fn table(cx: &mut Context, call: Call) -> Completion<Value> {
    let Some(data) = call.argument(0).as_object() else { return log(cx, call, ConsoleLevel::Log) };
    let mut inspector = Inspector::default();
    let message = table::table(cx, &mut inspector, data, call.argument(1))?;
    write(cx, ConsoleLevel::Log, &message)
}

/// <https://console.spec.whatwg.org/#group>
fn group(cx: &mut Context, call: Call) -> Completion<Value> {
    if call.count() > 0 {
        log(cx, call, ConsoleLevel::Log)?;
    }
    cx.set_word(Word::ConsoleGroups, cx.word(Word::ConsoleGroups).saturating_add(1));
    Ok(Value::UNDEFINED)
}

/// <https://console.spec.whatwg.org/#groupend>
fn group_end(cx: &mut Context, _: Call) -> Completion<Value> {
    cx.set_word(Word::ConsoleGroups, cx.word(Word::ConsoleGroups).saturating_sub(1));
    Ok(Value::UNDEFINED)
}

/// A counter or a timer.
struct Labelled {
    map: Collection,
    label: JsString,
    number: Option<f64>,
}

impl Labelled {
    fn find(cx: &mut Context, call: &Call, root: Root) -> Completion<Self> {
        let label = match call.argument(0) {
            Value::UNDEFINED => names::DEFAULT.string(),
            label => cx.to_string(label)?,
        };
        let map = Collection::in_root(cx, root, CellKind::Map)?;
        Ok(Self { map, label, number: map.get(cx, label.into())?.and_then(Value::as_number) })
    }

    fn warn(&self, cx: &mut Context, problem: &str) -> Completion<Value> {
        let label = cx.describe(self.label.into());
        write(cx, ConsoleLevel::Warn, &format!("Warning: the label {label} {problem}"))
    }
}

/// <https://console.spec.whatwg.org/#count>
fn count(cx: &mut Context, call: Call) -> Completion<Value> {
    let counter = Labelled::find(cx, &call, Root::ConsoleCounters)?;
    let count = counter.number.unwrap_or(0.0) + 1.0;
    counter.map.set(cx, counter.label.into(), count.into())?;
    let label = counter.label.to_rust_string(cx)?;
    write(cx, ConsoleLevel::Log, &format!("{label}: {count}"))
}

/// <https://console.spec.whatwg.org/#countreset>
fn count_reset(cx: &mut Context, call: Call) -> Completion<Value> {
    let counter = Labelled::find(cx, &call, Root::ConsoleCounters)?;
    if counter.map.delete(cx, counter.label.into())? {
        Ok(Value::UNDEFINED)
    } else {
        counter.warn(cx, "has no count")
    }
}

/// <https://console.spec.whatwg.org/#time>
fn time(cx: &mut Context, call: Call) -> Completion<Value> {
    let timer = Labelled::find(cx, &call, Root::ConsoleTimers)?;
    if timer.number.is_some() {
        return timer.warn(cx, "already has a timer");
    }
    let now = cx.ambient.elapsed().as_secs_f64();
    timer.map.set(cx, timer.label.into(), now.into())?;
    Ok(Value::UNDEFINED)
}

fn write_time(
    cx: &mut Context,
    timer: &Labelled,
    call: Call,
    first_argument: u32,
) -> Completion<Value> {
    let Some(start) = timer.number else { return timer.warn(cx, "has no timer") };
    let (elapsed, unit) = match cx.ambient.elapsed().as_secs_f64() - start {
        seconds @ ..1.0 => (seconds * 1000.0, "ms"),
        seconds => (seconds, "s"),
    };
    let heading = format!("{}: {elapsed:.3}{unit}", timer.label.to_rust_string(cx)?);
    write_arguments(cx, ConsoleLevel::Log, [&heading, " "], call, first_argument)
}

/// <https://console.spec.whatwg.org/#timelog>
fn time_log(cx: &mut Context, call: Call) -> Completion<Value> {
    let timer = Labelled::find(cx, &call, Root::ConsoleTimers)?;
    write_time(cx, &timer, call, 1)
}

/// <https://console.spec.whatwg.org/#timeend>
fn time_end(cx: &mut Context, call: Call) -> Completion<Value> {
    let timer = Labelled::find(cx, &call, Root::ConsoleTimers)?;
    timer.map.delete(cx, timer.label.into())?;
    write_time(cx, &timer, call, call.count())
}
