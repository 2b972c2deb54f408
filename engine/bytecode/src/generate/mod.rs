//! From the syntax tree and its scopes to bytecode.
//!
//! Registers are a stack: a function's fixed ones, then the variables of each open scope, then
//! temporaries. Code is emitted in the order that it runs, and a function is compiled where its closure
//! is made, so at each point it is known which declarations have been passed.

/// Emits an instruction, converting registers to their roles. A final `..` is a new feedback site.
macro_rules! emit {
    ($this:expr, $op:ident { $($field:ident $(: $value:expr)?),* $(,)? }) => {{
        let instruction = $crate::Instruction::$op { $($field: emit!(@ $field $($value)?).into()),* };
        $this.frame.code.emit(instruction)
    }};
    ($this:expr, $op:ident { $($field:ident $(: $value:expr)?,)* .. }) => {{
        let instruction = $crate::Instruction::$op {
            $($field: emit!(@ $field $($value)?).into(),)*
            site: $this.frame.code.site(),
        };
        $this.frame.code.emit(instruction)
    }};
    (@ $field:ident) => { $field };
    (@ $field:ident $value:expr) => { $value };
}

mod assembler;
mod call;
mod class;
mod condition;
mod control;
mod coroutine;
mod disposal;
mod expression;
mod fold;
mod function;
mod literal;
mod loops;
mod operator;
mod pattern;
mod place;
mod registers;
mod statement;
mod top_level;
mod variable;

use std::cell::Cell;

use oxc_ast::ast;
use oxc_span::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Analysis, Scopes, VariableId};
use crate::meter::{Meter, PIECE_BYTES};
use crate::{
    CompileError, Constant, ConstantId, ErrorKind, Function, GlobalDeclarations, Label, Register,
    ScopeId, Source, Text, Unit, text,
};
use assembler::Assembler;
use control::Control;
pub(crate) use fold::fold_binary;
use registers::Registers;
use variable::Binding;

/// Bound a unit's code, which nested `with` and `finally` blocks could otherwise make quadratic.
const INSTRUCTIONS_PER_BYTE: usize = 4;
const FREE_INSTRUCTIONS: usize = 1 << 19;

/// The state of the function that is being compiled.
struct Frame<'a> {
    code: Assembler<'a>,
    registers: Registers,
    /// Its outermost scope.
    scope: ScopeId,
    /// Holds the scope that the closure captured, if that is needed.
    outer_scope: Option<Register>,
    generator: Option<Register>,
    /// Holds a top level's completion value.
    completion: Option<Register>,
    controls: Vec<Control<'a>>,
    /// Where the innermost optional chain goes when it is cut short.
    chain_exit: Option<Label>,
}

struct Generator<'a> {
    meter: &'a Meter<'a>,
    source: &'a str,
    scopes: Scopes<'a>,
    hoisted_block_functions: FxHashSet<usize>,
    /// The index in the unit's table of each scope that an `eval` sees.
    described_scopes: FxHashMap<ScopeId, ScopeId>,
    has_lone_surrogates: bool,
    /// Indexed by variable.
    bindings: Vec<Binding>,
    /// Indexed by scope: the register that holds it, or the nearest one outside it that exists.
    scope_registers: Vec<Option<Register>>,
    /// The registers of each `using` declarator, by its address.
    resources: FxHashMap<usize, disposal::Resource>,
    scope: ScopeId,
    last_resolved: Cell<Option<(ScopeId, VariableId)>>,
    frame: Frame<'a>,
    /// A function's place is reserved before its children are compiled.
    functions: Vec<Option<Function>>,
    globals: GlobalDeclarations,
    error: Option<CompileError>,
}

