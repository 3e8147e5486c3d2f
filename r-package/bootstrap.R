# A clone without symbolic links has small files in place of those to the Rust library. pkgbuild
# runs this first, and puts copies there.
core <- file.path("src", "rust", "core")
if (!dir.exists(file.path(core, "src"))) {
  unlink(file.path(core, c("src", "Cargo.toml")))
  stopifnot(file.copy(file.path("..", c("src", "Cargo.toml")), core, recursive = TRUE))
}
