//! Runs the guest builtins under wasmtime, with the cage as their linear memory.
//!
//! Nothing is loaded or instantiated until a heap's first guest call.

mod config;
mod exports;

use std::cell::Cell;
use std::sync::{Arc, OnceLock};

use wasmtime::{
    Engine, Instance, LinearMemory, MemoryCreator, MemoryType, Module, Store, Trap, TypedFunc,
    UpdateDeadline, WasmParams, WasmResults,
};

use self::exports::Exports;
use crate::interrupt::Shared;
use crate::mapping::CAGE_BYTES;
use crate::{Fault, Heap};

static PRECOMPILED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/guest.cwasm"));
static MODULE: OnceLock<Option<Module>> = OnceLock::new();

/// The guest recurses only shallowly, and must fit in what a small thread has left.
const NATIVE_STACK_BYTES: usize = 64 << 10;

fn load_module() -> Option<Module> {
    let mut config = config::shared_config();
    config.with_host_memory(Arc::new(CageLender)).max_wasm_stack(NATIVE_STACK_BYTES);
    let engine = Engine::new(&config).ok()?;
    // SAFETY: the build script made these bytes with this version of wasmtime.
    unsafe { Module::deserialize(&engine, PRECOMPILED) }.ok()
}

/// Makes every running guest call check whether its heap has been interrupted.
pub(crate) fn advance_epoch() {
    if let Some(Some(module)) = MODULE.get() {
        module.engine().increment_epoch();
    }
}

thread_local! {
    /// The heap whose guest this thread is instantiating.
    static INSTANTIATING: Cell<Option<Arc<Shared>>> = const { Cell::new(None) };
}

struct CageLender;

// SAFETY: a cage has the reservation and the guard that `shared_config` promises, and the part that
// holds the guest's own data is zeroed before each instantiation.
unsafe impl MemoryCreator for CageLender {
    fn new_memory(
        &self,
        _: MemoryType,
        _: usize,
        _: Option<usize>,
        _: Option<usize>,
        _: usize,
    ) -> Result<Box<dyn LinearMemory>, String> {
        let shared = INSTANTIATING.take().ok_or("no heap is being instantiated")?;
        Ok(Box::new(LentCage(shared)))
    }
}

struct LentCage(Arc<Shared>);

// SAFETY: the mapping never moves, and lives as long as this does.
unsafe impl LinearMemory for LentCage {
    fn byte_size(&self) -> usize {
        CAGE_BYTES
    }

    fn byte_capacity(&self) -> usize {
        CAGE_BYTES
    }

    fn grow_to(&mut self, _: usize) -> wasmtime::Result<()> {
        Ok(())
    }

    fn as_ptr(&self) -> *mut u8 {
        self.0.mapping.base().as_ptr()
    }
}

#[derive(Default)]
pub(crate) struct Guest {
    running: Option<Box<Running>>,
    calls: u64,
}

struct Running {
    store: Store<()>,
    instance: Instance,
    exports: Exports,
}

impl Running {
    #[cold]
    fn new(shared: &Arc<Shared>) -> Result<Box<Self>, Fault> {
        let module = MODULE.get_or_init(load_module).as_ref().ok_or(Fault::Unavailable)?;
        let mut store = Store::new(module.engine(), ());
        // Instantiation can run wasm, which is not to be interrupted.
        store.set_epoch_deadline(u64::from(u32::MAX));
        INSTANTIATING.set(Some(shared.clone()));
        let instance = Instance::new(&mut store, module, &[]);
        INSTANTIATING.set(None);
        let instance = instance.map_err(|_| Fault::Unavailable)?;

        let shared = shared.clone();
        store.epoch_deadline_callback(move |_| {
            let is_interrupted = shared.is_interrupted();
            Ok(if is_interrupted { UpdateDeadline::Interrupt } else { UpdateDeadline::Continue(1) })
        });
        // An interrupt may already be pending.
        store.set_epoch_deadline(0);
        Ok(Box::new(Self { store, instance, exports: Exports::default() }))
    }
}

impl Heap {
    pub fn guest_calls(&self) -> u64 {
        self.guest.calls
    }

    #[inline(always)]
    fn call_guest<P: WasmParams, R: WasmResults>(
        &mut self,
        name: &str,
        slot: impl FnOnce(&mut Exports) -> &mut Option<TypedFunc<P, R>>,
        arguments: P,
    ) -> Result<R, Fault> {
        self.guest.calls += 1;
        let Running { store, instance, exports } = &mut **match &mut self.guest.running {
            Some(running) => running,
            empty => empty.insert(Running::new(&self.shared)?),
        };
        let function = match slot(exports) {
            Some(function) => function,
            empty => {
                empty.insert(instance.get_typed_func(&mut *store, name).map_err(|_| Fault::Trap)?)
            }
        };
        function.call(store, arguments).map_err(|error| self.abandon_guest(&error))
    }

    /// A trap leaves the guest's stack pointer and data in any state, so the next call starts afresh.
    #[cold]
    fn abandon_guest(&mut self, error: &wasmtime::Error) -> Fault {
        self.guest.running = None;
        crate::mapping::release(self.cage, 0..seawall_layout::cage::CONTROL);
        match error.downcast_ref() {
            Some(Trap::Interrupt) => Fault::Interrupted,
            _ => Fault::Trap,
        }
    }
}
