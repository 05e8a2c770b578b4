use std::fmt;

/// A bug of llvm-mca that changes a report, and that `-fix-upstream-bugs` corrects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum UpstreamBug {
    /// An opcode is described once, from its first use. If that has a constant register, or is a
    /// jump where a later one is a call, the later use gets the wrong dependencies or latency.
    FirstUseOfOpcode,
    /// A result that goes to a constant register counts as one more write of the first operand.
    DiscardedResult,
    /// An in-order machine forgets an instruction that finishes while a wider one is issuing.
    LostInstructions,
    /// An instruction retires before the last of its micro-ops has been counted as dispatched.
    NegativeReorderBufferUse,
}

impl fmt::Display for UpstreamBug {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fault = match self {
            Self::FirstUseOfOpcode => {
                "an instruction is timed like the first use of its opcode, which has a constant register"
            }
            Self::DiscardedResult => {
                "a result that goes to the zero register counts as a write of the first operand"
            }
            Self::LostInstructions => {
                "instructions that finish while a wider one is issuing never retire"
            }
            Self::NegativeReorderBufferUse => {
                "the count of reorder buffer entries wraps below zero"
            }
        };
        write!(formatter, "as in llvm-mca, {fault}; -fix-upstream-bugs corrects this")
    }
}
