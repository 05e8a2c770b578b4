use rustc_hash::FxHashSet;

use super::Call;
use crate::error::{Result, fault};
use crate::eval::Evaluator;
use crate::operator::ListOperator;
use crate::value::Value;

impl Evaluator<'_> {
    pub(super) fn on_lists(&mut self, operator: ListOperator, call: &Call) -> Result<Value> {
        let items = match operator {
            ListOperator::Size => return Ok(Value::Int(self.size(call)? as i64)),
            ListOperator::Empty => return Ok(Value::flag(self.size(call)? == 0)),
            ListOperator::Head => return Ok(self.head_and_tail(call)?.0.clone()),
            ListOperator::Tail => self.head_and_tail(call)?.1.to_vec(),
            ListOperator::Concat => {
                let lists = (0..call.values.len()).map(|index| self.list_operand(call, index));
                let lists = lists.collect::<Result<Vec<_>>>()?;
                self.reserve(lists.iter().map(|list| list.len()).sum(), call.at)?;
                lists.concat()
            }
            ListOperator::Flatten => {
                self.charge(call.values[0].extent().elements, call.at)?;
                let items = self.list_operand(call, 0)?.iter();
                let inner =
                    items.flat_map(|item| item.as_list().unwrap_or(std::slice::from_ref(item)));
                inner.cloned().collect()
            }
            ListOperator::Remove => {
                self.charge(call.values.iter().map(|list| list.extent().elements).sum(), call.at)?;
                let as_compared = |item: &Value| item.as_int().map_or(item.clone(), Value::Int);
                let unwanted: FxHashSet<_> =
                    self.list_operand(call, 1)?.iter().map(as_compared).collect();
                let items = self.list_operand(call, 0)?.iter();
                items.filter(|item| !unwanted.contains(&as_compared(item))).cloned().collect()
            }
            ListOperator::Splat => {
                let count =
                    self.operand(call, 1, "a count", |count| count.as_int()?.try_into().ok())?;
                self.reserve(count, call.at)?;
                vec![call.values[0].clone(); count]
            }
            ListOperator::Range => self.range(call)?,
        };
        self.admit(Value::list(items), call.at)
    }

    fn size(&mut self, call: &Call) -> Result<usize> {
        self.operand(call, 0, "a list, a string or a dag", |value| match value {
            Value::List(items) => Some(items.len()),
            Value::String(text) => Some(text.len()),
            Value::Dag(dag) => Some(dag.arguments.len()),
            _ => None,
        })
    }

    fn head_and_tail<'c>(&mut self, call: &'c Call) -> Result<(&'c Value, &'c [Value])> {
        self.operand(call, 0, "a list that is not empty", |list| list.as_list()?.split_first())
    }

    fn range(&mut self, call: &Call) -> Result<Vec<Value>> {
        let (start, end) = match &call.values[..] {
            [Value::List(items)] => (0, items.len() as i64),
            [_] => (0, self.int_operand(call, 0)?),
            _ => (self.int_operand(call, 0)?, self.int_operand(call, 1)?),
        };
        let step = self.optional_int_operand(call, 2)?.unwrap_or(1);
        if step == 0 {
            return Err(fault(call.at, "the step of a range is 0"));
        }
        let is_empty = (start < end) != (step > 0);
        let count = if is_empty { 0 } else { start.abs_diff(end).div_ceil(step.unsigned_abs()) };
        self.reserve(count.try_into().unwrap_or(usize::MAX), call.at)?;
        let numbers = (0..count as i64).map(|index| start.wrapping_add(index.wrapping_mul(step)));
        Ok(numbers.map(Value::Int).collect())
    }
}
