# The R package is installed here, so that no target but install-r touches the user's library.
R_LIBRARY := $(CURDIR)/target/r-library
RSCRIPT := R_LIBS="$(R_LIBRARY)$${R_LIBS:+:$$R_LIBS}" Rscript
R_INSTALL := CLUES_R_TARGET="$(CURDIR)/target/r" R CMD INSTALL --clean
export PATH := $(PATH):$(CURDIR)/target/slim/bin
PYTHON := target/python/bin/python
PREFIX ?= /usr/local
GLUE := --manifest-path r-package/src/rust/Cargo.toml

.PHONY: demo test validate bench bench-wide fuzz build build-r setup install install-r r-tarball r-check
.PHONY: release-check lint oldest-rust header r-docs example
.NOTPARALLEL:

demo: build-r
	$(RSCRIPT) examples/demo.R target/demo.png
	@echo "To use cluesr in your own R sessions, run: make install-r"

# The tests on outside data are skipped, unless CLUES_SHARED names their folder.
test: build $(PYTHON)
	@tools/setup.sh bcftools cmake pkg-config snakemake valgrind r:tibble
	@tools/slim.sh
	cargo test --locked -- $(if $(CLUES_SHARED),--include-ignored)
	$(PYTHON) -m pytest -q tests/python
	CLUES_PROGRAM="$(CURDIR)/target/release/clues" $(RSCRIPT) -e \
	  'testthat::test_dir("r-package/tests/testthat", package = "cluesr", load_package = "installed", reporter = "check")'

build: build-r
	cargo build --release --locked

build-r: setup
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

# Beside CLUES2 and diplo-locus, as benches/peers.py says. WORKS names some of the works.
bench: $(PYTHON)
	cargo build --release --locked
	$(PYTHON) benches/peers.py $(WORKS)

# Every feature, the fronts, and the kernels.
bench-wide: build $(PYTHON)
	@tools/setup.sh time
	$(PYTHON) benches/growth.py
	R_LIBS="$(R_LIBRARY)" $(PYTHON) benches/fronts.py
	cargo bench --locked --bench kernels

# Each parser for so many seconds. Findings land in fuzz/artifacts.
FUZZ_SECONDS ?= 300
fuzz: $(PYTHON)
	@tools/setup.sh bcftools
	@cargo fuzz --version || cargo install cargo-fuzz --locked
	$(PYTHON) fuzz/seeds.py
	for target in $$(cargo fuzz list); do \
	  cargo fuzz run --sanitizer none $$target -- -max_total_time=$(FUZZ_SECONDS) -timeout=10 || exit 1; \
	done

install:
	cargo build --release --locked
	PREFIX="$(abspath $(PREFIX))" DESTDIR="$(DESTDIR)" packaging/install.sh

r-tarball: setup
	@tools/setup.sh python pandoc r:knitr r:rmarkdown
	python3 packaging/r_tarball.py

r-check: r-tarball
	@tools/setup.sh checkbashisms qpdf r:tibble
	packaging/check-tarball.sh

release-check: r-check
	@tools/setup.sh r:remotes
	packaging/check-installs.sh

install-r: setup
	Rscript -e 'invisible(dir.create(Sys.getenv("R_LIBS_USER"), FALSE, TRUE))'
	$(R_INSTALL) r-package

lint: build-r $(PYTHON)
	@tools/setup.sh r:lintr
	cargo fmt --check
	cargo fmt --check $(GLUE)
	cargo clippy --locked --all-targets -- --deny warnings
	cargo clippy --locked $(GLUE) --target-dir target/r -- --deny warnings
	cargo fmt --check --manifest-path fuzz/Cargo.toml
	cargo clippy --manifest-path fuzz/Cargo.toml --all-targets --target-dir target/fuzz -- --deny warnings
	$(CC) -Wall -Wextra -Werror -fsyntax-only -Iinclude r-package/src/entrypoint.c benches/fronts.c
	$(RSCRIPT) tools/lint.R
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m mypy --strict --cache-dir target/mypy --ignore-missing-imports benches validation packaging fuzz/seeds.py

oldest-rust: setup
	@tools/oldest-rust.sh

header:
	CLUES_WRITE_HEADER=1 cargo test --test header

r-docs: build-r
	@tools/setup.sh r:roxygen2
	$(RSCRIPT) tools/document.R

# The inferred tree needs SLiM, and Relate in RELATE_DIR.
example: $(PYTHON)
	cargo run --example simulate_example r-package/inst/extdata
	$(PYTHON) validation/inferred_trees.py r-package/inst/extdata
