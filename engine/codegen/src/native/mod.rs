//! The native back end: low IR to Cranelift IR, and on to position-independent machine code.

mod arithmetic;
mod calls;
mod memory;
#[cfg(test)]
mod tests;
mod translate;

use std::cell::Cell;
use std::fmt::Write;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::{CodegenError, Context};
use seawall_optimizer::low;

use crate::{CompileError, Target};

/// A frame is made before its function checks the native stack, so it must fit in what the VM
/// reserves below the limit.
const MAX_FRAME_BYTES: u32 = 40 << 10;

/// The buffers that made more machine code than this are too large to keep.
const MAX_KEPT_BYTES: usize = 64 << 10;

/// Appends the disassembly to `report`, if there is one.
pub(crate) fn emit(
    function: &low::Function,
    target: &Target,
    report: Option<&mut String>,
) -> Result<Vec<u8>, CompileError> {
    thread_local! {
        /// Kept for its buffers. A compilation that fails takes it along.
        static CONTEXT: Cell<Option<Box<Context>>> = const { Cell::new(None) };
    }
    let mut context = CONTEXT.take().unwrap_or_else(|| Box::new(Context::new()));
    context.clear();
    translate::translate(function, target.isa(), &mut context.func);
    context.set_disasm(report.is_some());
    let compiled =
        context.compile(target.isa(), &mut ControlPlane::default()).map_err(|error| {
            CompileError::Cranelift(match error.inner {
                CodegenError::Verifier(faults) => faults.to_string(),
                other => other.to_string(),
            })
        })?;
    if !compiled.buffer.relocs().is_empty() {
        return Err(CompileError::Relocation);
    }
    let frame_bytes = compiled.buffer.frame_layout().map_or(0, |layout| layout.frame_to_fp_offset);
    if frame_bytes > MAX_FRAME_BYTES {
        return Err(CompileError::FrameTooLarge(frame_bytes));
    }
    if let (Some(report), Some(listing)) = (report, &compiled.vcode) {
        let bytes = compiled.code_buffer().len();
        writeln!(report, "; {}, {bytes} bytes\n{listing}", target.triple()).unwrap_or_default();
    }
    let machine_code = compiled.code_buffer().to_vec();
    CONTEXT.set(Some(context).filter(|_| machine_code.len() <= MAX_KEPT_BYTES));
    Ok(machine_code)
}
