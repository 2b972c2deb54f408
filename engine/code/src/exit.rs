//! How compiled code hands its frames back to the interpreter.

use bincode::{Decode, Encode};
use seawall_bytecode::{Register, SiteId};
use seawall_layout::{Tag, Value};

use crate::LinkId;

/// One place where compiled code gives up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub struct Exit {
    pub reason: ExitReason,
    /// The instruction whose feedback was wrong.
    pub blame: SiteId,
    /// How many failures had been counted against it when this was compiled.
    pub known_failures: u32,
    /// An index into [`crate::Code::exit_states`].
    pub state: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum ExitReason {
    WrongType,
    WrongShape,
    WrongCallee,
    WrongKey,
    WrongElements,
    /// A link was empty.
    Unlinked,
    /// A protector has fallen.
    Protector,
    /// Arithmetic on int32s gave something else.
    Inexact,
    OutOfBounds,
    Hole,
    /// A path that the profile never saw, or one that throws.
    Unreached,
    /// Generic code has become hot, and the interpreter is to gather feedback.
    Hot,
    /// Code for one nest of loops has come to its end.
    LoopsEnded,
    /// The stress countdown ran out. Nothing was wrong.
    Stress,
}

impl ExitReason {
    /// The code was made to leave here, so it is no deoptimization.
    pub fn is_planned(self) -> bool {
        matches!(self, Self::Hot | Self::LoopsEnded)
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::WrongType => "a value of another type",
            Self::WrongShape => "an object of another shape",
            Self::WrongCallee => "another function",
            Self::WrongKey => "another key",
            Self::WrongElements => "another kind of elements",
            Self::Unlinked => {
                "a prototype, global or constant that has changed or is not yet known"
            }
            Self::Protector => "an indexed property on a prototype, or a detached buffer",
            Self::Inexact => "a result that is no int32",
            Self::OutOfBounds => "an index out of bounds",
            Self::Hole => "a hole",
            Self::Unreached => "a path that had not been taken",
            Self::Hot => "code that is to make way for better",
            Self::LoopsEnded => "the end of its loops",
            Self::Stress => "a guard that failed on purpose",
        }
    }
}

/// The interpreted frames that one compiled frame stands for.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct ExitState {
    /// Outermost first. The last one starts the instruction at its site; the others are waiting in
    /// theirs, for the next frame to return. Fuel has been charged for entering each.
    pub frames: Vec<ExitFrame>,
    /// Cells that were never allocated. One may refer to any other.
    pub cells: Vec<VirtualCell>,
}

impl ExitState {
    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        /// What the allocator adds to each list.
        const LIST_BYTES: usize = 16;
        let frames = self.frames.iter().map(|frame| {
            size_of::<ExitFrame>() + frame.registers.capacity() * size_of::<(Register, Recipe)>()
        });
        let cells = self.cells.iter().map(|cell| match cell {
            VirtualCell::Values(words) | VirtualCell::Object { words, .. } => {
                size_of::<VirtualCell>() + size_of_val(&words[..])
            }
            VirtualCell::Arguments { .. } => size_of::<VirtualCell>(),
        });
        size_of::<Self>() + frames.chain(cells).map(|bytes| bytes + 2 * LIST_BYTES).sum::<usize>()
    }

    /// Has each word read from the place that `places` gives for its index.
    pub fn renumber_words(&mut self, places: &[u32]) {
        let mut renumber = |recipe: &mut Recipe| {
            if let Recipe::Word(index) | Recipe::Payload(_, index) = recipe {
                *index = places[*index as usize];
            }
        };
        let registers = self.frames.iter_mut().flat_map(|frame| &mut frame.registers);
        registers.for_each(|(_, recipe)| renumber(recipe));
        for cell in &mut self.cells {
            match cell {
                VirtualCell::Values(items) => items.iter_mut().for_each(&mut renumber),
                VirtualCell::Object { shape, elements, words, .. } => {
                    words.iter_mut().chain([shape, elements]).for_each(&mut renumber)
                }
                VirtualCell::Arguments { list, closure, .. } => {
                    [list, closure].into_iter().for_each(&mut renumber)
                }
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct ExitFrame {
    pub site: SiteId,
    /// What becomes of this frame's result. The outermost frame's goes to the code's caller.
    pub resumption: Resumption,
    /// The live registers.
    pub registers: Vec<(Register, Recipe)>,
}

/// What the waiting instruction of the frame before does with a frame's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Resumption {
    /// Stores it in this register.
    Store(Register),
    /// Stores it in this register if it is an object, and otherwise the frame's `this`.
    Construct(Register),
    /// Finishes the array method whose callback the frame is. This register holds the method's
    /// [`seawall_layout::progress`], and then gets its result.
    Callback(Register),
    /// Drops it, as after a setter.
    Discard,
}

/// How to make a value. An index is that of a word in [`seawall_layout::cage::EXIT_VALUES`].
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub enum Recipe {
    Constant(Value),
    /// The word is the value.
    Word(u32),
    /// The word's low half is the payload.
    Payload(Tag, u32),
    /// The content of a link that never changes.
    Link(LinkId),
    /// An index into [`ExitState::cells`].
    Cell(u32),
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum VirtualCell {
    /// A `Values` cell: a scope, an argument list, or elements.
    Values(Vec<Recipe>),
    /// An object with no overflow cell. `header` is its first four bytes, and `words` all that
    /// follows `elements`.
    Object { header: u32, shape: Recipe, elements: Recipe, words: Vec<Recipe> },
    /// What `NewArguments` makes of these operands.
    Arguments { list: Recipe, closure: Recipe, has_callee: bool },
}
