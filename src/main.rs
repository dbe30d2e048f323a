#[cfg(not(target_arch = "wasm32"))]
fn main() -> std::process::ExitCode {
    leaseline::cli::main()
}

#[cfg(target_arch = "wasm32")]
fn main() {
    leaseline::web::start();
}

/// With the standard allocator, the memory of a long session grows in steps of megabytes.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
