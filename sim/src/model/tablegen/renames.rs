//! Finds our opcodes in a tree from before LLVM renamed them.

use regex::Regex;

use crate::isa::Architecture;

pub(super) struct Renames(Vec<(Regex, &'static str)>);

impl Renames {
    pub fn of(architecture: Architecture) -> Self {
        let rules = include_str!("former-names.txt").lines().filter_map(|line| {
            let mut words = line.strip_prefix(architecture.name())?.split_whitespace();
            Some((Regex::new(words.next()?).expect("the patterns are tested"), words.next()?))
        });
        Self(rules.collect())
    }

    /// What `look_up` gives for the first former name that it knows.
    pub fn find<T>(&self, name: &str, look_up: impl Fn(&str) -> Option<T>) -> Option<T> {
        let mut name = name.to_owned();
        self.0.iter().find_map(|(pattern, replacement)| {
            name = pattern.replace(&name, *replacement).into_owned();
            look_up(&name)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_opcode_is_found_under_its_former_name() {
        for (architecture, name, former) in [
            (Architecture::X86, "VINSERTF32X4Zrrik", "VINSERTF32x4Zrrk"),
            (Architecture::AArch64, "UDOT_ZZZI_HtoD", "UDOT_ZZZI_D"),
            (Architecture::RiscV, "LR_W_AQRL", "LR_W_AQ_RL"),
        ] {
            let known = |candidate: &str| (candidate == former).then_some(());
            assert_eq!(Renames::of(architecture).find(name, known), Some(()), "{name}");
            assert_eq!(Renames::of(architecture).find("ADD", known), None);
        }
    }
}
