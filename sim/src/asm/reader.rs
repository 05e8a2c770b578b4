//! Runs statements through a front end, and applies the instruments to what comes out.

use super::Options;
use super::front_end::{Encoded, FrontEnd};
use super::log::{Log, Stop};
use super::region::{Line, Region};
use super::script::{Kind, Origin, Statement};
use super::syntax::{InstrumentError, Instruments};
use crate::isa::Instruction;

/// An instruction on its way to a region.
#[derive(Clone)]
pub(super) struct Assembled {
    pub instruction: Instruction,
    pub line: Line,
    /// llvm-mca does not know where it came from, so no marker or instrument reaches it.
    pub is_unlocated: bool,
    /// Why the instruments do not suit it, which matters only if it is to be simulated.
    fault: Option<String>,
}

impl Assembled {
    pub fn add_to(self, region: &mut Region, log: &mut Log) -> Result<(), Stop> {
        if let Some(fault) = self.fault {
            log.error(fault, Origin::at(self.line.place))?;
        }
        region.instructions.push(self.instruction);
        region.lines.push(self.line);
        Ok(())
    }
}

pub(super) struct Reader<'a> {
    front_end: Box<dyn FrontEnd + 'a>,
    options: &'a Options,
    instruments: Option<Box<dyn Instruments + 'a>>,
    latency: Option<u32>,
    /// The previous statement, if it was a `vsetvli`, and its text.
    vector_setting: Option<(Instruction, String)>,
    encoded: Vec<Encoded>,
}

impl<'a> Reader<'a> {
    pub fn new(
        front_end: Box<dyn FrontEnd + 'a>,
        instruments: Option<Box<dyn Instruments + 'a>>,
        options: &'a Options,
    ) -> Self {
        let instruments = instruments.filter(|_| !options.ignore_instruments);
        let encoded = Vec::new();
        Self { front_end, options, instruments, latency: None, vector_setting: None, encoded }
    }

    /// Reads a statement, adding its instructions to `output`. For a label it gives the name by
    /// which instructions refer to it.
    pub fn read(
        &mut self,
        index: usize,
        statement: Statement,
        log: &mut Log,
        output: &mut Vec<Assembled>,
    ) -> Result<Option<String>, Stop> {
        match statement.kind {
            Kind::Label => {
                self.vector_setting = None;
                return Ok(Some(self.front_end.label(index, statement.text)));
            }
            Kind::Marker { is_read_early } => self.instrument(statement, is_read_early, log)?,
            _ => {
                self.vector_setting = None;
                let mut encoded = std::mem::take(&mut self.encoded);
                self.front_end.read(index, statement, log, &mut encoded)?;
                output.extend(encoded.drain(..).map(|each| self.apply(each, statement, log)));
                self.encoded = encoded;
            }
        }
        Ok(None)
    }

    fn apply(&mut self, encoded: Encoded, statement: Statement, log: &mut Log) -> Assembled {
        let Encoded { parsed, encoding } = encoded;
        let (mut instruction, text) = (parsed.instruction, parsed.text);
        let is_unlocated = parsed.is_unlocated && self.options.keeps_upstream_bugs();
        let mut fault = None;
        if !is_unlocated {
            instruction.latency = self.latency;
            if let Some(instruments) = &mut self.instruments {
                fault = instruments.apply(&mut instruction).err();
                if text.starts_with("vsetvli") || text.starts_with("vsetivli") {
                    self.vector_setting = Some((instruction.clone(), text.clone()));
                }
            }
        } else if self.latency.is_some() {
            log.upstream_bug("LLVM-MCA-LATENCY misses the expansions of pseudo-instructions");
        }
        let line = Line { text, encoding, place: statement.origin.place };
        Assembled { instruction, line, is_unlocated, fault }
    }

    fn instrument(&mut self, marker: Statement, is_early: bool, log: &mut Log) -> Result<(), Stop> {
        let text = marker.text;
        if self.options.ignore_instruments || text.starts_with("BEGIN") || text.starts_with("END") {
            return Ok(());
        }
        let (kind, data) = text.split_once([' ', '\t']).unwrap_or((text, ""));
        let data = data.trim();
        if kind == "LATENCY" {
            self.latency = data.parse().ok().filter(|_| !data.starts_with('+'));
            if self.latency.is_none() && !data.is_empty() {
                let message = format!("'{data}' is no latency, so the model's own apply from here");
                log.warning(message, Some(marker.origin));
            }
            return Ok(());
        }
        let outcome = self.instruments.as_mut().map(|instruments| instruments.comment(kind, data));
        let message = match outcome {
            Some(Ok(())) => {
                if is_early && self.options.keeps_upstream_bugs() {
                    self.override_comment(data, log);
                }
                return Ok(());
            }
            Some(Err(InstrumentError::BadData)) if data.is_empty() => {
                format!("Failed to create {kind} instrument with no data")
            }
            Some(Err(InstrumentError::BadData)) => {
                format!("Failed to create {kind} instrument with data: {data}")
            }
            _ if kind.is_empty() => {
                "No instrumentation kind was provided in LLVM-MCA comment".into()
            }
            _ => format!("Unknown instrumentation type in LLVM-MCA comment: {kind}"),
        };
        log.error(message, marker.origin)
    }

    /// llvm-mca sees a comment right after a `vsetvli` before that instruction, which so wins.
    fn override_comment(&mut self, data: &str, log: &mut Log) {
        if let (Some((setting, text)), Some(instruments)) =
            (&mut self.vector_setting, &mut self.instruments)
            && instruments.apply(setting).is_ok()
            && !text.split(", ").any(|operand| operand.eq_ignore_ascii_case(data))
        {
            log.upstream_bug("a vsetvli overrides the instrument comment right after it");
        }
    }
}
