use std::cmp::Ordering;

use super::Call;
use crate::error::{Result, fault};
use crate::eval::{Context, Evaluator};
use crate::operator::{Arithmetic, Comparison};
use crate::source::Position;
use crate::syntax::ExprId;
use crate::value::Value;

impl Evaluator<'_> {
    pub(super) fn arithmetic(
        &mut self,
        operator: Arithmetic,
        operands: &[ExprId],
        context: Context,
        at: Position,
    ) -> Result<i64> {
        let mut total = self.int(operands[0], context)?;
        let combine: fn(i64, i64) -> Option<i64> = match operator {
            Arithmetic::Not => return Ok((total == 0).into()),
            Arithmetic::LogTwo => {
                let logarithm = total.checked_ilog2().map(i64::from);
                return logarithm.ok_or_else(|| fault(at, format!("{total} has no logarithm")));
            }
            Arithmetic::Add => |left, right| Some(left.wrapping_add(right)),
            Arithmetic::Sub => |left, right| Some(left.wrapping_sub(right)),
            Arithmetic::Mul => |left, right| Some(left.wrapping_mul(right)),
            Arithmetic::Div => i64::checked_div,
            Arithmetic::And => |left, right| Some(left & right),
            Arithmetic::Or => |left, right| Some(left | right),
            Arithmetic::Xor => |left, right| Some(left ^ right),
            Arithmetic::Shl => |left, count| left.checked_shl(count.try_into().ok()?),
            Arithmetic::Sra => |left, count| left.checked_shr(count.try_into().ok()?),
            Arithmetic::Srl => {
                |left, count| Some((left as u64).checked_shr(count.try_into().ok()?)? as i64)
            }
        };
        for &operand in &operands[1..] {
            if matches!((operator, total), (Arithmetic::And, 0) | (Arithmetic::Or, -1)) {
                break;
            }
            let next = self.int(operand, context)?;
            total = combine(total, next)
                .ok_or_else(|| fault(at, format!("this is undefined for {total} and {next}")))?;
        }
        Ok(total)
    }

    pub(super) fn compare(&mut self, operator: Comparison, call: &Call) -> Result<Value> {
        let is_equality = matches!(operator, Comparison::Eq | Comparison::Ne);
        let order = match call.values[0] {
            Value::String(_) => self.text_operand(call, 0)?.cmp(self.text_operand(call, 1)?),
            Value::Record(left) if is_equality => {
                left.cmp(&self.operand(call, 1, "a record", Value::as_record)?)
            }
            _ => self.int_operand(call, 0)?.cmp(&self.int_operand(call, 1)?),
        };
        let holds = match operator {
            Comparison::Eq => Ordering::is_eq,
            Comparison::Ne => Ordering::is_ne,
            Comparison::Lt => Ordering::is_lt,
            Comparison::Le => Ordering::is_le,
            Comparison::Gt => Ordering::is_gt,
            Comparison::Ge => Ordering::is_ge,
        };
        Ok(Value::flag(holds(order)))
    }
}
