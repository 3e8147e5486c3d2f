"""The R package's configure script, beside a stand-in for Rust."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parents[2] / "r-package"
NEEDED = re.search(r'rust-version = "(.*)"', (PACKAGE / "src/rust/Cargo.toml").read_text())[1]


def configure(folder, **programs):
    """Runs it with only these programs, and the tools that it needs, on the PATH."""
    for tool in ["sed", "awk"]:
        (folder / tool).symlink_to(shutil.which(tool))
    for name, script in programs.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    environment = {"PATH": str(folder), "HOME": str(folder)}
    return subprocess.run(
        ["./configure"], cwd=PACKAGE, env=environment, capture_output=True, text=True
    )


@pytest.mark.parametrize("version", [f"{NEEDED}.0", "1.100.0-nightly", "2.0.0"])
def test_a_recent_rust_passes(tmp_path, version):
    result = configure(tmp_path, cargo="", rustc=f"echo 'rustc {version} (abc 2025-01-01)'")
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("programs", "cause"),
    [
        ({"cargo": "", "rustc": "echo rustc 1.84.1"}, "rustc is version 1.84.1"),
        ({"cargo": "", "rustc": "echo rustc 1.9.0"}, "rustc is version 1.9.0"),
        ({"cargo": "", "rustc": "exit 1"}, "rustc does not run"),
        ({"cargo": ""}, "rustc is not on the PATH"),
        ({"rustc": "echo rustc 2.0.0"}, "cargo is not on the PATH"),
    ],
)
def test_what_is_wrong_is_said(tmp_path, programs, cause):
    result = configure(tmp_path, **programs)
    assert result.returncode == 1
    assert f"needs Rust {NEEDED} or later" in result.stderr and cause in result.stderr
