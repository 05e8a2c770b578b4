//! A model, a program and flags, ready to simulate.

use std::fmt;

use mcasim::Target;
use mcasim::cli::{Command, Output, Settings};
use mcasim::engine::{Block, Lowering, Options};
use mcasim::model::ModelSource;

use super::genes::genes;
use super::model::Model;
use super::program::{Knobs, Line};

const TRIPLE: &str = "x86_64";
const CPU: &str = "haswell";

genes! {
    struct Scenario {
        more_lines: Vec<Line>,
        last_line: Line,
        knobs: Knobs,
        model: Model,
    }
}

impl Model {
    pub fn target(&self) -> Target {
        let source = ModelSource::yaml(self.file().to_string());
        Target::with_model_source(TRIPLE, CPU, "", &source)
            .unwrap_or_else(|error| panic!("{error}"))
    }
}

impl Scenario {
    /// Runs mcasim with the scenario's flags and these.
    pub fn run(&self, target: &Target, flags: &[&str]) -> Output {
        let flags = self.knobs.flags().into_iter().chain(flags.iter().map(|&flag| flag.into()));
        Command::new(flags).target(target.clone()).input(self.lines().join("\n")).run()
    }

    pub fn lower(&self) -> (Block, Options) {
        let target = self.model.target();
        let options = Settings::parse(self.knobs.flags()).unwrap().engine().clone();
        let text = self.lines().join("\n");
        let program =
            mcasim::asm::assemble(&target, "scenario", &text, &Default::default()).unwrap();
        let block =
            Lowering::new(&target, &options).lower(&program.regions[0].instructions).unwrap();
        (block, options)
    }

    fn lines(&self) -> Vec<String> {
        self.more_lines.iter().chain([&self.last_line]).map(Line::text).collect()
    }
}

/// A scenario on which a property fails prints as a case.
impl fmt::Debug for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "\ntriple: {TRIPLE}\ncpu: {CPU}\nflags: [{}]", self.knobs.flags().join(", "))?;
        writeln!(f, "model: {}\nasm: |\n  {}", self.model.file(), self.lines().join("\n  "))
    }
}
