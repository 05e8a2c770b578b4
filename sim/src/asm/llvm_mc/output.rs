//! Reads what `llvm-mc --show-inst` prints.

use crate::asm::front_end::Encoded;
use crate::asm::syntax::Parsed;
use crate::isa::{Instruction, InstructionSet, Operand, Register};

/// The input puts the label `<TAG><index>` on the line before each statement.
pub(super) const TAG: &str = "__mcasim_statement_";

/// What llvm-mc made of one statement.
#[derive(Default)]
pub(super) struct Answer {
    pub instructions: Vec<Encoded>,
    pub labels: Vec<String>,
    /// The offset and the message.
    pub error: Option<(usize, String)>,
}

/// Gives an answer for each tag that was reached.
pub(super) fn answers(output: &str, isa: &InstructionSet) -> Result<Vec<Answer>, String> {
    let mut answers: Vec<Answer> = Vec::new();
    // The last lines that were not comments, and the last encoding.
    let (mut printed, mut encoding) = ([""; 4], Vec::new());
    for line in output.lines() {
        if line.starts_with(TAG) {
            answers.push(Answer::default());
            continue;
        }
        let Some(answer) = answers.last_mut() else { continue };
        let (code, comment) = split_comment(line);
        if code.starts_with('\t') {
            printed.rotate_left(1);
            printed[3] = code;
        } else if let Some(label) = code.strip_suffix(':').filter(|_| !code.starts_with(' ')) {
            answer.labels.push(label.trim_matches('"').into());
        }
        if let Some(bytes) = comment.strip_prefix("encoding: [") {
            encoding = bytes.trim_end_matches(']').split(',').filter_map(encoded_byte).collect();
        } else if let Some(rest) = comment.strip_prefix("<MCInst #") {
            let name = rest.split([' ', '>']).nth(1).unwrap_or_default();
            let opcode = isa.opcode_named(name).ok_or_else(|| unknown("opcode", name))?;
            // The Mips printer wraps some instructions in directives.
            let lines = if printed[3] == "\t.set\tpop" { &printed[..] } else { &printed[3..] };
            let text = lines.join("\n").trim_start().into();
            let parsed = Parsed::new(Instruction::new(opcode, []), text);
            answer.instructions.push(Encoded { parsed, encoding: std::mem::take(&mut encoding) });
        } else if let Some(rest) = comment.strip_prefix("<MCOperand ")
            && let Some(last) = answer.instructions.last_mut()
        {
            last.parsed.instruction.operands.push(operand(rest.trim_end_matches('>'), isa)?);
        }
    }
    Ok(answers)
}

/// Files each `<stdin>:line:column: error: message` under its statement.
pub(super) fn add_errors(messages: &str, answers: &mut [Answer]) {
    let error = |line: &str| {
        let (place, message) = line.strip_prefix("<stdin>:")?.split_once(": error: ")?;
        let (line, column) = place.split_once(':')?;
        let from_zero = |number: &str| number.parse::<usize>().ok()?.checked_sub(1);
        Some((from_zero(line)? / 2, from_zero(column)?, message.to_owned()))
    };
    for (statement, offset, message) in messages.lines().filter_map(error) {
        if let Some(answer) = answers.get_mut(statement) {
            answer.error.get_or_insert((offset, message));
        }
    }
}

/// Splits off the comments that describe an instruction, whatever sign starts them.
fn split_comment(line: &str) -> (&str, &str) {
    let start = [" encoding: [", " <MCInst #", "  <MCOperand "].iter().find_map(|it| line.find(it));
    let Some(start) = start else { return (line, "") };
    let code = line[..start].trim_end_matches(['#', '@', ';', '/']).trim_end_matches(' ');
    (code, line[start..].trim_start())
}

/// `0x40`, `0x40'A'`, `0b0100AAAA` or `A`. Letters are bits left to the linker, zero until then.
fn encoded_byte(text: &str) -> Option<u8> {
    match text.split_at_checked(2) {
        Some(("0x", digits)) => u8::from_str_radix(digits.get(..2)?, 16).ok(),
        Some(("0b", bits)) => {
            Some(bits.bytes().fold(0, |all, bit| all << 1 | u8::from(bit == b'1')))
        }
        _ => (!text.is_empty()).then_some(0),
    }
}

fn operand(text: &str, isa: &InstructionSet) -> Result<Operand, String> {
    let operand = text.split_once(':').and_then(|(kind, value)| match kind {
        "Reg" if value.is_empty() => Some(Operand::Register(Register::NONE)),
        "Reg" => isa.register_named(value).map(Operand::Register),
        "Imm" => value.parse().ok().map(Operand::Immediate),
        "SFPImm" | "DFPImm" => value.parse().ok().map(f64::to_bits).map(Operand::Float),
        "Expr" => Some(Operand::Expression),
        _ => None,
    });
    operand.ok_or_else(|| unknown("operand", text))
}

fn unknown(what: &str, name: &str) -> String {
    format!("llvm-mc gave the unknown {what} '{name}'")
}
