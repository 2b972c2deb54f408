//! The record of an interpreted call, and the two unchecked pointers that the interpreter runs on.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use seawall_bytecode::{Function, Instruction, Label, Register};
use seawall_code::Resumption;
use seawall_heap::{Cage, Charge};
use seawall_layout::cage::{STACK_END, STACK_TOP};

use crate::function::Template;
use crate::prelude::*;
use crate::program::Units;
use crate::trace::{ActiveCall, SourceMapper};

/// Deeper interpreted calls are a RangeError, even if their registers would fit.
const MAX_FRAMES: usize = 1 << 16;

/// Points into the code of a function of a loaded unit.
///
/// An isolate drops no unit that a frame runs, and loads only those in which no jump or fall-through
/// leaves its function. So a cursor that follows its function's control flow can always be read.
#[derive(Clone, Copy)]
pub(super) struct Cursor(*const Instruction);

// SAFETY: a cursor is a shared reference to immutable bytecode, which its isolate keeps alive.
unsafe impl Send for Cursor {}
// SAFETY: likewise.
unsafe impl Sync for Cursor {}

/// What a plain call needs of a function, in one place so that it takes few loads.
#[derive(Clone, Copy)]
pub(crate) struct Routine {
    pub(super) code: Cursor,
    pub(super) parameters: u32,
    /// The size of all the registers.
    pub(super) bytes: u32,
}

impl Routine {
    /// What stands for no function.
    pub(crate) const VACANT: Self =
        Self { code: Cursor(std::ptr::null()), parameters: 0, bytes: 0 };

    #[inline(always)]
    pub(crate) fn is_vacant(self) -> bool {
        self.code.0.is_null()
    }

    /// The function must be verified, and outlive the routine.
    #[inline(always)]
    pub(crate) fn of(function: &Function) -> Self {
        let (parameters, bytes) =
            (function.parameter_count.into(), u32::from(function.register_count) * 8);
        Self { code: Cursor(function.code.as_ptr()), parameters, bytes }
    }
}

impl Cursor {
    #[inline(always)]
    pub(super) fn at(self, label: Label) -> Self {
        Self(self.0.wrapping_add(label.0 as usize))
    }

    #[inline(always)]
    pub(super) fn next(self) -> Self {
        Self(self.0.wrapping_add(1))
    }

    #[inline(always)]
    pub(super) fn previous(self) -> Self {
        Self(self.0.wrapping_sub(1))
    }

    #[inline(always)]
    pub(super) fn label(self, start: Self) -> Label {
        Label(((self.0.addr() - start.0.addr()) / size_of::<Instruction>()) as u32)
    }

    /// # Safety
    ///
    /// The cursor must be at an instruction, and its isolate must outlive `'a`.
    #[inline(always)]
    pub(super) unsafe fn instruction<'a>(self) -> &'a Instruction {
        // SAFETY: the caller promises it.
        unsafe { &*self.0 }
    }
}

/// The registers of one frame.
#[derive(Clone, Copy)]
pub(super) struct Registers(*mut Value);

impl Registers {
    #[inline(always)]
    pub(super) fn new(cage: Cage, start: u32) -> Self {
        debug_assert!(start < STACK_END && start.is_multiple_of(8));
        Self(cage.base().wrapping_add(start as usize).cast())
    }

    #[inline(always)]
    pub(super) fn offset(self, cage: Cage, register: Register) -> u32 {
        (self.0.addr() - cage.base().addr()) as u32 + u32::from(register.0) * 8
    }

    #[inline(always)]
    pub(super) fn get(self, register: Register) -> Value {
        // SAFETY: a frame starts on the stack, and the cage goes on for more than 2¹⁶ words after it.
        unsafe { self.0.add(usize::from(register.0)).read_unaligned() }
    }

    #[inline(always)]
    pub(super) fn set(self, register: Register, value: Value) {
        // SAFETY: as in `get`. No Rust reference to the stack exists.
        unsafe { self.0.add(usize::from(register.0)).write_unaligned(value) }
    }
}

/// Where a frame's result goes.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u16)]
pub(super) enum Destination {
    Store(Register),
    /// Stores the result if it is an object, and otherwise the frame's `this`.
    Construct(Register),
    /// See [`Resumption::Callback`].
    Callback(Register),
    Discard,
    /// To the native code that started the interpreter.
    Native,
    /// Nowhere: the frame stands in for a compiled one, for one instruction.
    Scratch,
}

