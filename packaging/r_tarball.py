"""Builds the R package's source tarball in target, with its crates vendored and credited."""

import json
import os
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


def cargo(folder: Path, *arguments: str) -> str:
    command = ["cargo", *arguments, "--locked", "--quiet"]
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


def credit(crate: dict[str, Any]) -> str:
    authors = [author.split("<")[0].strip() for author in crate["authors"]]
    names = ", ".join(filter(None, authors)) or f"The {crate['name']} authors"
    return f"{crate['name']} {crate['version']} ({crate['license']}): {names}\n"


def slim(crate: Path) -> None:
    """Drops what no build reads, since CRAN remarks on a tarball over 5 MB."""
    for name in ("tests", "benches", "examples", "testdata", "doc", "docs", ".github"):
        shutil.rmtree(crate / name, ignore_errors=True)
    for name in ("Cargo.lock", "Cargo.toml.orig", "CHANGELOG.md"):
        (crate / name).unlink(missing_ok=True)
    checksums = crate / ".cargo-checksum.json"
    sums = json.loads(checksums.read_text())
    sums["files"] = {name: sum for name, sum in sums["files"].items() if (crate / name).exists()}
    checksums.write_text(json.dumps(sums))


def vendor(package: Path) -> None:
    rust = package / "src/rust"
    crates = json.loads(cargo(rust, "metadata", "--format-version=1"))["packages"]
    lines = sorted(credit(crate) for crate in crates if crate["source"])
    preamble = "These Rust crates are bundled in src/rust/vendor.tar.xz, each with its licence.\n\n"
    (package / "inst/AUTHORS").write_text(preamble + "".join(lines))
    cargo(rust, "vendor", "--respect-source-config", "vendor")
    for crate in (rust / "vendor").iterdir():
        slim(crate)
    with tarfile.open(
        rust / "vendor.tar.xz", "w:xz", format=tarfile.GNU_FORMAT, preset=9
    ) as archive:
        archive.add(rust / "vendor", "vendor")
    shutil.rmtree(rust / "vendor")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(scratch) / "cluesr"
        # This follows the links to the core.
        built = shutil.ignore_patterns("target", "*.o", "*.so")
        shutil.copytree(ROOT / "r-package", package, ignore=built)
        vendor(package)
        (ROOT / "target").mkdir(exist_ok=True)
        environment = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}
        subprocess.run(
            ["R", "CMD", "build", package], cwd=ROOT / "target", env=environment, check=True
        )


if __name__ == "__main__":
    main()
