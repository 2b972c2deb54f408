//! What a node computes, and what it reads and writes.
//!
//! Inputs are listed in brackets. A *floating* node has no effect and cannot fail, even on inputs of
//! the wrong kind, so it may run anywhere after its inputs. A *fixed* node is on the chain.

use seawall_bytecode::{Operator, Register};
use seawall_code::abi::RuntimeCall;
use seawall_code::{ExitReason, LinkId};
use seawall_layout::object::TypedElement;
use seawall_layout::{MathFunction, Tag, Value};

use super::{ElementKinds, Field, FrameId, Layout, Place, Places, StepId};
use crate::types::KindSet;

/// How a node's value is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Repr {
    Void,
    Tagged,
    Int32,
    Float64,
    Bool,
    /// An offset in the cage.
    Ref,
}

impl Repr {
    pub const fn of_payload(tag: Tag) -> Self {
        match tag {
            Tag::Int32 => Self::Int32,
            Tag::Boolean => Self::Bool,
            _ => Self::Ref,
        }
    }
}

/// A wrapping operation on int32s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum IntOp {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Min,
    Max,
}

impl IntOp {
    pub fn apply(self, lhs: i32, rhs: i32) -> i32 {
        match self {
            Self::Add => lhs.wrapping_add(rhs),
            Self::Subtract => lhs.wrapping_sub(rhs),
            Self::Multiply => lhs.wrapping_mul(rhs),
            Self::And => lhs & rhs,
            Self::Or => lhs | rhs,
            Self::Xor => lhs ^ rhs,
            Self::ShiftLeft => lhs.wrapping_shl(rhs as u32),
            Self::ShiftRight => lhs.wrapping_shr(rhs as u32),
            Self::ShiftRightUnsigned => (lhs as u32).wrapping_shr(rhs as u32) as i32,
            Self::Min => lhs.min(rhs),
            Self::Max => lhs.max(rhs),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FloatOp {
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// An operation on int32s that exits unless its result as a Number is an int32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Checked {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Parameter {
    Callee,
    This,
    Argument(u16),
    NewTarget,
    ArgumentList,
    /// A register of the interpreted frame that the code takes over.
    Register(Register),
}

/// How a call finds its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    /// The callee is a closure of the template in this link.
    Template(LinkId),
    /// The callee may be anything.
    Dynamic,
    /// Entry 0 handles the callee.
    Runtime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    // Constants.
    Constant(Value),
    Int32(i32),
    Float64(u64),
    Bool(bool),
    /// A cell at a fixed offset.
    Static(u32),
    /// The payload of a link that never changes.
    FixedLink(LinkId, Tag),

    // Floating values.
    /// \[payload]
    Box(Tag),
    BoxFloat,
    /// \[value that has the tag wherever this is used]
    Unbox(Tag),
    /// ToNumber of \[a number or an oddball of these kinds].
    ToFloat(KindSet),
    IntToFloat,
    UintToFloat,
    /// ToInt32 of \[double].
    Truncate,
    /// ToInt32 of \[a number or an oddball of these kinds].
    TruncateValue(KindSet),
    Int(IntOp),
    LeadingZeros,
    Float(FloatOp),
    Negate,
    /// \[first, second]; a function of one operand has it twice.
    Math(MathFunction),
    /// \[condition, if true, if false]
    Select(Repr),
    /// A field of \[cell] that never changes.
    Peek(Field),
    /// \[cell, bytes]: a place inside the cell.
    Displace,

    // Floating conditions.
    /// \[a, b] have the same bits.
    Same,
    /// Of \[int32, int32].
    Less,
    /// Of \[int32, int32], as unsigned.
    Below,
    FloatEqual,
    FloatLess,
    FloatLessOrEqual,
    Is(KindSet),
    /// ToBoolean of \[a value of these kinds].
    Truthy(KindSet),
    /// \[subject, this link as just loaded] have the same payload. Only a guard or a branch uses it.
    Matches(LinkId),
    /// \[call] failed.
    Failed,
    Not,
    And,
    Or,

    /// One input for each predecessor of its block.
    Phi(Repr),
    /// The live registers of one interpreted frame. Its own state is that of the frame's caller.
    State(FrameId),
    /// In a state, a cell that has not been allocated.
    Virtual(Layout),
    /// In a state, \[list, closure] of an `arguments` object that has not been made.
    VirtualArguments {
        has_callee: bool,
    },

    // Fixed nodes that only read or check.
    Parameter(Parameter, KindSet),
    /// Exits unless \[condition].
    Guard(ExitReason),
    /// Exits unless the element kind of \[object] is one of these.
    GuardElements(ElementKinds),
    Checked(Checked),
    /// A checked operation that cannot fail, because of a test that comes before it.
    InRange(Checked),
    /// \[int32], with the narrower range that the tests before this node give it.
    Narrow,
    /// Exits unless \[double] is an int32.
    ExactInt32,
    Link(LinkId, KindSet),
    /// \[cell]
    Load(Field),
    /// \[`Values` cell, index]
    LoadItem(KindSet),
    /// \[object, n]: its `n`th word after the header, counting from 1.
    LoadSlot,
    /// \[data, index]
    LoadTyped(TypedElement),
    /// \[string, index]
    CodeUnit,
    /// Whether the object \[prototype] is on the chain of \[value]. Exits at a proxy.
    Inherits,
    /// `===` of \[a, b].
    StrictEqual,
    /// A register that the step before it defined.
    StepResult(Register, KindSet),

    // Fixed nodes that allocate or write.
    Allocate(Layout),
    /// \[list, closure]: makes an `arguments` object.
    Arguments {
        has_callee: bool,
    },
    /// \[length, strings…]: joins strings whose total length is known to be allowed.
    Concatenate,
    /// \[cell, value]
    Store(Field),
    /// \[`Values` cell, index, value]
    StoreItem,
    /// \[data, index, number]
    StoreTyped(TypedElement),
    /// Widens \[dense object] to hold \[value], and gives the value as it is to be stored.
    Admit,
    /// Extends \[dense array] to include \[index], or exits. A store must follow at once.
    MakeRoom {
        allows_gap: bool,
    },
    /// Gives the overflow cell of \[object] an item at this index.
    ReserveOverflow(u32),
    /// Charges one fuel if the code is metered, and stops if the script is to stop.
    Poll {
        charges: bool,
    },
    /// \[coroutine, feedback, the step's registers…]: saves those, and leaves it waiting in this state.
    Suspend {
        step: StepId,
        site: u32,
        state: u8,
    },
    /// Counts down the budget of \[template], and exits when feedback is wanted.
    SpendBudget,

    // Fixed nodes that call out, and can fail. A `u32` is a feedback site's first word.
    /// \[a, b]; a unary operator has its operand twice.
    Operate(Operator),
    /// \[feedback, object, name]
    GetNamed(u32),
    /// \[feedback, object, name, value]
    SetNamed {
        site: u32,
        strict: bool,
    },
    /// \[feedback, object, key]
    GetKeyed(u32),
    /// \[feedback, object, key, value]
    SetKeyed {
        site: u32,
        strict: bool,
    },
    /// \[feedback, template]
    GetGlobal {
        site: u32,
        step: StepId,
    },
    /// \[feedback, template, value]
    SetGlobal {
        site: u32,
        step: StepId,
    },
    /// \[callee, this, new.target, arguments…]
    Call {
        target: Target,
        constructs: bool,
        constructs_wholly: bool,
    },
    /// \[callee, this, `Values` cell, count]: calls with a few items, none of them a hole.
    CallList,
    /// Runs \[generator] with \[sent], and gives what it yields, passes on or returns.
    Resume,
    /// Whether \[object] has \[key].
    Has {
        is_own: bool,
    },
    /// \[template, the step's registers…]
    Step(StepId),
    /// A step that only makes something new, and runs no script.
    QuietStep(StepId),
    /// \[the call's arguments…], giving a value of these kinds.
    Runtime(RuntimeCall, KindSet),

    // The ends of blocks.
    Goto,
    /// \[condition]: to the first successor if it is true.
    Branch,
    /// \[index]: to that successor, or else to the last.
    Switch,
    Return,
    /// Returns `THROWN`.
    Unwind,
    Exit(ExitReason),
}

/// Where a node may be, and when it may be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    /// Floats, and is computed again at each use.
    Cheap,
    Floating,
    Phi,
    /// Part of a frame state; it has no code.
    Description,
    /// Fixed, and dropped if its value is unused.
    Removable,
    /// Fixed and kept, but running it twice changes nothing that a script can see.
    Repeatable,
    Effect,
    End,
}

#[derive(Clone, Copy)]
pub(crate) struct Traits {
    pub class: Class,
    pub repr: Repr,
    /// If an equal earlier node can stand in for this one: what must not have changed since.
    pub reads: Option<Places>,
    pub writes: Places,
}

impl Traits {
    const fn new(class: Class, repr: Repr) -> Self {
        Self { class, repr, reads: None, writes: Places::NONE }
    }

