//! Sets `for_speed` unless the engine is compiled for size, where forced inlining would only add to the download.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(for_speed)");
    if std::env::var("OPT_LEVEL").as_deref() != Ok("z") {
        println!("cargo::rustc-cfg=for_speed");
    }
}
