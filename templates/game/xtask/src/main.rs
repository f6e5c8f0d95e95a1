//! `cargo xtask new` and `cargo xtask dist`.

fn main() -> std::process::ExitCode {
    graftwork_generators::main()
}
