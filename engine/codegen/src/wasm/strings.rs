//! String addition that stays inside WebAssembly: it allocates, and has the guest copy.

use seawall_code::abi::RuntimeCall;
use seawall_layout::cell::{LENGTH, VARIANT};
use seawall_layout::string::{self, CHARS, MAX_LENGTH, MIN_NODE_LENGTH, NODE_BYTES, WIDE};
use seawall_layout::{CellKind, Tag, Value, cage};
use wasm_encoder::{BlockType, Function, InstructionSink, ValType};

use super::body::at;
use super::module::{RUNTIME, STRING_ADD};

const LEFT: u32 = 0;
const RIGHT: u32 = 1;
const SUM_LENGTH: u32 = 2;
const WIDTH: u32 = 3;
const SUM: u32 = 4;
const END: u32 = 5;

/// Does what [`RuntimeCall::AddStrings`] does, and leaves the rare cases to it.
pub(super) fn add_strings() -> Function {
    let mut function = Function::new([(4, ValType::I32)]);
    let mut out = function.instructions();
    out.block(BlockType::Empty);
    for side in [LEFT, RIGHT] {
        out.local_get(side).i32_load(at(LENGTH)).i32_eqz().if_(BlockType::Empty);
        return_string(&mut out, LEFT + RIGHT - side);
        out.end();
    }
    out.local_get(LEFT).i32_load(at(LENGTH)).local_get(RIGHT).i32_load(at(LENGTH)).i32_add();
    out.local_tee(SUM_LENGTH).i32_const(MAX_LENGTH as i32).i32_gt_u().br_if(0);
    out.local_get(LEFT).i32_load8_u(at(VARIANT)).local_get(RIGHT).i32_load8_u(at(VARIANT)).i32_or();
    out.i32_const(WIDE.into()).i32_and().local_set(WIDTH);

    out.local_get(SUM_LENGTH).i32_const(MIN_NODE_LENGTH as i32).i32_lt_u().if_(BlockType::Empty);
    out.local_get(SUM_LENGTH)
        .local_get(WIDTH)
        .i32_shl()
        .i32_const(CHARS as i32 + 7)
        .i32_add()
        .i32_const(!7)
        .i32_and();
    allocate(&mut out, CellKind::FlatString, 1);
    out.local_get(SUM).local_get(LEFT).local_get(RIGHT).call(STRING_ADD);
    out.i32_const(0).i32_const(0).i64_load(at(cage::DIRECT_GUEST_CALLS)).i64_const(1).i64_add();
    out.i64_store(at(cage::DIRECT_GUEST_CALLS));
    return_string(&mut out, SUM);
    out.end();

    out.i32_const(NODE_BYTES as i32);
    allocate(&mut out, CellKind::RopeString, 0);
    out.local_get(SUM).local_get(LEFT).i32_store(at(string::ROPE_LEFT));
    out.local_get(SUM).local_get(RIGHT).i32_store(at(string::ROPE_RIGHT));
    return_string(&mut out, SUM);
    out.end();

    out.i32_const(RuntimeCall::AddStrings as i32);
    out.local_get(LEFT).i64_extend_i32_u().local_get(RIGHT).i64_extend_i32_u();
    out.i64_const(0).i64_const(0).call(RUNTIME).end();
    function
}

/// Makes the sum's cell, of the size that is on the stack, or branches out if there is no room.
fn allocate(out: &mut InstructionSink<'_>, kind: CellKind, no_room: u32) {
    out.i32_const(0).i32_load(at(cage::ALLOCATION_TOP)).local_tee(SUM).i32_add().local_tee(END);
    out.i32_const(0).i32_load(at(cage::ALLOCATION_LIMIT)).i32_gt_u().br_if(no_room);
    out.i32_const(0).local_get(END).i32_store(at(cage::ALLOCATION_TOP));
    out.local_get(SUM).local_get(WIDTH).i32_const(VARIANT as i32 * 8).i32_shl();
    out.i32_const(kind as i32).i32_or().i32_store(at(0));
    out.local_get(SUM).local_get(SUM_LENGTH).i32_store(at(LENGTH));
    out.local_get(SUM).i64_const(0).i64_store(at(string::HASH));
}

fn return_string(out: &mut InstructionSink<'_>, string: u32) {
    let tag = Value::tagged(Tag::String, 0).bits() as i64;
    out.local_get(string).i64_extend_i32_u().i64_const(tag).i64_or().return_();
}
