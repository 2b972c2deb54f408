//! The wasmtime settings that all WebAssembly is compiled and run with, here and in the build script.

pub(crate) fn shared_config() -> wasmtime::Config {
    let mut config = wasmtime::Config::new();
    config
        .epoch_interruption(true)
        .memory_reservation(1 << 32)
        .memory_guard_size(1 << 32)
        .memory_may_move(false)
        .guard_before_linear_memory(false)
        // The cage is ours, so wasmtime cannot map an image into it.
        .memory_init_cow(false)
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false)
        .native_unwind_info(false)
        .wasm_branch_hinting(true)
        // A call through the entry table then has no test of whether its place has been filled.
        .table_lazy_init(false);
    config
}
