//! The global `eval`. A direct call never gets here: bytecode recognizes it.

use seawall_bytecode::Goal;
use seawall_vm::prelude::*;

pub(crate) static GROUPS: &[Group] =
    &[Group::function(Intrinsic::Eval, Native::new("eval", 1, eval)).global("eval")];

/// <https://tc39.es/ecma262/#sec-eval-x>
fn eval(cx: &mut Context, call: Call) -> Completion<Value> {
    let Some(text) = call.argument(0).as_string() else { return Ok(call.argument(0)) };
    let unit = cx.compile_string(text, Goal::Eval)?;
    cx.run_script(&unit)
}
