//! Where control goes after each instruction.

use crate::Target;
use crate::asm::reader::Assembled;
use crate::isa::{Architecture, Instruction, InstructionSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flow<'a> {
    Next,
    /// As `Next`, but perhaps only there to align what follows.
    Padding,
    Call,
    Jump(&'a str),
    /// To the label, or to the next instruction.
    Branch(&'a str),
    /// To an address in a register or a table.
    Switch,
    /// Out of the function.
    Leave,
}

impl<'a> Flow<'a> {
    pub fn label(self) -> Option<&'a str> {
        match self {
            Self::Jump(label) | Self::Branch(label) => Some(label),
            _ => None,
        }
    }

    pub fn falls_through(self) -> bool {
        !matches!(self, Self::Jump(_) | Self::Switch | Self::Leave)
    }
}

pub(super) fn classify<'a>(target: &Target, code: &'a [Assembled]) -> Vec<Flow<'a>> {
    let isa = target.isa();
    let mut previous = "";
    let flows = code.iter().map(|Assembled { instruction, line, .. }| {
        let opcode = isa.opcode(instruction.opcode).name.as_str();
        let label = last_operand(&line.text);
        let flow = match target.architecture() {
            Architecture::X86 => x86(opcode, label, register(isa, instruction, 0)),
            Architecture::AArch64 => aarch64(opcode, label),
            _ => riscv(opcode, label, [0, 1].map(|it| register(isa, instruction, it)), previous),
        };
        previous = opcode;
        match flow {
            Flow::Call if never_returns(label) => Flow::Leave,
            Flow::Next if line.text == "nop" => Flow::Padding,
            _ => flow,
        }
    });
    flows.collect()
}

fn register<'a>(isa: &'a InstructionSet, instruction: &Instruction, operand: usize) -> &'a str {
    instruction.register(operand).map_or("", |register| &isa.register(register).name)
}

fn last_operand(text: &str) -> &str {
    let operand = match text.strip_suffix('"') {
        Some(quoted) => quoted.rsplit('"').next(),
        None => text.rsplit([' ', '\t']).next(),
    };
    operand.unwrap_or_default()
}

fn starts_with_any(opcode: &str, stems: &[&str]) -> bool {
    stems.iter().any(|stem| opcode.starts_with(stem))
}

fn x86<'a>(opcode: &str, label: &'a str, base: &str) -> Flow<'a> {
    let is = |stems| starts_with_any(opcode, stems);
    match opcode {
        _ if is(&["JMP_"]) => Flow::Jump(label),
        _ if is(&["JCC_", "JCXZ", "JECXZ", "JRCXZ", "LOOP"]) => Flow::Branch(label),
        _ if is(&["JMP"]) && base == "RIP" => Flow::Leave,
        _ if is(&["JMP"]) => Flow::Switch,
        _ if is(&["CALL", "FARCALL"]) => Flow::Call,
        _ if is(&["RET", "LRET", "IRET", "SYSRET", "FARJMP", "TRAP", "UD1", "INT3"]) => Flow::Leave,
        _ if is(&["NOOP", "XCHG16ar", "CS_PREFIX", "DATA16_PREFIX"]) => Flow::Padding,
        _ => Flow::Next,
    }
}

fn aarch64<'a>(opcode: &str, label: &'a str) -> Flow<'a> {
    match opcode {
        "B" => Flow::Jump(label),
        "Bcc" | "BCcc" => Flow::Branch(label),
        "BR" | "BRAA" | "BRAAZ" | "BRAB" | "BRABZ" => Flow::Switch,
        "BL" | "BLR" | "BLRAA" | "BLRAAZ" | "BLRAB" | "BLRABZ" => Flow::Call,
        "BRK" | "UDF" => Flow::Leave,
        _ if starts_with_any(opcode, &["RET", "ERET"]) => Flow::Leave,
        _ if starts_with_any(opcode, &["CB", "TBZ", "TBNZ"]) => Flow::Branch(label),
        _ => Flow::Next,
    }
}

fn riscv<'a>(opcode: &str, label: &'a str, registers: [&str; 2], previous: &str) -> Flow<'a> {
    // After `auipc` the address is fixed: that is how a disassembly shows a tail call.
    let indirect =
        |base| if base == "X1" || previous == "AUIPC" { Flow::Leave } else { Flow::Switch };
    match (opcode, registers) {
        ("C_J", _) | ("JAL", ["X0", _]) => Flow::Jump(label),
        ("C_JR", [base, _]) | ("JALR", ["X0", base]) => indirect(base),
        ("JAL" | "JALR" | "C_JAL" | "C_JALR" | "PseudoCALL" | "PseudoCALLReg", _) => Flow::Call,
        ("PseudoTAIL" | "MRET" | "SRET" | "UNIMP" | "C_UNIMP" | "EBREAK" | "C_EBREAK", _) => {
            Flow::Leave
        }
        ("CM_POPRET" | "CM_POPRETZ", _) => Flow::Leave,
        // It is printed with its scratch register last.
        ("PseudoJump", _) => Flow::Leave,
        ("C_BEQZ" | "C_BNEZ", _) => Flow::Branch(label),
        _ if starts_with_any(opcode, &["BEQ", "BNE", "BLT", "BGE"]) => Flow::Branch(label),
        _ => Flow::Next,
    }
}

/// Compilers put any code after such a call, and falling into it could close a false cycle.
fn never_returns(callee: &str) -> bool {
    #[rustfmt::skip]
    const NAMES: [&str; 12] = [
        "abort", "exit", "Exit", "longjmp", "siglongjmp", "assert_fail", "assert_rtn",
        "stack_chk_fail", "chk_fail", "cxa_throw", "cxa_rethrow", "Unwind_Resume",
    ];
    const MANGLED: [&str; 3] = ["__throw_", "9panicking", "_index_fail"];
    let name = callee.split('@').next().unwrap_or_default().trim_start_matches(['*', '_']);
    NAMES.contains(&name) || MANGLED.iter().any(|part| name.contains(part))
}
