//! The `toolfold` command.

fn main() -> std::process::ExitCode {
    toolfold::cli::main()
}
