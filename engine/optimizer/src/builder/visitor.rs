//! What each instruction builds.

use seawall_bytecode::*;
use seawall_code::Resumption;
use seawall_code::abi::RuntimeCall;
use seawall_layout::{Tag, Value};

use super::Builder;
use super::call::Invocation;
use crate::graph::{Field, NodeId, Op, Repr};
use crate::types::KindSet;

impl Builder<'_> {
    fn set_constant(&mut self, dst: Def, value: Value) {
        let constant = self.graph.constant(value);
        self.set(dst, constant);
    }

    fn set_condition(&mut self, dst: Def, condition: NodeId) {
        let boolean = self.graph.boxed(Tag::Boolean, condition);
        self.set(dst, boolean);
    }

    fn jump_if_compared(
        &mut self,
        operator: Operator,
        lhs: Use,
        rhs: Use,
        when: bool,
        target: Label,
    ) {
        let condition = self.comparison(operator, lhs, rhs);
        self.jump_if(condition, when, target);
    }

    fn invocation(&self, dst: Def, callee: Use, this: NodeId, arguments: Uses) -> Invocation {
        let (callee, arguments) = (self.get(callee), self.get_all(arguments));
        Invocation { callee, this, arguments, new_target: None, result: Resumption::Store(dst.0) }
    }
}

