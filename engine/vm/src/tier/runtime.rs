//! The VM's side of each [`RuntimeCall`].

use seawall_bytecode::{Label, Operator, ResumeMode};
use seawall_code::abi::{self, MAX_CONCATENATED, RuntimeCall, RuntimeFunction};
use seawall_layout::function::WINDOW_HEADER_WORDS;
use seawall_layout::object::ElementKind;
use seawall_layout::{MathFunction, Ref, cage, cell, number};

use super::enter::{finish_inner, result_word};
use super::{CodeIndex, deoptimize, host, promote};
use crate::interpreter;
use crate::interpreter::cache::Site;
use crate::interpreter::coroutine::{Coroutine, Resumed};
use crate::interpreter::iterator::{IteratorRecord, value_unless_done};
use crate::interpreter::{array_callback, cache, trace};
use crate::prelude::*;
use crate::values::collection::{self, Collection};
use crate::values::function::Template;
use crate::values::regexp::RegExp;
use crate::values::{object, operators, string};

/// Reads an argument of a runtime call.
trait FromWord {
    fn from_word(word: u64) -> Self;
}

macro_rules! words {
    ($($type:ty = |$word:ident| $conversion:expr;)*) => {$(
        impl FromWord for $type {
            #[inline(always)]
            fn from_word($word: u64) -> Self {
                $conversion
            }
        }
    )*};
}

words! {
    Value = |word| Value::from_bits(word);
    f64 = |word| f64::from_bits(word);
    u32 = |word| word as u32;
    Ref = |word| Ref::new(word as u32);
    JsObject = |word| JsObject::from_cell(Ref::from_word(word));
    JsString = |word| JsString::from_cell(Ref::from_word(word));
    PropertyKey = |word| PropertyKey::from_raw(JsString::from_word(word).into());
    Template = |word| Template::from_cell(Ref::from_word(word));
    Site = |word| Site::new(word as u32);
    Coroutine = |word| Coroutine::from_cell(Ref::from_word(word));
    ElementKind = |word| ElementKind(word as u8);
    Collection = |word| Collection(JsObject::from_word(word));
}

/// Wraps a closure over the context and typed arguments as a [`RuntimeFunction`].
macro_rules! serve {
    (|$cx:pat_param $(, $argument:ident: $type:ty)*| $body:expr) => {{
        #[inline(always)]
        fn body($cx: &mut Context, $($argument: $type),*) -> Completion<Value> {
            $body
        }
        unsafe extern "C-unwind" fn wrapper(base: *mut u8, a: u64, b: u64, c: u64, d: u64) -> u64 {
            let [$($argument,)* ..] = [a, b, c, d];
            // SAFETY: only compiled code makes runtime calls.
            unsafe {
                abi::serve(|| {
                    result_word(body(host::borrow_context(base), $(<$type>::from_word($argument)),*))
                })
            }
        }
        wrapper
    }};
}

#[inline(always)]
fn raw(word: impl Into<u64>) -> Completion<Value> {
    Ok(Value::from_bits(word.into()))
}

#[inline(always)]
fn done<T>(result: Result<T, impl Into<Thrown>>) -> Completion<Value> {
    result.map(|_| Value::UNDEFINED).map_err(Into::into)
}

