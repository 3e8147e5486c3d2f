//! The choice of SIMD instructions.

use std::sync::LazyLock;

use pulp::Arch;

pub fn arch() -> Arch {
    static ARCH: LazyLock<Arch> = LazyLock::new(|| match std::env::var("CLUES_SIMD") {
        Ok(choice) if choice == "portable" => Arch::Scalar,
        _ => Arch::new(),
    });
    *ARCH
}

/// The instructions in use: `avx2+fma`, `avx512` (with that feature), `neon` or `portable`.
/// The environment variable `CLUES_SIMD=portable` forces the last.
pub fn simd() -> &'static str {
    match arch() {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Arch::V3(_) => "avx2+fma",
        #[cfg(all(feature = "avx512", target_arch = "x86_64"))]
        Arch::V4(_) => "avx512",
        #[cfg(target_arch = "aarch64")]
        Arch::Neon(_) => "neon",
        _ => "portable",
    }
}
