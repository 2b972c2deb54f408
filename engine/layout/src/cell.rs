//! What every cell in the cage has in common.
//!
//! A cell is 8-aligned and starts with four header bytes: [`KIND`], [`VARIANT`], [`WORDS`] and
//! [`GC_FLAGS`]. They and [`LENGTH`] tell its size and where its references are, so the collector
//! needs nothing else.

/// The offset of a cell in the cage. No cell is at zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Ref(u32);

impl Ref {
    pub const NULL: Self = Self(0);

    #[inline]
    pub const fn new(offset: u32) -> Self {
        Self(offset)
    }

    #[inline]
    pub const fn offset(self) -> u32 {
        self.0
    }

    #[inline]
    pub const fn is_null(self) -> bool {
        self.0 == 0
    }
}

/// `u8`: a [`CellKind`].
pub const KIND: u32 = 0;
/// `u8`: a string's flags, an object's element kind, a BigInt's sign or a record's reference count.
pub const VARIANT: u32 = 1;
/// `u8`: the size in 8-byte words of an object or a record, header included.
pub const WORDS: u32 = 2;
/// `u8`: owned by the collector; zero in a cell that compiled code allocates.
pub const GC_FLAGS: u32 = 3;
/// `u32`: the number of items in a string or a list.
pub const LENGTH: u32 = 4;
/// Where a list's items start.
pub const ITEMS: u32 = 8;

/// The flag of an old cell that the write barrier must report before it holds a new reference.
pub const UNLOGGED: u8 = 1;

/// The largest cell that is bump-allocated, by the host or by compiled code.
pub const MAX_INLINE_BYTES: u32 = 2040;

/// The first four bytes of a new cell.
#[inline]
pub const fn header(kind: CellKind, variant: u8, words: u8) -> u32 {
    kind as u32 | (variant as u32) << 8 | (words as u32) << 16
}

macro_rules! cell_kinds {
    ($($(#[$doc:meta])* $kind:ident,)*) => {
        /// What a cell is. Objects come last, and of those the callable ones.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "bincode", derive(bincode::Encode, bincode::Decode))]
        #[repr(u8)]
        pub enum CellKind {
            $($(#[$doc])* $kind,)*
        }

        impl CellKind {
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            /// This compiles to one comparison, where indexing a table would be a load.
            #[inline]
            pub const fn from_byte(byte: u8) -> Self {
                match byte {
                    $(_ if byte == Self::$kind as u8 => Self::$kind,)*
                    _ => Self::Invalid,
                }
            }
        }
    };
}

cell_kinds! {
    /// Not a cell: zeroed or damaged memory.
    Invalid,

    // Strings: see `crate::string`.
    FlatString,
    SliceString,
    RopeString,

    // Lists: `LENGTH` items from `ITEMS`.
    /// Bytes.
    Bytes,
    /// A magnitude in 64-bit digits, least significant first; `VARIANT` is 1 if it is negative.
    BigInt,
    /// Values.
    Values,
    /// 32-bit references, which may be null.
    Refs,
    /// 32-bit references. A full collection replaces each dead one with [`CLEARED`].
    WeakRefs,
    /// Values in pairs of key and value. A full collection replaces both with the hole once nothing
    /// else reaches the key.
    Ephemerons,

    // Records: `WORDS` long, with `VARIANT` 32-bit references from offset 4, and then raw data.
    Symbol,
    Shape,
    Template,
    Record,

    // Objects: see `crate::object`.
    Object,
    Array,
    Arguments,
    MappedArguments,
    Error,
    BooleanObject,
    NumberObject,
    StringObject,
    SymbolObject,
    BigIntObject,
    Date,
    RegExp,
    Map,
    Set,
    WeakMap,
    WeakSet,
    WeakRef,
    FinalizationRegistry,
    Promise,
    ArrayBuffer,
    SharedArrayBuffer,
    TypedArray,
    DataView,
    Generator,
    AsyncGenerator,
    AsyncFromSyncIterator,
    ArrayIterator,
    StringIterator,
    MapIterator,
    SetIterator,
    RegExpStringIterator,
    IteratorHelper,
    WrappedIterator,
    DisposableStack,
    AsyncDisposableStack,
    ModuleNamespace,
    RawJson,
    /// An object of a class that ECMA-262 does not define; its first internal slot says which.
    HostObject,
    Proxy,
    CallableProxy,
    BoundFunction,
    NativeFunction,
    Closure,
}

/// What a weak reference holds once its target has died. It is no cell's offset.
pub const CLEARED: Ref = Ref(1);

impl CellKind {
    pub const FIRST_CALLABLE: Self = Self::CallableProxy;

    #[inline]
    pub const fn is_object(self) -> bool {
        self as u8 >= Self::Object as u8
    }

    #[inline]
    pub const fn is_callable(self) -> bool {
        self as u8 >= Self::FIRST_CALLABLE as u8
    }
}
