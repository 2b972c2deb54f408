//! `Array`
//!
//! A fast path for dense arrays charges the fuel that the generic path would, unless it does less
//! than linear work.

mod access;
mod callback;
mod constructor;
mod copy;
mod from_async;
pub(crate) mod iterator;
pub(crate) mod join;
mod mutate;
mod output;
pub(crate) mod search;
pub(crate) mod sort;

use seawall_layout::CallbackMethod as Method;
use seawall_vm::native::NativeFn;
use seawall_vm::prelude::*;

pub(crate) use self::access::ArrayLike;

pub(crate) static GROUPS: &[Group] = &[
    Group::class(
        Intrinsic::Array,
        Intrinsic::ArrayPrototype,
        Native::new("Array", 1, constructor::construct).known(KnownFunction::ArrayConstructor),
    )
    .statics(STATICS)
    .allocate(|cx, parent| {
        JsObject::with_slots(cx, CellKind::Array, parent, &[Value::from_bits(0)])
    })
    .members(METHODS)
    .finish(define_unscopables),
    iterator::GROUP,
    Group::natives(&[&from_async::ON_FULFILLED, &from_async::ON_REJECTED]),
];

const STATICS: &[Member] = &[
    Member::method("isArray", 1, constructor::is_array).known(KnownFunction::ArrayIsArray),
    Member::method("from", 1, constructor::from),
    Member::method("fromAsync", 1, from_async::from_async),
    Member::method("of", 0, constructor::of),
    Member::SPECIES,
];

const METHODS: &[Member] = &[
    Member::method("at", 1, search::at::<false>).known(KnownFunction::ArrayAt),
    Member::method("concat", 1, copy::concat),
    Member::method("copyWithin", 2, mutate::copy_within),
    Member::method("fill", 1, mutate::fill),
    with_callback("find", |cx, call| callback::visit(cx, call, Method::Find), Method::Find),
    with_callback(
        "findIndex",
        |cx, call| callback::visit(cx, call, Method::FindIndex),
        Method::FindIndex,
    ),
    with_callback(
        "findLast",
        |cx, call| callback::visit(cx, call, Method::FindLast),
        Method::FindLast,
    ),
    with_callback(
        "findLastIndex",
        |cx, call| callback::visit(cx, call, Method::FindLastIndex),
        Method::FindLastIndex,
    ),
    Member::method("lastIndexOf", 1, search::last_index_of::<false>),
    Member::method("pop", 0, mutate::pop).known(KnownFunction::ArrayPop),
    Member::method("push", 1, mutate::push).known(KnownFunction::ArrayPush),
    Member::method("reverse", 0, mutate::reverse),
    Member::method("shift", 0, mutate::shift),
    Member::method("unshift", 1, mutate::unshift),
    Member::method("slice", 2, copy::slice),
    Member::method("sort", 1, sort::sort),
    Member::method("splice", 2, mutate::splice),
    Member::method("includes", 1, search::includes::<false>),
    Member::method("indexOf", 1, search::index_of::<false>),
    Member::method("join", 1, join::join::<false>),
    Member::method("keys", 0, iterator::keys),
    Member::method("entries", 0, iterator::entries),
    Member::method("values", 0, iterator::values).saved_as(Intrinsic::ArrayPrototypeValues),
    with_callback(
        "forEach",
        |cx, call| callback::visit(cx, call, Method::ForEach),
        Method::ForEach,
    ),
    with_callback("filter", callback::filter, Method::Filter),
    Member::method("flat", 0, copy::flat),
    Member::method("flatMap", 1, copy::flat_map),
    with_callback("map", callback::map, Method::Map),
    with_callback("every", |cx, call| callback::visit(cx, call, Method::Every), Method::Every),
    with_callback("some", |cx, call| callback::visit(cx, call, Method::Some), Method::Some),
    with_callback("reduce", |cx, call| callback::visit(cx, call, Method::Reduce), Method::Reduce),
    with_callback(
        "reduceRight",
        |cx, call| callback::visit(cx, call, Method::ReduceRight),
        Method::ReduceRight,
    ),
    Member::method("toReversed", 0, copy::to_reversed),
    Member::method("toSorted", 1, sort::to_sorted),
    Member::method("toSpliced", 2, copy::to_spliced),
    Member::method("with", 2, copy::with),
    Member::method("toLocaleString", 0, join::to_locale_string::<false>),
    Member::method("toString", 0, join::to_string).saved_as(Intrinsic::ArrayPrototypeToString),
    Member::alias("[Symbol.iterator]", "values"),
];

const fn with_callback(name: &'static str, function: NativeFn, method: Method) -> Member {
    Member::method(name, 1, function).known(KnownFunction::ArrayCallback(method))
}

/// <https://tc39.es/ecma262/#sec-array.prototype-%symbol.unscopables%>
fn define_unscopables(cx: &mut Context, prototype: JsObject) -> Completion<()> {
    const NAMES: &str = "at copyWithin entries fill find findIndex findLast findLastIndex flat \
        flatMap includes keys toReversed toSorted toSpliced values";
    let unscopables = JsObject::with_prototype(cx, None)?;
    unscopables.reserve_properties(cx, NAMES.split(' ').count() as u32)?;
    for name in NAMES.split(' ') {
        let key = cx.key(name)?;
        unscopables.define_data(cx, key, Value::TRUE, Attributes::ALL)?;
    }
    prototype.define_data(cx, symbols::UNSCOPABLES, unscopables.into(), Attributes::CONFIGURABLE)
}
