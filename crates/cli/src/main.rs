//! The program `tautcloth`.

fn main() -> std::process::ExitCode {
    tautcloth_cli::run(std::env::args_os().collect()).into()
}
