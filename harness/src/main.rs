fn main() -> std::process::ExitCode {
    mcacheck::cli::main()
}
