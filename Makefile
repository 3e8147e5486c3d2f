# The R package is installed here, so that no target but install-r touches the user's library.
R_LIBRARY := $(CURDIR)/target/r-library
RSCRIPT := R_LIBS="$(R_LIBRARY)$${R_LIBS:+:$$R_LIBS}" Rscript
R_INSTALL := CLUES_R_TARGET="$(CURDIR)/target/r" R CMD INSTALL --clean
PYTHON := target/python/bin/python
GLUE := --manifest-path r-package/src/rust/Cargo.toml

.PHONY: demo test validate build setup install-r lint oldest-rust header r-docs example
.NOTPARALLEL:

demo: build
	$(RSCRIPT) examples/demo.R target/demo.png
	@echo "To use cluesr in your own R sessions, run: make install-r"

test: build $(PYTHON)
	@tools/setup.sh bcftools snakemake
	cargo test --locked
	$(PYTHON) -m pytest -q tests/python
	CLUES_PROGRAM="$(CURDIR)/target/release/clues" $(RSCRIPT) -e \
	  'testthat::test_dir("r-package/tests/testthat", package = "cluesr", load_package = "installed", reporter = "check")'

build: setup
	cargo build --release --locked
	mkdir -p "$(R_LIBRARY)"
	$(R_INSTALL) --library="$(R_LIBRARY)" r-package

setup:
	@tools/setup.sh compilers R r:future r:generics r:ggplot2 r:progressr r:testthat

$(PYTHON): tools/requirements.txt
	@tools/setup.sh python
	python3 -m venv --clear --copies target/python
	$(PYTHON) -m pip install --quiet --requirement $< || { rm -rf target/python; false; }

# Statistical studies, which take about half an hour. STUDIES names some of them.
validate: $(PYTHON)
	@tools/setup.sh time
	cargo build --release --locked
	$(PYTHON) validation/run.py $(STUDIES)

install-r: setup
	Rscript -e 'invisible(dir.create(Sys.getenv("R_LIBS_USER"), FALSE, TRUE))'
	$(R_INSTALL) r-package

lint: build $(PYTHON)
	@tools/setup.sh r:lintr
	cargo fmt --check
	cargo fmt --check $(GLUE)
	cargo clippy --locked --all-targets -- --deny warnings
	cargo clippy --locked $(GLUE) --target-dir target/r -- --deny warnings
	$(CC) -Wall -Wextra -Werror -fsyntax-only r-package/src/entrypoint.c
	$(RSCRIPT) tools/lint.R
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m mypy --strict --cache-dir target/mypy --ignore-missing-imports validation

oldest-rust: setup
	@tools/oldest-rust.sh

header:
	CLUES_WRITE_HEADER=1 cargo test --test header

r-docs: build
	@tools/setup.sh r:roxygen2
	$(RSCRIPT) tools/document.R

example:
	cargo run --example simulate_example r-package/inst/extdata