impl From<Resumption> for Destination {
    fn from(resumption: Resumption) -> Self {
        match resumption {
            Resumption::Store(register) => Self::Store(register),
            Resumption::Construct(register) => Self::Construct(register),
            Resumption::Callback(register) => Self::Callback(register),
            Resumption::Discard => Self::Discard,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// Where the frame below this one is waiting.
    pub(super) caller: Cursor,
    pub(super) code: Cursor,
    /// The cage offsets of the first register, of the end of the last, and of the first site.
    pub(super) start: u32,
    pub(super) end: u32,
    pub(super) sites: u32,
    pub(super) template: Template,
    pub(super) destination: Destination,
}

/// The part of an isolate's execution state that is outside the cage.
pub struct State {
    pub(super) frames: Vec<Frame>,
    /// The newest frame's instruction. The interpreter updates it before it calls out.
    pub(super) pc: Cursor,
    pub units: Units,
    /// The dead units that are kept only to say where the script threw or was stopped.
    pub(crate) retired_units: Vec<u32>,
    pub source_mapper: Option<Arc<SourceMapper>>,
    /// The statement that threw [`Root::LastThrown`].
    pub(crate) last_throw: Option<ActiveCall>,
    /// The memory of the frames, and of the files compiled while running.
    memory: Charge,
}

impl Default for State {
    fn default() -> Self {
        Self {
            frames: Vec::new(),
            pc: Cursor(std::ptr::null()),
            units: Units::default(),
            retired_units: Vec::new(),
            source_mapper: None,
            last_throw: None,
            memory: Charge::default(),
        }
    }
}

impl State {
    /// Forgets frames that an unwinding has left behind.
    pub(crate) fn abandon_frames(&mut self) {
        self.frames.clear();
    }

    /// Whether a frame runs one of these functions.
    pub(crate) fn is_running_any<'a>(
        &self,
        mut functions: impl Iterator<Item = &'a Function>,
    ) -> bool {
        let running: FxHashSet<_> = self.frames.iter().map(|frame| frame.code.0).collect();
        functions.any(|function| running.contains(&function.code.as_ptr()))
    }

    /// Newest first.
    pub(crate) fn calls(&self, cage: Cage) -> impl Iterator<Item = ActiveCall> {
        let mut next = self.pc;
        self.frames.iter().rev().filter_map(move |frame| {
            let pc = std::mem::replace(&mut next, frame.caller).label(frame.code);
            let Frame { template, start, destination, .. } = *frame;
            (destination != Destination::Scratch).then_some(ActiveCall {
                function: template.index(cage),
                pc,
                start,
            })
        })
    }

    #[inline(always)]
    pub(super) fn top(&self) -> &Frame {
        self.frames.last().expect("the interpreter runs only within a frame")
    }

    pub(super) fn label(&self) -> Label {
        self.pc.label(self.top().code)
    }

    #[inline(always)]
    pub(super) fn has_room(&self) -> bool {
        self.frames.len() != self.frames.capacity()
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Frame {
        let frame = self.frames.pop().expect("the interpreter runs only within a frame");
        self.pc = frame.caller;
        frame
    }
}

impl Context {
    #[inline(always)]
    pub fn stack_top(&self) -> u32 {
        self.heap.word(STACK_TOP)
    }

    #[inline(always)]
    pub fn set_stack_top(&mut self, top: u32) {
        self.heap.set_word(STACK_TOP, top);
    }

    /// Polls, and lets the JavaScript stack reach `end`. It never collects unless it fails.
    #[inline(always)]
    pub fn reserve_stack(&mut self, end: u32) -> Completion<()> {
        if end > self.heap.stack_limit() { self.grow_stack(end) } else { Ok(()) }
    }

    /// The newest frame's function. Its labels become cursors, so the cage's word for it is checked.
    #[inline(always)]
    pub(super) fn running_function(&self) -> &Function {
        let frame = self.interpreter.top();
        let function = frame.template.function(self);
        assert!(function.code.as_ptr() == frame.code.0, "a template has been damaged");
        function
    }

    /// Counts memory outside the cage that the isolate keeps until it is dropped.
    pub fn charge_for_good(&mut self, bytes: usize) -> Completion<()> {
        let memory = &mut self.interpreter.memory;
        Ok(memory.resize(&mut self.heap, memory.bytes() + bytes)?)
    }

    /// Makes a frame the newest, at `pc`. Its registers must be within the stack's limit, and its
    /// template must have a feedback vector.
    #[inline(always)]
    pub(super) fn push_frame(
        &mut self,
        template: Template,
        start: u32,
        pc: Label,
        destination: Destination,
    ) {
        let function = template.function(self);
        assert!(pc.index() < function.code.len() && start < STACK_END);
        let Routine { code, bytes, .. } = Routine::of(function);
        let end = start + bytes;
        let sites = template.sites(self.heap.cage());
        let caller = std::mem::replace(&mut self.interpreter.pc, code.at(pc));
        self.interpreter.frames.push(Frame {
            caller,
            code,
            start,
            end,
            sites,
            template,
            destination,
        });
        self.set_stack_top(end);
    }

    /// Makes room for the record of one more frame. It may collect.
    #[inline(always)]
    pub(super) fn reserve_frame(&mut self) -> Completion<()> {
        if self.interpreter.has_room() { Ok(()) } else { self.grow_frames() }
    }

    #[cold]
    fn grow_frames(&mut self) -> Completion<()> {
        let more = self.interpreter.frames.len().max(32);
        if more >= MAX_FRAMES {
            return Err(self.stack_overflow());
        }
        self.charge_for_good(more * size_of::<Frame>())?;
        self.interpreter.frames.reserve_exact(more);
        Ok(())
    }
}
