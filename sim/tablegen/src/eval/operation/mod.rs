//! The bang operators, a file for each kind of operand.

mod dag;
mod list;
mod number;
mod text;
mod types;

use std::rc::Rc;

use super::{Context, Evaluator};
use crate::error::Result;
use crate::operator::Operator;
use crate::source::Position;
use crate::syntax::{ExprId, TypeId};
use crate::value::{Dag, Value};

/// An operator's evaluated operands.
struct Call<'a> {
    values: Vec<Value>,
    operands: &'a [ExprId],
    of_type: Option<TypeId>,
    at: Position,
}

impl Evaluator<'_> {
    pub(super) fn operate(
        &mut self,
        operator: Operator,
        of_type: Option<TypeId>,
        operands: &[ExprId],
        context: Context,
        at: Position,
    ) -> Result<Value> {
        let mut call = || {
            self.evaluate_all(operands, context).map(|values| Call {
                values,
                operands,
                of_type,
                at,
            })
        };
        match operator {
            Operator::If => {
                let holds = self.int(operands[0], context)? != 0;
                self.evaluate(operands[if holds { 1 } else { 2 }], context)
            }
            Operator::Arithmetic(operator) => {
                self.arithmetic(operator, operands, context, at).map(Value::Int)
            }
            Operator::Comparison(operator) => call().and_then(|call| self.compare(operator, &call)),
            Operator::Text(operator) => call().and_then(|call| self.on_text(operator, &call)),
            Operator::List(operator) => call().and_then(|call| self.on_lists(operator, &call)),
            Operator::Dag(operator) => call().and_then(|call| self.on_dags(operator, &call)),
            Operator::Type(operator) => {
                call().and_then(|call| self.on_types(operator, &call, context.horizon))
            }
        }
    }

    fn operand<'c, T>(
        &mut self,
        call: &'c Call,
        index: usize,
        wanted: &str,
        view: impl FnOnce(&'c Value) -> Option<T>,
    ) -> Result<T> {
        let (value, at) = (&call.values[index], self.program.position(call.operands[index]));
        view(value).ok_or_else(|| self.mismatch(wanted, value, at))
    }

    fn int_operand(&mut self, call: &Call, index: usize) -> Result<i64> {
        self.operand(call, index, "a number", Value::as_int)
    }

    fn optional_int_operand(&mut self, call: &Call, index: usize) -> Result<Option<i64>> {
        (index < call.values.len()).then(|| self.int_operand(call, index)).transpose()
    }

    fn text_operand<'c>(&mut self, call: &'c Call, index: usize) -> Result<&'c Rc<str>> {
        let text = self.operand(call, index, "a string", |value| match value {
            Value::String(text) => Some(text),
            _ => None,
        })?;
        self.charge(text.len() / 16, call.at)?;
        Ok(text)
    }

    fn list_operand<'c>(&mut self, call: &'c Call, index: usize) -> Result<&'c [Value]> {
        self.operand(call, index, "a list", Value::as_list)
    }

    fn dag_operand<'c>(&mut self, call: &'c Call, index: usize) -> Result<&'c Dag> {
        self.operand(call, index, "a dag", Value::as_dag)
    }
}
