use crate::isa::{InstructionSet, Register};
use crate::model::Machine;

/// How a machine renames each register.
pub(super) struct Renaming(Vec<Rule>);

#[derive(Clone, Copy)]
pub(super) struct Rule {
    /// 0 is the default file, and the machine's files follow it.
    pub file: u16,
    pub cost: u32,
    /// The enclosing register that is renamed in its place, or itself.
    pub renamed_as: Register,
    pub allows_move_elimination: bool,
}

impl Renaming {
    pub fn new(isa: &InstructionSet, machine: &Machine) -> Self {
        let unlisted = |number| Rule {
            file: 0,
            cost: 1,
            renamed_as: Register(number as u16),
            allows_move_elimination: false,
        };
        let mut rules: Vec<Rule> = (0..isa.registers().len()).map(unlisted).collect();
        for (file, description) in (1..).zip(&machine.register_files) {
            for cost in &description.costs {
                for &register in &isa.register_classes()[cost.register_class.into()].members {
                    let rule = Rule {
                        file,
                        cost: cost.physical_registers,
                        renamed_as: register,
                        allows_move_elimination: cost.allows_move_elimination,
                    };
                    rules[usize::from(register.0)] = rule;
                    for part in &isa.register(register).sub_registers {
                        let inherited = &mut rules[usize::from(part.0)];
                        if inherited.file == 0 {
                            *inherited = rule;
                        }
                    }
                }
            }
        }
        Self(rules)
    }

    pub fn rule(&self, register: Register) -> Rule {
        self.0[usize::from(register.0)]
    }
}
