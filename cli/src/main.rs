//! The `whk` program.

fn main() -> std::process::ExitCode {
    whk::run(std::env::args_os()).into()
}
