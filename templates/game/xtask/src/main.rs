//! `cargo xtask new`.

fn main() -> std::process::ExitCode {
    graftwork_generators::main()
}
