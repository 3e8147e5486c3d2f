//! The C interface. `include/clues.h` is generated from this module.
//!
//! Every exported function is unsafe for one reason, which the header's preamble states:
//! a pointer that is not null must point to what its type and length say.

#![allow(non_camel_case_types, reason = "the names are C's")]

mod boundary;
mod context;
mod fit;
mod posterior;
mod series;
mod simulation;
mod source;

use libc::c_char;

/// The library's version, such as "0.1.0". The string is static.
#[unsafe(no_mangle)]
extern "C" fn clues_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The instructions that the kernels use: "avx2+fma", "neon" or "portable". The string is static.
#[unsafe(no_mangle)]
extern "C" fn clues_simd() -> *const c_char {
    static NAME: std::sync::OnceLock<std::ffi::CString> = std::sync::OnceLock::new();
    NAME.get_or_init(|| boundary::c_string(crate::simd())).as_ptr()
}
