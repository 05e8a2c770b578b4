use super::*;

const TWO_FUNCTIONS: &str = r#"
    .file 1 "/src" "lib/sums.c"
    .type rows, @function
rows:
.L2: xorl %eax, %eax
    .loc 1 8 5
.L3: addl (%rdi), %eax
    .loc 1 7 3
    decl %ecx
    jne .L3
    decl %edx
    jne .L2
    ret
    .type visit, @function
visit:
    jmp .L6
.L5: call report
    decl %ebx
    js .L7
.L6: testl %ebx, %ebx
    jne .L5
.L7: ret"#;

fn with_loops() -> Options {
    options(|it| it.loops = true)
}

#[test]
fn innermost_loops_are_named_for_function_label_and_line() {
    let expected = [
        "[rows:.L3 (sums.c:7)] addl (%rdi), %eax; decl %ecx; jne .L3",
        "[visit:.L5] callq report; decl %ebx; js .L7; testl %ebx, %ebx; jne .L5",
    ];
    let program = check_with(X86, &with_loops(), TWO_FUNCTIONS, &expected);
    let notes = |region: usize| program.regions[region].found_loop.as_ref().unwrap().notes();
    assert!(notes(0).is_empty());
    assert!(notes(1)[0].contains("1 call;") && notes(1)[1].contains("1 inner branch;"));
}

#[test]
fn a_function_narrows_the_search_and_hides_faults_elsewhere() {
    let text = TWO_FUNCTIONS.replace("call report", "bogus");
    let mut options = options(|it| it.function = Some("rows".into()));
    assert_eq!(assemble(X86, &options, &text).unwrap().regions[0].lines.len(), 7);
    options.loops = true;
    assert_eq!(assemble(X86, &options, &text).unwrap().regions.len(), 1);
    options.function = Some("vist".into());
    check_error_with(X86, &options, &text, &["no function is named 'vist'; did you mean 'visit'?"]);
}

#[test]
fn a_backward_jump_is_not_enough() {
    let cold_block = "f: jne .L2\n.L1: ret\n.L2: incl %eax\njmp .L1";
    let after_abort = "f: jne .L2\n.L1: call abort@PLT\n.L2: jmp .L1";
    let tail_calls = ".globl f\n.globl g\nf: incl %eax\njmp g\ng: decl %eax\njmp f";
    for text in [cold_block, after_abort, tail_calls] {
        check_error_with(X86, &with_loops(), text, &["no loops found"]);
    }
}

#[test]
fn a_switch_leads_to_its_cases() {
    let text = "f:\n.L1: jmp *%rax\n.L2: incl %ebx\njmp .L1\n.L3: ret";
    check_with(X86, &with_loops(), text, &["[f:.L1] jmpq *%rax; incl %ebx; jmp .L1"]);
}

#[test]
fn handwritten_loops_need_no_directives() {
    let text = "count: mov x1, #9\nagain: sub x1, x1, #1\ncbnz x1, again\nret\nspin:\n1: ldr x0, [x0]\ntbz x0, #0, 1b";
    let expected = [
        "[count:again] sub x1, x1, #1; cbnz x1, again",
        "[spin:1] ldr x0, [x0]; tbz w0, #0, .Ltmp0",
    ];
    check_with(AARCH64, &with_loops(), text, &expected);
}

#[test]
fn a_riscv_loop_keeps_its_pseudo_instructions() {
    let text = "f:\n.L1: li a1, 0x7000000\nbeqz a0, .L2\nj .L1\n.L2: tail g";
    check_with(RISCV, &with_loops(), text, &["[f:.L1] lui a1, 28672; beqz a0, .L2; j .L1"]);
}