pub(super) fn function(call: RuntimeCall) -> RuntimeFunction {
    use RuntimeCall::*;
    match call {
        Deoptimize => serve!(|cx, exit: u32| deoptimize::leave_newest_frame(cx, exit)),
        EnterFrame => {
            serve!(|cx, end: u32| done(cx.grow_stack(end).and_then(|()| cx.check_stack())))
        }
        Poll => serve!(|cx| done(cx.check_limits())),
        BudgetSpent => {
            serve!(|cx, template: Template| raw(promote::generic_budget_spent(cx, template)))
        }
        Allocate => serve!(|cx, bytes: u32| {
            cx.release_dead_code();
            raw(cx.heap.allocate_uninitialized(bytes)?.offset())
        }),
        Remember => serve!(|cx, cell: Ref| {
            cx.heap.barrier(cell);
            Ok(Value::UNDEFINED)
        }),
        CollectArguments => {
            serve!(|cx, first: u32, count: u32| collect_arguments(cx, first, count))
        }

        Step => {
            serve!(|cx, template: Template, pc: u32| interpreter::step(cx, template, Label(pc)))
        }
        Throw => serve!(|cx, value: Value| Err(trace::throw_at_site(cx, value))),
        Catch => serve!(|cx| cx.catch()),
        NotCallable => serve!(|cx, value: Value| Err(trace::not_callable_at_site(cx, value))),

        Operate => serve!(|cx, operator: u32, lhs: Value, rhs: Value| {
            operators::operate(cx, Operator::ALL[operator as usize], lhs, rhs)
        }),
        AddStrings => {
            serve!(|cx, left: JsString, right: JsString| cx.concat(left, right).map(Value::from))
        }
        Flatten => serve!(|cx, string: Ref| done(cx.heap.flatten(string))),
        Substring => serve!(|cx, text: JsString, start: u32, end: u32| cx
            .substring(text, start..end)
            .map(Value::from)),
        FindString => serve!(|cx, text: JsString, needle: JsString, from: u32| {
            Ok(text.flatten(cx)?.find(cx, needle, from)?.map_or(Value::int32(-1), Value::uint32))
        }),
        IsStringAt => serve!(|cx, text: JsString, needle: JsString, start: u32| {
            let (text, needle) = (text.flatten(cx)?, needle.flatten(cx)?);
            text.has_at(cx, needle, start).map(Value::from)
        }),
        CompareStrings => serve!(|cx, left: JsString, right: JsString| Ok(Value::int32(
            left.compare(cx, right)? as i32
        ))),
        ExecPattern => {
            serve!(|cx, object: JsObject, text: JsString| RegExp::search(cx, object, text, false))
        }
        TestPattern => {
            serve!(|cx, object: JsObject, text: JsString| RegExp::search(cx, object, text, true))
        }
        LacksPattern => serve!(|_| Ok(Value::FALSE)),
        StrictEqual => {
            serve!(|cx, lhs: Value, rhs: Value| cx.is_strictly_equal(lhs, rhs).map(Value::from))
        }
        CodeUnitString => serve!(|cx, unit: u32| cx.code_unit_string(unit as u16).map(Value::from)),
        TruncateDouble => serve!(|_, double: f64| raw(number::to_int32(double) as u32)),
        Math => serve!(|_, function: u32, first: f64, second: f64| {
            Ok(Value::foreign_double(MathFunction::ALL[function as usize].apply(first, second)))
        }),

        GetNamed => serve!(|cx, object: Value, name: PropertyKey, site: Site| cache::get_named(
            cx, site, object, name
        )),
        SetNamedSloppy => {
            serve!(|cx, object: Value, name: PropertyKey, value: Value, site: Site| {
                done(cache::set_named(cx, site, object, name, value, false))
            })
        }
        SetNamedStrict => {
            serve!(|cx, object: Value, name: PropertyKey, value: Value, site: Site| {
                done(cache::set_named(cx, site, object, name, value, true))
            })
        }
        GetKeyed => serve!(|cx, object: Value, key: Value, site: Site| cache::get_keyed(
            cx, site, object, key
        )),
        SetKeyedSloppy => serve!(|cx, object: Value, key: Value, value: Value, site: Site| {
            done(cache::set_keyed(cx, site, object, key, value, false))
        }),
        SetKeyedStrict => serve!(|cx, object: Value, key: Value, value: Value, site: Site| {
            done(cache::set_keyed(cx, site, object, key, value, true))
        }),
        InstanceOf => serve!(|cx, object: Value, constructor: Value, site: Site| {
            cache::instance_of(cx, site, object, constructor).map(Value::from)
        }),
        GetSharedNamed => {
            serve!(|cx, object: Value, name: PropertyKey, site: Site| cache::get_shared_named(
                cx, site, object, name
            ))
        }
        SetSharedNamedSloppy => {
            serve!(|cx, object: Value, name: PropertyKey, value: Value, site: Site| {
                done(cache::set_shared_named(cx, site, object, name, value, false))
            })
        }
        SetSharedNamedStrict => {
            serve!(|cx, object: Value, name: PropertyKey, value: Value, site: Site| {
                done(cache::set_shared_named(cx, site, object, name, value, true))
            })
        }
        GetSharedKeyed => {
            serve!(|cx, object: Value, key: Value, site: Site| cache::get_shared_keyed(
                cx, site, object, key
            ))
        }
        SetSharedKeyedSloppy => {
            serve!(|cx, object: Value, key: Value, value: Value, site: Site| {
                done(cache::set_shared_keyed(cx, site, object, key, value, false))
            })
        }
        SetSharedKeyedStrict => {
            serve!(|cx, object: Value, key: Value, value: Value, site: Site| {
                done(cache::set_shared_keyed(cx, site, object, key, value, true))
            })
        }
        ToString | PrimitiveToString => {
            serve!(|cx, value: Value| cx.to_string(value).map(Value::from))
        }
        In => serve!(|cx, object: JsObject, key: Value| cache::has_shared(cx, object, key, false)
            .map(Value::from)),
        CopyProperties => serve!(|cx, object: JsObject, source: Value| done(
            object.copy_data_properties(cx, source, &[])
        )),
        DefineKeyed => serve!(|cx, object: JsObject, key: Value, value: Value| {
            let key = cx.to_property_key(key)?;
            done(object.create_data_property_or_throw(cx, key, value))
        }),
        NewArguments => serve!(|cx, list: Ref, closure: JsObject, has_callee: u32| {
            JsObject::new_arguments(cx, list, closure, has_callee != 0).map(Value::from)
        }),
        NewRest => {
            serve!(|cx, list: Ref, skip: u32| JsObject::new_rest(cx, list, skip).map(Value::from))
        }
        ForInKeys => serve!(|cx, value: Value| object::for_in_keys(cx, value)),
        NewGenerator => serve!(|cx, closure: JsObject| Coroutine::create(cx, closure)),
        Await => serve!(|cx, coroutine: Coroutine, value: Value| coroutine.start_await(cx, value)),
        AsyncSettle => serve!(|cx, coroutine: Coroutine, value: Value, is_rejected: u32| {
            coroutine.settle(cx, if is_rejected != 0 { Err(value) } else { Ok(value) })
        }),
        Resume => serve!(|cx, generator: Coroutine, sent: Value| {
            generator.resume(cx, ResumeMode::Next, sent).map(Resumed::value)
        }),
        FinishResume => serve!(|cx, generator: Coroutine, links: Ref, result: Value| {
            finish_resume(cx, generator, links, result)
        }),

        GrowOverflow => {
            serve!(|cx, object: JsObject, index: u32| done(object.reserve_overflow(cx, index)))
        }
        GrowElements => serve!(|cx, object: JsObject, index: u32| object
            .reserve_element(cx, index)
            .map(Value::from)),
        WidenElements => serve!(|cx, array: JsObject, kind: ElementKind| {
            array.widen_elements(cx, kind);
            Ok(Value::UNDEFINED)
        }),
        NewArrayOfLength => serve!(|cx, length: u32, kind: ElementKind| {
            let array = JsObject::new_array_of_length(cx, length)?;
            array.widen_elements(cx, kind);
            Ok(array.into())
        }),
        NewArrayLike => serve!(|cx, array: JsObject, capacity: u32| {
            array_callback::new_array_like(cx, array, capacity)
        }),
        FinishCallbacks => serve!(|cx, progress: Ref| array_callback::finish(cx, progress, None)),
        ApplyList => {
            serve!(|cx, callee: Value, this: Value, list: Ref| apply_list(cx, callee, this, list))
        }
        Concatenate => serve!(|cx, count: u32| concatenate(cx, count)),
        IteratorStep => serve!(|cx, iterator: Value, next: Value| {
            Ok(IteratorRecord::from_slots([iterator, next]).step(cx)?.unwrap_or(Value::HOLE))
        }),
        IteratorResultValue => {
            serve!(|cx, result: Value| Ok(value_unless_done(cx, result)?.unwrap_or(Value::HOLE)))
        }
        NextEntry => serve!(|cx, iterator: JsObject| {
            Ok(collection::advance(cx, iterator).map_or(0, |cursor| cursor.passed_item(cx)).into())
        }),
        CollectionGet => serve!(|cx, map: Collection, key: Value| {
            Ok(map.get(cx, key)?.unwrap_or(Value::UNDEFINED))
        }),
        CollectionHas => {
            serve!(|cx, set: Collection, key: Value| set.has(cx, key).map(Value::from))
        }
        CollectionSet => {
            serve!(|cx, map: Collection, key: Value, value: Value| done(map.set(cx, key, value)))
        }
        CollectionDelete => {
            serve!(|cx, set: Collection, key: Value| set.delete(cx, key).map(Value::from))
        }
        HasOwn => {
            serve!(|cx, object: JsObject, key: Value| cache::has_shared(cx, object, key, true)
                .map(Value::from))
        }
        ObjectKeys => serve!(|cx, value: Value| {
            cx.to_object(value)?.enumerable_keys(cx)?.to_array(cx).map(Value::from)
        }),
        FailTypeAssertion => serve!(|cx, value: Value, node: u32| {
            let fault =
                format!("the optimizer inferred a type for node {node} that lacks {value:?}");
            Err(cx.terminate(Termination::Fault(fault)))
        }),
    }
}

