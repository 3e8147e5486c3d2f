//! Names the shared library. Its number changes only if a compiled caller would break.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let name = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux" | "freebsd") => "-soname,libclues.so.0",
        Ok("macos") => "-install_name,@rpath/libclues.0.dylib",
        _ => return,
    };
    println!("cargo::rustc-cdylib-link-arg=-Wl,{name}");
}
