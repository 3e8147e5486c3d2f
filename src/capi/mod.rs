//! The C interface. `include/clues.h` is generated from this module.
//!
//! Every exported function is unsafe for one reason, which the header's preamble states:
//! a pointer that is not null must point to what its type and length say.

#![allow(non_camel_case_types, reason = "the names are C's")]

mod boundary;
mod context;
mod fit;
mod job;
mod posterior;
mod series;
mod simulation;
mod source;
mod table;

use libc::c_char;

/// The version of this header, as 10000 * major + 100 * minor + patch.
pub const CLUES_VERSION_NUMBER: i32 = 100;

/// The library's version, likewise. It serves any caller whose header is no later.
#[unsafe(no_mangle)]
extern "C" fn clues_version_number() -> i32 {
    CLUES_VERSION_NUMBER
}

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

#[test]
fn the_version_number_is_the_crates() {
    let parts = crate::VERSION.split('.').map(|part| part.parse::<i32>().unwrap());
    assert_eq!(parts.fold(0, |number, part| 100 * number + part), clues_version_number());
}