    const fn reading(self, place: Place) -> Self {
        Self { reads: Some(place.set()), ..self }
    }

    const fn writing(self, place: Place) -> Self {
        Self { writes: self.writes.with(place), ..self }
    }

    const fn of_runtime_call(call: RuntimeCall) -> Self {
        use RuntimeCall::*;
        let effect = Self::new(Class::Effect, Repr::Tagged);
        match call {
            AddStrings | CodeUnitString | CompareStrings | NewArrayOfLength | NewRest
            | PrimitiveToString | Substring => Self::new(Class::Repeatable, Repr::Tagged),
            // Hashing a BigInt charges fuel, so even a lookup must not be done twice.
            CollectionGet | CollectionHas => effect,
            FindString | IsStringAt => effect,
            NextEntry => effect.writing(Place::Internal),
            // An object that becomes a key gets its hash in its overflow cell.
            CollectionSet => effect.writing(Place::Collection).writing(Place::Overflow),
            CollectionDelete => effect.writing(Place::Collection),
            GrowElements => effect.writing(Place::Elements),
            _ => Self::running_script(),
        }
    }

    const fn running_script() -> Self {
        Self { writes: Places::ALL, ..Self::new(Class::Effect, Repr::Tagged) }
    }
}

impl Op {
    #[inline(always)]
    pub fn traits(self) -> Traits {
        use Class::*;
        use Repr::*;
        let row = Traits::new;
        match self {
            Self::Constant(_) | Self::Box(_) | Self::BoxFloat => row(Cheap, Tagged),
            Self::Int32(_) => row(Cheap, Int32),
            Self::Float64(_) => row(Cheap, Float64),
            Self::Static(_) | Self::FixedLink(..) => row(Cheap, Ref),
            Self::Bool(_)
            | Self::Same
            | Self::Less
            | Self::Below
            | Self::FloatEqual
            | Self::FloatLess
            | Self::FloatLessOrEqual
            | Self::Is(_)
            | Self::Truthy(_)
            | Self::Matches(_)
            | Self::Failed
            | Self::Not
            | Self::And
            | Self::Or => row(Cheap, Bool),

            Self::Unbox(tag) => row(Floating, Repr::of_payload(tag)),
            Self::Truncate | Self::TruncateValue(_) | Self::Int(_) | Self::LeadingZeros => {
                row(Floating, Int32)
            }
            Self::ToFloat(_)
            | Self::IntToFloat
            | Self::UintToFloat
            | Self::Float(_)
            | Self::Negate
            | Self::Math(_) => row(Floating, Float64),
            Self::Select(repr) => row(Floating, repr),
            Self::Peek(field) => row(Floating, field.repr),
            Self::Displace => row(Floating, Ref),

            Self::Phi(repr) => row(Phi, repr),
            Self::State(_) => row(Description, Void),
            Self::Virtual(_) | Self::VirtualArguments { .. } => row(Description, Ref),

            Self::Parameter(Parameter::Callee | Parameter::ArgumentList, _) => row(Removable, Ref),
            Self::Parameter(..) | Self::StepResult(..) => row(Removable, Tagged),
            Self::Guard(_) | Self::SpendBudget | Self::Poll { charges: false } => {
                row(Repeatable, Void)
            }
            Self::GuardElements(kinds) => row(Repeatable, Void).reading(if kinds.is_stable() {
                Place::Assumption
            } else {
                Place::ElementKind
            }),
            Self::Checked(_) | Self::ExactInt32 => row(Repeatable, Int32).reading(Place::Constant),
            Self::InRange(_) | Self::CodeUnit => row(Removable, Int32).reading(Place::Constant),
            Self::Link(..) => row(Removable, Tagged).reading(Place::Assumption),
            Self::Load(field) => row(Removable, field.repr).reading(field.place),
            Self::LoadItem(_) => row(Removable, Tagged).reading(Place::Item),
            Self::LoadSlot => row(Removable, Tagged).reading(Place::Keyed),
            Self::LoadTyped(element) => {
                row(Removable, typed_repr(element)).reading(Place::TypedItem)
            }
            Self::Inherits => row(Repeatable, Bool).reading(Place::Assumption),
            Self::Narrow => row(Removable, Int32),
            Self::StrictEqual => row(Removable, Bool).reading(Place::Constant),

            Self::QuietStep(_) => row(Repeatable, Tagged),
            Self::Runtime(call, _) => Traits::of_runtime_call(call),
            Self::Allocate(_) | Self::Arguments { .. } | Self::Concatenate => row(Removable, Ref),
            Self::Store(field) => row(Effect, Void).writing(field.place),
            Self::StoreItem => row(Effect, Void).writing(Place::Item),
            Self::StoreTyped(_) => row(Effect, Void).writing(Place::TypedItem),
            Self::Admit => row(Repeatable, Tagged).writing(Place::ElementKind).writing(Place::Item),
            Self::MakeRoom { allows_gap } => row(Effect, Void)
                .writing(Place::Elements)
                .writing(Place::ArrayLength)
                .writing(if allows_gap { Place::ElementKind } else { Place::Constant }),
            Self::ReserveOverflow(_) => row(Repeatable, Void).writing(Place::Overflow),
            Self::Poll { charges: true } => row(Effect, Void),
            Self::Suspend { .. } => row(Effect, Void).writing(Place::Internal),

            Self::Operate(_)
            | Self::GetNamed(_)
            | Self::SetNamed { .. }
            | Self::GetKeyed(_)
            | Self::SetKeyed { .. }
            | Self::GetGlobal { .. }
            | Self::SetGlobal { .. }
            | Self::Call { .. }
            | Self::CallList
            | Self::Resume
            | Self::Has { .. }
            | Self::Step(_) => Traits::running_script(),

            Self::Goto
            | Self::Branch
            | Self::Switch
            | Self::Return
            | Self::Unwind
            | Self::Exit(_) => row(End, Void),
        }
    }

    #[inline]
    pub fn class(self) -> Class {
        self.traits().class
    }

    #[inline]
    pub fn floats(self) -> bool {
        matches!(self.class(), Class::Cheap | Class::Floating)
    }

    /// Whether the node needs a frame state.
    pub fn exits(self) -> bool {
        matches!(
            self,
            Self::Guard(_)
                | Self::GuardElements(_)
                | Self::Checked(_)
                | Self::ExactInt32
                | Self::Inherits
                | Self::MakeRoom { .. }
                | Self::SpendBudget
                | Self::Exit(_)
        )
    }

    /// Whether the node's value may be `THROWN`, for an exception that a script can catch.
    pub fn throws(self) -> bool {
        matches!(self, Self::Runtime(..) | Self::QuietStep(_))
            || self.traits().writes == Places::ALL
    }
}

pub(crate) fn typed_repr(element: TypedElement) -> Repr {
    match element {
        TypedElement::Float32 | TypedElement::Float64 => Repr::Float64,
        _ => Repr::Int32,
    }
}
