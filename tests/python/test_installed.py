"""The C examples, each built against an installed copy as its users would."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
WARNINGS = ["-Wall", "-Wextra", "-Werror", "-pedantic"]
VALGRIND = ["valgrind", "--quiet", "--error-exitcode=9", "--leak-check=full"]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    subprocess.run(["make", "install", f"PREFIX={folder}"], cwd=ROOT, check=True)
    return folder


@pytest.fixture
def shell(prefix, tmp_path):
    paths = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig", "LD_LIBRARY_PATH": prefix / "lib"}

    def run(*words):
        done = subprocess.run(
            words, cwd=tmp_path, env=os.environ | paths, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def build(shell, source):
    flags = shlex.split(shell("pkg-config", "--cflags", "--libs", "clues"))
    shell("cc", "-std=c99", *WARNINGS, ROOT / source, *flags, "-pthread", "-lm", "-o", "program")
    return "./program"


@pytest.mark.parametrize(
    ("example", "expected"),
    [
        ("trees", r"s = 0\.0[1-4]\d+ \(99% interval 0\.0"),
        ("ancient", r"s = 0\.02.*generation   0: 0\.750"),
        ("series", r"n_haploid\[pop0\] = [45]\d\d .*led by position 100000\."),
        ("errors", r"give 0\.47.*no such file.*does not vary"),
    ],
)
def test_examples_run_clean(shell, example, expected):
    printed = shell(*VALGRIND, build(shell, f"examples/c/{example}.c"))
    assert re.search(expected, printed, re.DOTALL), printed


def test_a_job_finds_the_examples_sweep(shell, example):
    printed = shell(*VALGRIND, build(shell, "examples/c/job.c"), example / "genotypes.txt")
    s, se = map(float, re.fullmatch(r"s = (\S+) \(se (\S+)\)\n", printed).groups())
    assert abs(s - 0.02) < 2 * se < 0.01


def test_the_static_library_needs_nothing_installed(shell, prefix):
    flags = shlex.split(shell("pkg-config", "--cflags", "--libs", "--static", "clues"))
    flags[flags.index("-lclues")] = prefix / "lib/libclues.a"
    shell("cc", ROOT / "examples/c/trees.c", *flags, "-o", "static")
    assert "libclues" not in shell("readelf", "-d", "static")
    assert shell("./static") == shell(build(shell, "examples/c/trees.c"))


def test_a_simulator_builds_with_cmake(shell, prefix):
    flags = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_FLAGS={' '.join(WARNINGS)}"]
    shell("cmake", "-S", ROOT / "examples/cpp", "-B", "build", *flags)
    shell("cmake", "--build", "build")
    fits = re.findall(r"s = (\S+), se = (\S+)", shell(*VALGRIND, "build/wright_fisher"))
    assert len(fits) == 4
    assert all(abs(float(s) - 0.04) < 3 * float(se) for s, se in fits), fits


def test_slim_gets_its_s_back(shell):
    slim = os.environ.get("SLIM") or shutil.which("slim")
    if not slim:
        pytest.skip("it needs SLiM 5, as slim on the PATH or in SLIM")
    program = build(shell, "examples/slim/estimate.c")
    printed = shell(
        slim, "-s", "1", "-d", f'ESTIMATE="{program}"', ROOT / "examples/slim/sweep.slim"
    )
    assert abs(float(re.search(r"estimated s = (\S+)", printed)[1]) - 0.04) < 0.008


def functions(header):
    return set(re.findall(r"^[\w *]*\b(clues_\w+)\(", header.read_text(), re.MULTILINE))


def test_only_the_header_is_exported_under_a_soname(shell, prefix):
    library = prefix / "lib/libclues.so"
    symbols = shell("nm", "-D", "--defined-only", "--format=just-symbols", library).split()
    assert set(symbols) == functions(prefix / "include/clues.h")
    assert "[libclues.so.0]" in shell("readelf", "-d", library)
    assert (
        shell(prefix / "bin/clues", "--version").split()[1:]
        == shell("pkg-config", "--modversion", "clues").split()
    )


def test_a_frozen_caller_runs_on_this_library(shell):
    assert shell(build(shell, "tests/abi/caller.c")) == "ok\n"


def test_the_frozen_header_still_holds(shell, prefix, tmp_path):
    """C refuses a second declaration, or definition, that differs from the first."""
    frozen, current = ROOT / "tests/abi/clues.h", prefix / "include/clues.h"
    both = (
        f'#include "{frozen}"\n#undef CLUES_H\n#undef CLUES_VERSION_NUMBER\n#include "{current}"\n'
    )
    (tmp_path / "both.c").write_text(both)
    shell("cc", "-std=c11", "-Werror", "-fsyntax-only", "both.c")
    assert functions(frozen) <= functions(current)