fn finish_resume(
    cx: &mut Context,
    generator: Coroutine,
    links: Ref,
    result: Value,
) -> Completion<Value> {
    let (index, start) = (CodeIndex::of_links(cx.heap.cage(), links), interpreter::stack_top(cx));
    let result = finish_inner(cx, index, start, result);
    interpreter::set_stack_top(cx, start);
    generator.end_run(cx.heap.cage_mut());
    result
}

fn apply_list(cx: &mut Context, callee: Value, this: Value, list: Ref) -> Completion<Value> {
    // The items are read as a window's arguments, and copied before anything can collect.
    let window = list.offset() + cell::ITEMS - WINDOW_HEADER_WORDS * 8;
    // SAFETY: a context keeps its heap. This call holds no slice, and does not keep the cage.
    let cage = unsafe { cx.heap.unbound() };
    let call = Call::new(cage, window, cx.heap.length(list), Value::UNDEFINED);
    interpreter::forward(cx, callee, this, call, 0)
}

fn concatenate(cx: &mut Context, count: u32) -> Completion<Value> {
    let mut parts = [JsString::EMPTY; MAX_CONCATENATED];
    let parts = &mut parts[..MAX_CONCATENATED.min(count as usize)];
    for (part, offset) in parts.iter_mut().zip((interpreter::stack_top(cx)..).step_by(8)) {
        *part = JsString::from_word(cx.heap.value_at(offset).bits());
    }
    string::concat_all(cx, parts).map(Value::from)
}

fn collect_arguments(cx: &mut Context, first: u32, count: u32) -> Completion<Value> {
    // The values are roots only while they are below the top.
    let top = cx.heap.word(cage::STACK_TOP);
    cx.heap.set_word(cage::STACK_TOP, top.max(first + count * 8));
    let list = cx.heap.new_values(count, Value::UNDEFINED);
    cx.heap.set_word(cage::STACK_TOP, top);
    let list = list?;
    cx.heap.copy(first, list.offset() + cell::ITEMS, count * 8);
    Ok(Value::cell(list))
}
