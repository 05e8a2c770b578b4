//! Reading BHive's rows, which takes `llvm-mc`.

use libtest_mimic::Trial;
use mcasim::Target;
use mcasim::asm::Assembler;

pub fn trials() -> Vec<Trial> {
    let trial = Trial::test("corpus::a_row_that_is_no_code_spoils_no_other", || {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("rows.csv");
        // The third row ends inside an instruction.
        std::fs::write(&path, "\u{feff}01C3,0.5\r\n,0.1\r\n90488b,0.2\r\n90f7d8,0.2\r\n")?;
        let blocks = mcacheck::corpus::read(&[path], &Target::new("x86_64", "skylake", "")?)?;
        let lines: Vec<_> = blocks.iter().map(|block| block.lines.join("; ")).collect();
        assert_eq!(lines, ["addl %eax, %ebx", "nop; negl %eax"]);
        assert!(blocks[1].name.ends_with("rows.csv:4"));
        Ok(())
    });
    vec![trial.with_ignored_flag(Assembler::LlvmMc.llvm_mc().is_err())]
}
