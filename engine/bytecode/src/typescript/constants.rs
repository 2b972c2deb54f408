//! The values of enums' members, as far as tsc works them out.

use std::fmt;

use oxc_ast::ast::{self, Expression};
use oxc_syntax::operator::{BinaryOperator, UnaryOperator};
use rustc_hash::FxHashMap;
use seawall_layout::number;

use super::Lowering;
use super::references::Entity;
use super::shapes::{Step, access_path};
use super::symbols::{Kind, SymbolId};
use super::tokens::quoted;
use crate::generate::fold_binary;
use crate::meter::Meter;
use crate::{Constant, Text, text};

/// A longer string is left to run time, so that constants which double cost nothing here.
const MAX_FOLDED_UNITS: usize = 512;

#[derive(Clone)]
pub(super) enum Value {
    Number(f64),
    String(Text),
    /// A string, but not a known one.
    SomeString,
    /// It is made of names from other files, so tsc may know it as a number or as a string.
    Foreign,
    /// tsc does not know it either, and treats it as a number.
    Computed,
}

impl Value {
    fn string(units: impl Iterator<Item = u16>) -> Self {
        let units: Vec<_> = units.take(MAX_FOLDED_UNITS + 1).collect();
        if units.len() > MAX_FOLDED_UNITS {
            Self::SomeString
        } else {
            Self::String(Text::from_units(units))
        }
    }

    fn literal(text: &str, has_escapes: bool, meter: &Meter<'_>) -> Self {
        Self::string(text::decode(text, has_escapes, false, meter).units())
    }

    fn to_text(&self) -> Option<Text> {
        match self {
            Self::Number(value) => Some(ryu_js::Buffer::new().format(*value).into()),
            Self::String(text) => Some(text.clone()),
            _ => None,
        }
    }

    fn concatenate(&self, right: &Self) -> Self {
        match self.to_text().zip(right.to_text()) {
            Some((left, right)) => Self::string(left.units().chain(right.units())),
            None => Self::SomeString,
        }
    }

    fn combine(self, operator: BinaryOperator, right: Self) -> Self {
        let is_arithmetic = fold_binary(operator, 0.0, 0.0).is_some();
        match (&self, &right) {
            (Self::Number(left), Self::Number(right)) => {
                fold_binary(operator, *left, *right).map_or(Self::Computed, Self::Number)
            }
            _ if operator == BinaryOperator::Addition
                && (self.is_string() || right.is_string()) =>
            {
                self.concatenate(&right)
            }
            (Self::Number(_) | Self::Foreign, Self::Number(_) | Self::Foreign) if is_arithmetic => {
                Self::Foreign
            }
            _ => Self::Computed,
        }
    }

    pub fn is_string(&self) -> bool {
        matches!(self, Self::String(_) | Self::SomeString)
    }

    pub fn to_constant(&self) -> Option<Constant> {
        match self {
            // tsc prints -0 as 0.
            Self::Number(value) => Some(Constant::Number(value + 0.0)),
            Self::String(text) => Some(Constant::String(text.clone())),
            _ => None,
        }
    }

    /// A primary expression, if the value is known. It uses no name, since any could be shadowed.
    pub fn spelling(&self) -> Option<impl fmt::Display> {
        matches!(self, Self::Number(_) | Self::String(_)).then_some(fmt::from_fn(move |f| {
            match *self {
                Self::String(ref text) => write!(f, "{}", quoted(text.units())),
                Self::Number(value) if value.is_nan() => f.write_str("(0 / 0)"),
                Self::Number(value) if value.is_infinite() => write!(f, "({} / 0)", value.signum()),
                Self::Number(value) if value < 0.0 => {
                    write!(f, "({})", ryu_js::Buffer::new().format(value))
                }
                Self::Number(value) => f.write_str(ryu_js::Buffer::new().format(value)),
                _ => Ok(()),
            }
        }))
    }
}

/// The values of a declaration's first members.
#[derive(Default)]
struct Progress {
    values: Vec<Value>,
    /// The next one is being worked out.
    is_busy: bool,
}

#[derive(Default)]
pub(super) struct Constants {
    /// By the offset of the declaration.
    enums: FxHashMap<u32, Progress>,
    variables: FxHashMap<SymbolId, Value>,
}

