#[cfg(not(target_arch = "wasm32"))]
fn main() -> std::process::ExitCode {
    leaseline::cli::main()
}

#[cfg(target_arch = "wasm32")]
fn main() {
    leaseline::web::start();
}