impl Visitor for Builder<'_> {
    type Output = ();

    fn nop(&mut self) {}

    fn copy(&mut self, dst: Def, src: Use) {
        self.set(dst, self.get(src));
    }

    fn load_undefined(&mut self, dst: Def) {
        self.set_constant(dst, Value::UNDEFINED);
    }

    fn load_null(&mut self, dst: Def) {
        self.set_constant(dst, Value::NULL);
    }

    fn load_hole(&mut self, dst: Def) {
        self.set_constant(dst, Value::HOLE);
    }

    fn load_boolean(&mut self, dst: Def, value: bool) {
        self.set_constant(dst, value.into());
    }

    fn load_int32(&mut self, dst: Def, value: i32) {
        self.set_constant(dst, value.into());
    }

    fn load_constant(&mut self, dst: Def, constant: ConstantId) {
        let value = self.constant_value(constant);
        self.set(dst, value);
    }

    fn add(&mut self, dst: Def, lhs: Use, rhs: Use, _: ArithSite) {
        self.binary(Operator::Add, dst, lhs, rhs);
    }

    fn subtract(&mut self, dst: Def, lhs: Use, rhs: Use, _: ArithSite) {
        self.binary(Operator::Subtract, dst, lhs, rhs);
    }

    fn multiply(&mut self, dst: Def, lhs: Use, rhs: Use, _: ArithSite) {
        self.binary(Operator::Multiply, dst, lhs, rhs);
    }

    fn divide(&mut self, dst: Def, lhs: Use, rhs: Use, _: ArithSite) {
        self.binary(Operator::Divide, dst, lhs, rhs);
    }

    fn remainder(&mut self, dst: Def, lhs: Use, rhs: Use, _: ArithSite) {
        self.binary(Operator::Remainder, dst, lhs, rhs);
    }

    fn exponentiate(&mut self, dst: Def, lhs: Use, rhs: Use, _: ArithSite) {
        self.binary(Operator::Exponentiate, dst, lhs, rhs);
    }

    fn bit_and(&mut self, dst: Def, lhs: Use, rhs: Use, _: ArithSite) {
        self.binary(Operator::BitAnd, dst, lhs, rhs);
    }

    fn bit_or(&mut self, dst: Def, lhs: Use, rhs: Use, _: ArithSite) {
        self.binary(Operator::BitOr, dst, lhs, rhs);
    }

    fn bit_xor(&mut self, dst: Def, lhs: Use, rhs: Use, _: ArithSite) {
        self.binary(Operator::BitXor, dst, lhs, rhs);
    }

    fn shift_left(&mut self, dst: Def, lhs: Use, rhs: Use, _: ArithSite) {
        self.binary(Operator::ShiftLeft, dst, lhs, rhs);
    }

    fn shift_right(&mut self, dst: Def, lhs: Use, rhs: Use, _: ArithSite) {
        self.binary(Operator::ShiftRight, dst, lhs, rhs);
    }

    fn shift_right_unsigned(&mut self, dst: Def, lhs: Use, rhs: Use, _: ArithSite) {
        self.binary(Operator::ShiftRightUnsigned, dst, lhs, rhs);
    }

    fn negate(&mut self, dst: Def, src: Use, _: ArithSite) {
        self.unary(Operator::Negate, dst, src);
    }

    fn bit_not(&mut self, dst: Def, src: Use, _: ArithSite) {
        self.unary(Operator::BitNot, dst, src);
    }

    fn increment(&mut self, dst: Def, src: Use, _: ArithSite) {
        self.unary(Operator::Increment, dst, src);
    }

    fn decrement(&mut self, dst: Def, src: Use, _: ArithSite) {
        self.unary(Operator::Decrement, dst, src);
    }

    fn to_numeric(&mut self, dst: Def, src: Use, _: ArithSite) {
        self.unary(Operator::ToNumeric, dst, src);
    }

    fn to_number(&mut self, dst: Def, src: Use, _: ArithSite) {
        self.unary(Operator::ToNumber, dst, src);
    }

    fn to_string(&mut self, dst: Def, src: Use, _: ArithSite) {
        let src = self.operand(self.get(src), self.operands().lhs);
        self.convert_to_string(dst, src);
    }

    fn to_key(&mut self, dst: Def, object: Use, key: Use, _: ArithSite) {
        let is_nullish = self.is(self.get(object), KindSet::NULLISH);
        let converts = self.is(self.get(key), KindSet::OBJECT);
        let is_special = self.either(is_nullish, converts);
        let is_plain = self.graph.not(is_special);
        self.step_unless(is_plain);
        self.set(dst, self.get(key));
    }

    fn compare(&mut self, dst: Def, operator: Operator, lhs: Use, rhs: Use, _: ArithSite) {
        let condition = self.comparison(operator, lhs, rhs);
        self.set_condition(dst, condition);
    }

    fn not(&mut self, dst: Def, src: Use, _: ArithSite) {
        let is_truthy = self.truthiness(src);
        let is_falsy = self.graph.not(is_truthy);
        self.set_condition(dst, is_falsy);
    }

    fn is_type(&mut self, dst: Def, src: Use, name: TypeName) {
        let condition = self.has_type(self.get(src), name);
        self.set_condition(dst, condition);
    }

    fn jump(&mut self, target: Label) {
        self.goto(target);
    }

    fn back_edge(&mut self, header: Label) {
        self.poll_at_back_edge(header);
    }

    fn jump_if_truthy(&mut self, test: Use, when: bool, target: Label, _: BranchSite) {
        let condition = self.truthiness(test);
        self.jump_if(condition, when, target);
    }

    fn jump_if_nullish(&mut self, test: Use, when: bool, target: Label, _: BranchSite) {
        self.jump_if_kind(test, KindSet::NULLISH, when, target);
    }

    fn jump_if_undefined(&mut self, test: Use, when: bool, target: Label, _: BranchSite) {
        self.jump_if_kind(test, KindSet::UNDEFINED, when, target);
    }

    fn jump_if_null(&mut self, test: Use, when: bool, target: Label, _: BranchSite) {
        self.jump_if_kind(test, KindSet::NULL, when, target);
    }

    fn jump_if_hole(&mut self, test: Use, when: bool, target: Label, _: BranchSite) {
        self.jump_if_kind(test, KindSet::HOLE, when, target);
    }

    fn jump_if_object(&mut self, test: Use, when: bool, target: Label, _: BranchSite) {
        self.jump_if_kind(test, KindSet::OBJECT, when, target);
    }

    fn jump_if_less(&mut self, lhs: Use, rhs: Use, when: bool, target: Label, _: BranchSite) {
        self.jump_if_compared(Operator::Less, lhs, rhs, when, target);
    }

    fn jump_if_less_or_equal(
        &mut self,
        lhs: Use,
        rhs: Use,
        when: bool,
        target: Label,
        _: BranchSite,
    ) {
        self.jump_if_compared(Operator::LessOrEqual, lhs, rhs, when, target);
    }

    fn jump_if_greater(&mut self, lhs: Use, rhs: Use, when: bool, target: Label, _: BranchSite) {
        self.jump_if_compared(Operator::Greater, lhs, rhs, when, target);
    }

    fn jump_if_greater_or_equal(
        &mut self,
        lhs: Use,
        rhs: Use,
        when: bool,
        target: Label,
        _: BranchSite,
    ) {
        self.jump_if_compared(Operator::GreaterOrEqual, lhs, rhs, when, target);
    }

    fn jump_if_equal(&mut self, lhs: Use, rhs: Use, when: bool, target: Label, _: BranchSite) {
        self.jump_if_compared(Operator::Equal, lhs, rhs, when, target);
    }

    fn jump_if_strict_equal(
        &mut self,
        lhs: Use,
        rhs: Use,
        when: bool,
        target: Label,
        _: BranchSite,
    ) {
        self.jump_if_compared(Operator::StrictEqual, lhs, rhs, when, target);
    }

    fn switch(&mut self, test: Use, table: SwitchId) {
        self.build_switch(test, table);
    }

    fn return_value(&mut self, src: Use) {
        self.build_return(self.get(src));
    }

    fn throw(&mut self, src: Use) {
        self.append(Op::Runtime(RuntimeCall::Throw, KindSet::SCRIPT), &[self.get(src)]);
        self.end(Op::Unwind, &[]);
    }

    fn suspend(
        &mut self,
        _: Def,
        _: Def,
        generator: Use,
        value: Use,
        reason: SuspendReason,
        site: LiteralSite,
    ) {
        self.suspend_and_return(generator, value, reason, site);
    }

    fn closure_scope(&mut self, dst: Def, closure: Use) {
        let closure = self.graph.unboxed(Tag::Object, self.get(closure));
        let scope = self.peek(closure, Field::CLOSURE_SCOPE);
        self.set(dst, scope);
    }

    fn new_scope(&mut self, dst: Def, parent: Use, slots: u32) {
        self.make_scope(dst, self.get(parent), slots, None);
    }

    fn clone_scope(&mut self, dst: Def, scope: Use, slots: u32) {
        let original = self.scope(scope, 0);
        let parent = self.peek(original, Field::SCOPE_PARENT);
        self.make_scope(dst, parent, slots, Some(original));
    }

    fn load_scoped(&mut self, dst: Def, scope: Use, depth: u16, slot: u32) {
        let scope = self.scope(scope, depth);
        let value = self.load(scope, Field::scope_slot(slot));
        self.set(dst, value);
    }

    fn store_scoped(&mut self, scope: Use, depth: u16, slot: u32, src: Use) {
        let scope = self.scope(scope, depth);
        self.store(scope, Field::scope_slot(slot), self.get(src));
    }

    fn check_initialized(&mut self, src: Use, _: NameId) {
        self.throw_if(src, KindSet::HOLE);
    }

    fn load_global(&mut self, dst: Def, _: NameId, _: bool, site: PropertySite) {
        self.get_global(dst, site);
    }

    fn store_global(&mut self, _: NameId, src: Use, _: bool, site: PropertySite) {
        self.set_global(src, site);
    }

    fn coerce_this(&mut self, this: Update, _: ArithSite) {
        self.make_this_an_object(this);
    }

    fn require_new(&mut self, new_target: Use) {
        self.throw_if(new_target, KindSet::UNDEFINED);
    }

    fn new_closure(&mut self, dst: Def, child: ChildId, scope: Use) {
        self.make_closure(dst, child, scope);
    }

    fn new_object(&mut self, dst: Def, _: ConstantId, values: Uses, _: u8, _: LiteralSite) {
        self.object_literal(dst, values);
    }

    fn new_array(&mut self, dst: Def, values: Uses, _: LiteralSite) {
        self.array_literal(dst, values);
    }

    fn new_arguments(&mut self, dst: Def, list: Use, closure: Use, has_callee: bool) {
        self.make_arguments(dst, list, closure, has_callee);
    }

    fn new_rest(&mut self, dst: Def, list: Use, skip: u32) {
        self.make_rest(dst, list, skip);
    }

    fn get_named(&mut self, dst: Def, object: Use, name: NameId, site: PropertySite) {
        self.build_get_named(dst, object, name, site);
    }

    fn set_named(&mut self, object: Use, name: NameId, src: Use, strict: bool, site: PropertySite) {
        self.build_set_named(object, src, &|builder| {
            let inputs = [
                builder.feedback_vector(),
                builder.get(object),
                builder.name(name),
                builder.get(src),
            ];
            builder.append(Op::SetNamed { site: site.0, strict }, &inputs);
        });
    }

    fn define_named(&mut self, object: Use, _: NameId, src: Use, _: PropertySite) {
        self.build_set_named(object, src, &Self::step);
    }

    fn get_keyed(&mut self, dst: Def, object: Use, key: Use, site: ElementSite) {
        if !self.load_by_index(dst, object, key) {
            self.load_by_key(dst, object, key, &|builder| {
                builder.load_if_listed(dst, builder.get(object), builder.get(key));
                let inputs = [builder.feedback_vector(), builder.get(object), builder.get(key)];
                let value = builder.append(Op::GetKeyed(site.0), &inputs);
                builder.set(dst, value);
            });
        }
    }

    fn set_keyed(&mut self, object: Use, key: Use, src: Use, strict: bool, site: ElementSite) {
        if !self.store_by_index(object, key, src) {
            self.store_by_key(object, key, src, &|builder| {
                let inputs = [
                    builder.feedback_vector(),
                    builder.get(object),
                    builder.get(key),
                    builder.get(src),
                ];
                builder.append(Op::SetKeyed { site: site.0, strict }, &inputs);
            });
        }
    }

    fn get_private(&mut self, dst: Def, object: Use, key: Use, _: ElementSite) {
        self.load_by_key(dst, object, key, &Self::step);
    }

    fn set_private(&mut self, object: Use, key: Use, src: Use, _: ElementSite) {
        self.store_by_key(object, key, src, &Self::step);
    }

    fn define_private(&mut self, object: Use, key: Use, src: Use, _: ElementSite) {
        self.store_by_key(object, key, src, &Self::step);
    }

    fn instance_of(&mut self, dst: Def, object: Use, constructor: Use, site: PropertySite) {
        self.build_instance_of(dst, object, constructor, site);
    }

    fn get_prototype(&mut self, dst: Def, object: Use) {
        let object = self.graph.unboxed(Tag::Object, self.get(object));
        let shape = self.load(object, Field::SHAPE);
        let prototype = self.load(shape, Field::PROTOTYPE);
        let none = self.graph.pure(Op::Static(0), &[]);
        let is_null = self.graph.pure(Op::Same, &[prototype, none]);
        let inputs =
            [is_null, self.graph.constant(Value::NULL), self.graph.boxed(Tag::Object, prototype)];
        let result = self.graph.pure(Op::Select(Repr::Tagged), &inputs);
        self.set(dst, result);
    }

    fn call(&mut self, dst: Def, callee: Use, this: Use, arguments: Uses, _: CallSite) {
        self.build_call(&self.invocation(dst, callee, self.get(this), arguments), false);
    }

    fn call_plain(&mut self, dst: Def, callee: Use, arguments: Uses, _: CallSite) {
        let this = self.graph.constant(Value::UNDEFINED);
        self.build_call(&self.invocation(dst, callee, this, arguments), false);
    }

    fn construct(&mut self, dst: Def, callee: Use, new_target: Use, arguments: Uses, _: CallSite) {
        let this = self.graph.constant(Value::HOLE);
        let call = self.invocation(dst, callee, this, arguments);
        self.build_construct(&Invocation { new_target: Some(self.get(new_target)), ..call }, dst);
    }

    fn iterator_open(&mut self, iterator: Def, next: Def, iterable: Use, _: PropertySite) {
        self.open_iterator(iterator, next, iterable);
    }

    fn iterator_step(&mut self, dst: Def, iterator: Use, next: Update, _: ElementSite) {
        self.step_iterator(dst, iterator, next);
    }

    fn iterator_close(&mut self, _: Use, next: Use, _: bool, _: ArithSite) {
        self.close_iterator(next);
    }

    fn delegated(&mut self, instruction: &Instruction) {
        match *instruction {
            Instruction::RequireCoercible { src, .. } => self.throw_if(src, KindSet::NULLISH),
            Instruction::LoadGlobalThis { dst } => {
                let global = self.global_this();
                self.set(dst, global);
            }
            Instruction::TypeOf { dst, src } => self.name_type(dst, self.get(src)),
            Instruction::In { dst, key, object } => {
                self.throw_if(object, KindSet::SCRIPT - KindSet::OBJECT);
                let object = self.graph.unboxed(Tag::Object, self.get(object));
                let has = self.append(Op::Has { is_own: false }, &[object, self.get(key)]);
                self.set(dst, has);
            }
            Instruction::CopyProperties { target, source, excluded } if excluded.count == 0 => {
                let op = Op::Runtime(RuntimeCall::CopyProperties, KindSet::UNDEFINED);
                self.append(op, &[self.get(target), self.get(source)]);
            }
            Instruction::DefineKeyed { object, key, src } => {
                let op = Op::Runtime(RuntimeCall::DefineKeyed, KindSet::UNDEFINED);
                self.append(op, &[object, key, src].map(|it| self.get(it)));
            }
            Instruction::NewRegExp { dst, site, .. } => self.regexp_literal(dst, site),
            Instruction::GetSuperNamed { dst, base, this, .. } => {
                self.build_get_super(dst, base, this)
            }
            Instruction::TemplateObject { dst, site, .. } => self.template_strings(dst, site),
            Instruction::ToPropertyKey { dst, src } => {
                let is_primitive = self.is(self.get(src), KindSet::all() - KindSet::OBJECT);
                self.step_unless(is_primitive);
                self.set(dst, self.get(src));
            }
            Instruction::ArrayAppend { array, src } => self.append_to_literal(array, src),
            Instruction::ArraySpread { array, iterable, .. } => {
                self.spread_into_literal(array, iterable)
            }
            Instruction::CallSpread { dst, callee, this, array, .. } => {
                self.call_with_spread(dst, callee, this, array)
            }
            Instruction::ConstructSpread { dst, callee, new_target, array, .. } => {
                self.construct_with_spread(dst, callee, new_target, array)
            }
            Instruction::ForInKeys { dst, object } => {
                self.delegate(dst, RuntimeCall::ForInKeys, KindSet::CELL, &[self.get(object)]);
            }
            Instruction::ForInNext { dst, object, keys, cursor } => {
                self.next_key(dst, object, keys, cursor)
            }
            Instruction::NewGenerator { dst, closure } => self.new_coroutine(dst, closure),
            Instruction::Await { promise, generator, src } => {
                self.delegate(
                    promise,
                    RuntimeCall::Await,
                    KindSet::SCRIPT,
                    &[self.get(generator), self.get(src)],
                );
            }
            Instruction::AsyncSettle { promise, generator, src, rejected } => {
                self.settle_async(promise, generator, src, rejected)
            }
            _ => self.step(),
        }
    }
}