impl<'a> Lowering<'a> {
    /// Members are worked out in order, which keeps a long enum from recursing.
    pub(super) fn member_value(&mut self, of: &'a ast::TSEnumDeclaration<'a>, index: u32) -> Value {
        while self.meter.tick() {
            let progress = self.constants.enums.entry(of.span.start).or_default();
            if let Some(value) = progress.values.get(index as usize) {
                return value.clone();
            }
            let (member, previous) =
                (&of.body.members[progress.values.len()], progress.values.last().cloned());
            if std::mem::replace(&mut progress.is_busy, true) {
                self.fail(
                    "An enum member cannot refer to itself or to a later member",
                    member.span,
                );
                return Value::Computed;
            }
            let value = match (&member.initializer, previous) {
                (Some(initializer), _) => self.evaluate(initializer),
                (None, _) if !of.r#const && self.facts.ambient_enums.contains(&of.span.start) => {
                    Value::Computed
                }
                (None, None) => Value::Number(0.0),
                (None, Some(Value::Number(previous))) => Value::Number(previous + 1.0),
                (None, Some(Value::Foreign)) => Value::Foreign,
                (None, Some(_)) => Value::Computed,
            };
            self.charge_for(&value);
            let progress = self.constants.enums.entry(of.span.start).or_default();
            progress.values.push(value);
            progress.is_busy = false;
        }
        Value::Computed
    }

    fn charge_for(&self, value: &Value) {
        let length = if let Value::String(text) = value { text.units().count() } else { 0 };
        self.meter.charge(4 * size_of::<Value>() + 2 * length);
    }

    /// A type assertion hides a value from tsc, and so from this.
    fn evaluate(&mut self, expression: &'a Expression<'a>) -> Value {
        if !self.meter.tick() {
            return Value::Computed;
        }
        match expression {
            Expression::NumericLiteral(literal) => Value::Number(literal.value),
            Expression::StringLiteral(it) => {
                Value::literal(&it.value, it.lone_surrogates, self.meter)
            }
            Expression::TemplateLiteral(template) => self.evaluate_template(template),
            Expression::ParenthesizedExpression(inner) => self.evaluate(&inner.expression),
            Expression::UnaryExpression(unary) => self.evaluate_unary(unary),
            Expression::BinaryExpression(_) => {
                let (mut first, mut rest) = (expression, Vec::new());
                while let Expression::BinaryExpression(binary) = first
                    && self.meter.tick()
                {
                    rest.push(binary);
                    first = &binary.left;
                }
                rest.iter().rev().fold(self.evaluate(first), |left, binary| {
                    left.combine(binary.operator, self.evaluate(&binary.right))
                })
            }
            Expression::Identifier(name) => self.evaluate_name(name, &[]),
            _ => match expression.as_member_expression().and_then(|it| access_path(it, self.meter))
            {
                Some((Expression::Identifier(root), steps)) => self.evaluate_name(root, &steps),
                _ => Value::Computed,
            },
        }
    }

    fn evaluate_unary(&mut self, unary: &'a ast::UnaryExpression<'a>) -> Value {
        let apply: fn(f64) -> f64 = match unary.operator {
            UnaryOperator::UnaryPlus => |value| value,
            UnaryOperator::UnaryNegation => |value| -value,
            UnaryOperator::BitwiseNot => |value| (!number::to_int32(value)).into(),
            _ => return Value::Computed,
        };
        match self.evaluate(&unary.argument) {
            Value::Number(value) => Value::Number(apply(value)),
            Value::Foreign => Value::Foreign,
            _ => Value::Computed,
        }
    }

    fn evaluate_template(&mut self, template: &'a ast::TemplateLiteral<'a>) -> Value {
        let mut value = Value::String("".into());
        for (index, quasi) in self.meter.each(&template.quasis).enumerate() {
            let cooked = quasi.value.cooked.map_or("", |text| text.as_str());
            value = value.concatenate(&Value::literal(cooked, quasi.lone_surrogates, self.meter));
            if let Some(expression) = template.expressions.get(index) {
                value = value.concatenate(&self.evaluate(expression));
            }
        }
        value
    }

    fn evaluate_name(&mut self, root: &ast::IdentifierReference<'a>, steps: &[Step<'a>]) -> Value {
        let meaning = self.symbols.resolve(&root.name, root.span.start);
        let entity = match (meaning, root.name.as_str(), steps) {
            (None, "NaN", []) => return Value::Number(f64::NAN),
            (None, "Infinity", []) => return Value::Number(f64::INFINITY),
            (None, ..) => Entity::Foreign,
            (Some(meaning), ..) => self.follow(meaning.symbol, steps),
        };
        let symbol = match entity {
            Entity::Local(symbol) => symbol,
            Entity::Foreign => return Value::Foreign,
            Entity::Property | Entity::Type => return Value::Computed,
        };
        match self.symbols[symbol].kind {
            Kind::EnumMember(of, index) => self.member_value(of, index),
            Kind::Constant(Some(initializer)) => self.constant_value(symbol, initializer),
            _ => Value::Computed,
        }
    }

    fn constant_value(&mut self, symbol: SymbolId, initializer: &'a Expression<'a>) -> Value {
        if let Some(value) = self.constants.variables.get(&symbol) {
            return value.clone();
        }
        // This is what a constant that refers to itself finds.
        self.constants.variables.insert(symbol, Value::Computed);
        let value = self.evaluate(initializer);
        self.charge_for(&value);
        self.constants.variables.insert(symbol, value.clone());
        value
    }
}
