//! Assembly text to regions of instructions.

mod cursor;
mod diagnostic;
mod expr;
mod front_end;
mod lexer;
mod limits;
mod listing;
mod llvm_mc;
mod log;
mod loops;
mod markers;
mod native;
mod options;
mod preprocess;
mod reader;
mod region;
mod sampler;
mod script;
mod source;
mod symbols;
mod syntax;

#[doc(hidden)]
pub mod aarch64;
#[doc(hidden)]
pub mod forms;
#[doc(hidden)]
pub mod riscv;
#[doc(hidden)]
pub mod x86;

pub use diagnostic::{Diagnostic, Errors, Location, Severity};
pub use options::{Assembler, Options};
pub use region::{Line, Loop, Program, Region, SourceLine};
pub use sampler::{Sample, Sampler};
pub use source::read;

use crate::Target;
use crate::isa::Architecture;
use crate::target::ObjectFormat;
use front_end::FrontEnd;
use llvm_mc::LlvmMc;
use log::{Log, Stop};
use native::Native;
use reader::Reader;
use script::{Script, Statement};
use syntax::{Instruments, Style, Syntax};

/// Reads `text`, assembly or an `objdump -d` listing, for `target`. Messages call it `name`.
///
/// # Errors
/// If a statement, a marker or an instrument is wrong, or there is no instruction.
pub fn assemble(
    target: &Target,
    name: &str,
    text: &str,
    options: &Options,
) -> Result<Program, Errors> {
    let mut log = Log::new(options.skip_parse_failures);
    match regions(target, name, text, options, &mut log) {
        Ok((regions, output_variant)) => {
            let (diagnostics, sources) = log.finish();
            Ok(Program { regions, output_variant, diagnostics, sources })
        }
        Err(Stop) => Err(log.into_errors()),
    }
}

/// RISC-V's `add a0, a0, tp, %tprel_add(x)` is a plain `add` to the CPU, but has an opcode of its
/// own that no model schedules, so llvm-mca refuses code that uses thread-local storage.
pub(crate) fn schedule_thread_local_adds(target: &Target, regions: &mut [Region]) {
    let Some(annotated) = target.isa().opcode_named("PseudoAddTPRel") else { return };
    let instructions = regions.iter_mut().flat_map(|region| &mut region.instructions);
    for instruction in instructions.filter(|instruction| instruction.opcode == annotated) {
        instruction.scheduled_as = target.isa().opcode_named("ADD");
    }
}

/// Gives the regions, and the dialect they are printed in.
fn regions(
    target: &Target,
    name: &str,
    text: &str,
    options: &Options,
    log: &mut Log,
) -> Result<(Vec<Region>, u32), Stop> {
    let script = script(target, name, text, options, log)?;
    let variant = output_variant(target, &script, options).map_err(|it| log.stop(it, None))?;
    let front_end =
        front_end(target, &script, options, variant).map_err(|it| log.stop(it, None))?;
    let mut reader = Reader::new(front_end, target_instruments(target), options);
    let regions = match options.uses_markers() {
        true => markers::regions(&script, &mut reader, log)?,
        false => loops::regions(target, &script, options, &mut reader, log)?,
    };
    log.check()?;
    if regions.iter().all(|region| region.instructions.is_empty()) {
        return Err(log.stop("no assembly instructions found.", None));
    }
    Ok((regions, variant))
}

fn script(
    target: &Target,
    name: &str,
    text: &str,
    options: &Options,
    log: &mut Log,
) -> Result<Script, Stop> {
    let architecture = target.architecture();
    let is_listing = listing::is_listing(text, architecture);
    let is_native =
        [Architecture::X86, Architecture::AArch64, Architecture::RiscV].contains(&architecture);
    if text.starts_with("\x7fELF") {
        Err(log.stop(format!("{name} is an ELF file; pass the output of objdump -d on it"), None))
    } else if !is_native && (is_listing || options.loops) {
        let subject = if is_listing { "listings are read" } else { "-loops works" };
        Err(log.stop(format!("{subject} only for x86, AArch64 and RISC-V"), None))
    } else if is_listing {
        listing::read(architecture, name, text, options, log)
    } else {
        preprocess::run(target, name, text, log)
    }
}

/// Unless told otherwise, llvm-mca prints everything in the dialect that the input ends in.
fn output_variant(target: &Target, script: &Script, options: &Options) -> Result<u32, String> {
    let chosen_by = |statement: Statement| {
        [".att_syntax", ".intel_syntax"].iter().position(|it| statement.directive(it).is_some())
    };
    let (last_read, highest) = match target.architecture() {
        Architecture::X86 => {
            let last_choice = script.iter().rev().find_map(chosen_by);
            (last_choice.map_or(options.intel_syntax.into(), |choice| choice as u32), 1)
        }
        Architecture::AArch64 => ((target.object_format() == ObjectFormat::MachO).into(), 1),
        Architecture::Arm => (0, 0),
        _ => (0, u32::MAX),
    };
    match options.output_variant.unwrap_or(last_read) {
        variant if variant <= highest => Ok(variant),
        variant => Err(format!(
            "unable to create instruction printer for target triple '{}' with assembly variant \
             {variant}.",
            target.triple()
        )),
    }
}

fn front_end<'a>(
    target: &'a Target,
    script: &Script,
    options: &Options,
    variant: u32,
) -> Result<Box<dyn FrontEnd + 'a>, String> {
    let style = Style {
        variant: Some(variant),
        hex_immediates: options.hex_immediates,
        intel_input: options.intel_syntax,
    };
    let wants_native = options.assembler == Assembler::Default && !options.encodings;
    Ok(match wants_native.then(|| native_syntax(target, &style)).flatten() {
        Some(syntax) => Box::new(Native::new(syntax, target, options)),
        None => Box::new(LlvmMc::run(target, script, options, variant)?),
    })
}

/// The built-in syntax of the target, if it has one.
fn native_syntax<'a>(target: &'a Target, style: &Style) -> Option<Box<dyn Syntax + 'a>> {
    match target.architecture() {
        Architecture::X86 => Some(x86::syntax(target, style)),

        Architecture::AArch64 => Some(Box::new(aarch64::Parser::new(target, style))),

        Architecture::RiscV => Some(Box::new(riscv::Parser::new(target, style))),

        _ => None,
    }
}

fn target_instruments(target: &Target) -> Option<Box<dyn Instruments + '_>> {
    match target.architecture() {
        Architecture::RiscV => Some(Box::new(riscv::VectorInstruments::new(target.isa()))),
        _ => None,
    }
}
