fn main() -> std::process::ExitCode {
    mcasim::cli::main()
}
