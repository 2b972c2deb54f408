//! One isolate: its heap, the VM's state beside it, and how operations complete.

use std::cell::Cell;
use std::sync::Arc;

use seawall_heap::{Fault, Heap, HeapOptions};
use seawall_layout::{Value, cage};

use crate::ambient::Ambient;
use crate::console::ConsoleSink;
use crate::limits::{self, Termination};
use crate::native::{HostFunction, Library};
use crate::program::Program;
use crate::realm::Realm;
use crate::regexp::Pattern;
use crate::stats::Stats;
use crate::{interpreter, string, tier};

/// An operation threw, or the script is being terminated. [`Context::catch`] tells which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Thrown;

pub type Completion<T> = Result<T, Thrown>;

thread_local! {
    /// A fault on its way up the stack. `?` has no context at hand to leave it in.
    static UNWINDING_FAULT: Cell<Option<Fault>> = const { Cell::new(None) };
}

impl From<Fault> for Thrown {
    #[cold]
    #[inline(never)]
    fn from(fault: Fault) -> Self {
        UNWINDING_FAULT.set(Some(fault));
        Self
    }
}

pub(crate) fn take_unwinding_fault() -> Option<Fault> {
    UNWINDING_FAULT.take()
}

/// The VM's values in [`cage::ROOTS`]. Each is `undefined` until it is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    /// The running function's realm.
    Realm,
    /// The exception that is being thrown.
    Exception,
    /// The table of interned strings.
    InternedStrings,
    /// Recent numbers with their strings.
    NumberStrings,
    /// An object that holds the symbols of `Symbol.for`.
    SymbolRegistry,
    /// The arrays that are being joined: a list of the innermost and the rest.
    Joining,
    /// Maps from the labels of `console.count` and `console.time`.
    ConsoleCounters,
    ConsoleTimers,
    /// The WeakRefs that hold their targets until the running task ends.
    KeptWeakRefs,
    /// The FinalizationRegistries that have registrations.
    FinalizationRegistries,
    /// The timers that have not run.
    Timers,
    /// What the last `throw` statement threw, if that was no error.
    LastThrown,
    /// The queue of promise jobs.
    Jobs,
    /// The job that is running, or the promise that the host is settling. Stack traces go on from it.
    Settling,
    /// The queue of promises that were rejected with no handler.
    Rejections,
    /// Recent patterns, by the hash of their source.
    RegExpCache,
    /// The space that is lent to the matcher.
    RegExpScratch,
    /// The shape that the root shapes with no prototype follow.
    OrphanShapes,
    /// The weak list of link tables.
    LinkTables,
    /// What a plugin's entry exports.
    Exports,
    /// Not a root: their number.
    Count,
}

/// The VM's raw `u32`s from [`cage::VM_WORDS`]. Each starts as zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    /// The entries of the intern table that are in use or have been cleared.
    InternedCount,
    IdentityHash,
    /// How many `console.group`s are open.
    ConsoleGroups,
    /// Whether `Error.prepareStackTrace` is running.
    PreparesStack,
    /// Numbers module records, and the order in which they start to wait.
    ModuleSequence,
    /// Moves on with any key's version.
    WatchedChanges,
    /// The places taken in the list of link tables.
    LinkTableCount,
    /// Not a word: their number.
    Count,
}

const _: () = assert!(Root::Count as u32 <= cage::ROOT_COUNT);
const _: () = assert!(Word::Count.offset() <= cage::ROOTS);

impl Word {
    pub const fn offset(self) -> u32 {
        cage::VM_WORDS + self as u32 * 4
    }
}

/// An isolate. It is boxed because compiled code finds it by its address.
pub struct Context {
    pub heap: Heap,
    pub program: Arc<Program>,
    pub library: &'static Library,
    pub stats: Stats,
    pub ambient: Ambient,
    /// Where `console` writes. With none, it writes nothing.
    pub console: Option<Box<dyn ConsoleSink>>,
    pub module_loader: Option<Arc<dyn crate::module::Loader>>,
    /// Whatever the embedder keeps beside the isolate.
    pub host: Option<Box<dyn std::any::Any + Send>>,
    pub(crate) limits: limits::State,
    pub(crate) host_functions: Vec<HostFunction>,
    /// The snapshot's patterns that this isolate has had to compile.
    pub(crate) compiled_patterns: Vec<Pattern>,
    pub(crate) pattern_heats: crate::regexp::Heats,
    pub interpreter: interpreter::State,
    pub(crate) tiers: tier::State,
}

impl Context {
    /// An isolate with one realm, and with no limits until [`Self::start_limits`].
    pub fn new(
        program: Arc<Program>,
        library: &'static Library,
        options: HeapOptions,
    ) -> Result<Box<Self>, Termination> {
        let mut cx = Self::around(Heap::new(options)?, program, library);
        for root in 0..Root::Count as u32 {
            cx.heap.set_root(root, Value::UNDEFINED);
        }
        match cx.enter(Self::populate) {
            Ok(()) => Ok(cx),
            Err(Thrown) => Err(cx.termination().unwrap_or(Termination::Memory)),
        }
    }

    pub(crate) fn around(
        heap: Heap,
        program: Arc<Program>,
        library: &'static Library,
    ) -> Box<Self> {
        Box::new(Self {
            limits: limits::State::new(&heap),
            heap,
            program,
            library,
            stats: Stats::default(),
            ambient: Ambient::default(),
            console: None,
            module_loader: None,
            host: None,
            host_functions: Vec::new(),
            compiled_patterns: Vec::new(),
            pattern_heats: Default::default(),
            interpreter: interpreter::State::default(),
            tiers: tier::State::default(),
        })
    }

    fn populate(&mut self) -> Completion<()> {
        string::write_statics(self)?;
        let realm = Realm::new(self)?;
        self.set_realm(realm);
        Ok(())
    }

    #[inline(always)]
    pub fn root(&self, root: Root) -> Value {
        self.heap.root(root as u32)
    }

    #[inline(always)]
    pub fn set_root(&mut self, root: Root, value: Value) {
        self.heap.set_root(root as u32, value);
    }

    #[inline(always)]
    pub fn word(&self, word: Word) -> u32 {
        self.heap.word(word.offset())
    }

    #[inline(always)]
    pub fn set_word(&mut self, word: Word, content: u32) {
        self.heap.set_word(word.offset(), content);
    }

    #[inline]
    pub fn throw(&mut self, exception: Value) -> Thrown {
        self.set_root(Root::Exception, exception);
        Thrown
    }

    /// Takes the exception after a [`Thrown`]. It fails if the script is being terminated.
    pub fn catch(&mut self) -> Completion<Value> {
        let exception = self.root(Root::Exception);
        self.set_root(Root::Exception, Value::UNDEFINED);
        if self.is_terminating() { Err(Thrown) } else { Ok(exception) }
    }

    /// Separates an exception, which becomes the inner error, from termination.
    #[inline]
    pub fn attempt<T>(&mut self, completion: Completion<T>) -> Completion<Result<T, Value>> {
        match completion {
            Ok(value) => Ok(Ok(value)),
            Err(Thrown) => Ok(Err(self.catch()?)),
        }
    }
}

impl AsMut<Heap> for Context {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut Heap {
        &mut self.heap
    }
}
