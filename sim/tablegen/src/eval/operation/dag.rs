use std::rc::Rc;

use super::Call;
use crate::error::{Result, fault};
use crate::eval::Evaluator;
use crate::eval::convert::index_below;
use crate::operator::DagOperator;
use crate::value::{Argument, Dag, Value};

fn name_of(argument: &Argument) -> Value {
    argument.name.clone().map_or(Value::Unset, Value::String)
}

impl Evaluator<'_> {
    pub(super) fn on_dags(&mut self, operator: DagOperator, call: &Call) -> Result<Value> {
        match operator {
            DagOperator::Build => self.build_dag(call),
            DagOperator::Concat => self.concatenate_dags(call),
            DagOperator::GetOperator => {
                let value = self.dag_operand(call, 0)?.operator.value.clone();
                match call.of_type {
                    Some(wanted) => self.convert(value, wanted, call.at),
                    None => Ok(value),
                }
            }
            DagOperator::GetOperatorName => Ok(name_of(&self.dag_operand(call, 0)?.operator)),
            DagOperator::GetName => {
                let (dag, index) = self.dag_and_key(call)?;
                Ok(name_of(&dag.arguments[index]))
            }
            DagOperator::GetArgument => {
                let (dag, index) = self.dag_and_key(call)?;
                let wanted = call.of_type.expect("the parser asks for a type");
                let value = self.try_convert(&dag.arguments[index].value, wanted, call.at)?;
                Ok(value.unwrap_or(Value::Unset))
            }
            DagOperator::SetOperator => {
                let dag = self.dag_operand(call, 0)?;
                let operator = Argument { value: call.values[1].clone(), name: None };
                self.admit(Value::dag(operator, dag.arguments.clone()), call.at)
            }
            DagOperator::SetOperatorName => {
                let dag = self.dag_operand(call, 0)?;
                let name = self.as_name(&call.values[1], call)?;
                let operator = Argument { name, ..dag.operator.clone() };
                self.admit(Value::dag(operator, dag.arguments.clone()), call.at)
            }
            DagOperator::SetArgument | DagOperator::SetName => {
                let (dag, index) = self.dag_and_key(call)?;
                let mut arguments = dag.arguments.clone();
                if operator == DagOperator::SetName {
                    arguments[index].name = self.as_name(&call.values[2], call)?;
                } else {
                    arguments[index].value = call.values[2].clone();
                }
                self.admit(Value::dag(dag.operator.clone(), arguments), call.at)
            }
        }
    }

    fn as_name(&mut self, value: &Value, call: &Call) -> Result<Option<Rc<str>>> {
        match value {
            Value::String(name) => Ok(Some(name.clone())),
            Value::Unset => Ok(None),
            other => Err(self.mismatch("a string or ?", other, call.at)),
        }
    }

    /// The first operand, and the index of the argument that the second names or numbers.
    fn dag_and_key<'c>(&mut self, call: &'c Call) -> Result<(&'c Dag, usize)> {
        let dag = self.dag_operand(call, 0)?;
        let Value::String(name) = &call.values[1] else {
            return Ok((
                dag,
                index_below(self.int_operand(call, 1)?, dag.arguments.len(), call.at)?,
            ));
        };
        self.charge(dag.arguments.len(), call.at)?;
        let index = dag.arguments.iter().position(|argument| argument.name.as_ref() == Some(name));
        Ok((dag, index.ok_or_else(|| fault(call.at, format!("the dag has no argument ${name}")))?))
    }

    fn build_dag(&mut self, call: &Call) -> Result<Value> {
        let mut list_or_unset = |index: usize| match call.values[index] {
            Value::Unset => Ok(None),
            _ => self.list_operand(call, index).map(Some),
        };
        let (values, names) = (list_or_unset(1)?, list_or_unset(2)?);
        if values.zip(names).is_some_and(|(values, names)| values.len() != names.len()) {
            return Err(fault(call.at, "the arguments and their names differ in number"));
        }
        let arguments = (0..values.or(names).map_or(0, <[_]>::len)).map(|index| {
            let name = self.as_name(names.map_or(&Value::Unset, |names| &names[index]), call)?;
            Ok(Argument {
                value: values.map_or(Value::Unset, |values| values[index].clone()),
                name,
            })
        });
        let operator = Argument { value: call.values[0].clone(), name: None };
        let dag = Value::dag(operator, arguments.collect::<Result<_>>()?);
        self.admit(dag, call.at)
    }

    fn concatenate_dags(&mut self, call: &Call) -> Result<Value> {
        let mut operator = Argument { value: Value::Unset, name: None };
        let mut arguments = Vec::new();
        for index in 0..call.values.len() {
            let dag = self.dag_operand(call, index)?;
            self.charge(call.values[index].extent().elements, call.at)?;
            if operator.value == Value::Unset {
                operator.value = dag.operator.value.clone();
            } else if dag.operator.value != Value::Unset && dag.operator.value != operator.value {
                return Err(fault(call.at, "these dags have different operators"));
            }
            operator.name = operator.name.or_else(|| dag.operator.name.clone());
            arguments.extend_from_slice(&dag.arguments);
        }
        self.admit(Value::dag(operator, arguments), call.at)
    }
}
