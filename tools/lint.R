# Lints every R file that is not generated.
folders <- c("r-package", "benches", "examples", "tools")
files <- list.files(folders, "[.]R$", full.names = TRUE, recursive = TRUE)
files <- files[basename(files) != "extendr-wrappers.R"]
options(lintr.linter_file = normalizePath(".lintr"))
lints <- unlist(lapply(files, lintr::lint), recursive = FALSE)
invisible(lapply(lints, print))
quit(status = as.integer(length(lints) > 0))
