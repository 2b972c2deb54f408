fn main() -> std::process::ExitCode {
    seawall::internal::main()
}