pub(crate) fn generate<'a>(
    analysis: Analysis<'a>,
    meter: &'a Meter<'a>,
    program: &'a ast::Program<'a>,
    source: Source,
) -> Result<Unit, CompileError> {
    let Analysis { scopes, root, mut module, .. } = analysis;
    let (descriptions, described_scopes) = scopes.describe();
    let header =
        top_level::header(&source, program, scopes[root].is_strict, analysis.has_top_level_await);
    let room = FREE_INSTRUCTIONS + INSTRUCTIONS_PER_BYTE * source.text.len();
    let mut generator = Generator {
        meter,
        source: program.source_text,
        bindings: vec![Binding::default(); scopes.variables.len()],
        scope_registers: vec![None; scopes.scopes.len()],
        scopes,
        hoisted_block_functions: analysis.hoisted_block_functions,
        described_scopes,
        has_lone_surrogates: source.has_lone_surrogates,
        resources: FxHashMap::default(),
        scope: root,
        last_resolved: Cell::new(None),
        frame: Frame::new(header, root, room, meter),
        functions: vec![None],
        globals: GlobalDeclarations::default(),
        error: None,
    };
    if let Some(module) = &mut module {
        module.hoist = generator.module_hoist(program);
    }
    generator.top_level(program, source.goal, &analysis.block_function_vars);
    let Generator { frame, mut functions, globals, error, .. } = generator;
    functions[0] = Some(error.map_or_else(|| frame.finish(), Err)?);
    let mut functions: Vec<_> = functions.into_iter().map_while(|function| function).collect();
    functions.shrink_to_fit();
    share_strings(&mut functions, meter);
    Ok(Unit {
        id: source.id_while(|| meter.scan(PIECE_BYTES)),
        name: source.name,
        source: source.text,
        goal: source.goal,
        is_typescript: source.is_typescript,
        typescript_options: source.typescript_options,
        lowered: None,
        has_lone_surrogates: source.has_lone_surrogates,
        functions,
        globals,
        module,
        commonjs: analysis.commonjs.finish(),
        dependencies: analysis.dependencies.into_iter().collect(),
        scopes: descriptions,
        lines: Default::default(),
    })
}

/// Most names are used by many functions.
fn share_strings(functions: &mut [Function], meter: &Meter) {
    let mut shared = FxHashSet::<Text>::default();
    for constant in meter.each(functions.iter_mut().flat_map(|function| &mut function.constants)) {
        if let Constant::String(text) = constant {
            meter.scan(text.size());
            match shared.get(text) {
                Some(first) => *text = first.clone(),
                None => _ = meter.charge(4 * size_of::<Text>()) && shared.insert(text.clone()),
            }
        }
    }
}

impl<'a> Frame<'a> {
    fn new(function: Function, scope: ScopeId, room: usize, meter: &'a Meter<'a>) -> Self {
        Self {
            registers: Registers::new(function.parameter_count),
            code: Assembler::new(function, room, meter),
            scope,
            outer_scope: None,
            generator: None,
            completion: None,
            controls: Vec::new(),
            chain_exit: None,
        }
    }

    fn finish(self) -> Result<Function, CompileError> {
        let Function { span, feedback_words, .. } = self.code.function;
        match self.registers.count() {
            _ if self.code.meter.stopped().is_some() => Err(CompileError::stopped()),
            Some(register_count) if feedback_words < u32::MAX && self.code.room != 0 => {
                Ok(Function { register_count, ..self.code.finish() })
            }
            _ => Err(CompileError::limit("The function is too large", span)),
        }
    }
}

impl Generator<'_> {
    fn is_strict(&self) -> bool {
        self.scopes[self.scope].is_strict
    }

    /// Says where the next instructions come from.
    fn at(&mut self, span: Span) {
        self.at_subject(span.start, span);
    }

    fn at_subject(&mut self, offset: u32, subject: Span) {
        self.frame.code.set_position(offset, subject.into());
    }

    fn label(&mut self) -> Label {
        self.frame.code.label()
    }

    fn bind(&mut self, label: Label) {
        self.frame.code.bind(label);
    }

    fn jump(&mut self, target: Label) {
        emit!(self, Jump { target });
    }

    /// Emits code that is skipped by a jump to the label that it is given.
    fn skippable(&mut self, generate: impl FnOnce(&mut Self, Label)) {
        let end = self.label();
        generate(self, end);
        self.bind(end);
    }

    fn copy(&mut self, dst: Register, src: Register) {
        if dst != src {
            emit!(self, Copy { dst, src });
        }
    }

    /// The text of a literal.
    fn text(&self, value: &str, has_escapes: bool) -> Text {
        text::decode(value, has_escapes, self.has_lone_surrogates, self.meter)
    }

    fn name(&mut self, name: &str) -> ConstantId {
        self.frame.code.string(text::decode(name, false, false, self.meter))
    }

    fn load_string(&mut self, dst: Register, text: Text) {
        let constant = self.frame.code.string(text);
        emit!(self, LoadConstant { dst, constant });
    }

    fn get_named(&mut self, dst: Register, object: Register, name: &str) {
        let name = self.name(name);
        emit!(self, GetNamed { dst, object, name, .. });
    }

    fn throw_error(&mut self, kind: ErrorKind, message: &str) {
        let message = self.name(message);
        emit!(self, ThrowError { kind, message });
    }
}
