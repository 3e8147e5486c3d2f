"""Times the same work through the shell, C and R, on one thread. R's own start is left out."""

import subprocess

from peers import FOLDER, ROOT, WORKS, ours, prepare, seconds


def main() -> None:
    prepare()
    library = ROOT / "target/release"
    flags = ["-O2", "-Wall", "-Wextra", f"-I{ROOT}/include", "-o", "fronts"]
    sources = [str(ROOT / "benches/fronts.c"), str(library / "libclues.a"), "-lm"]
    subprocess.run(["cc", *flags, *sources], cwd=FOLDER, check=True)
    print(f"{'seconds':10}{'shell':>8}{'C':>8}{'R':>8}{'its plot':>10}")
    for name in ("scan", "genome"):
        shell, c = ours(WORKS[name].ours, 1), seconds(["./fronts", name])
        printed = subprocess.check_output(["Rscript", ROOT / "benches/fronts.R", name], cwd=FOLDER)
        r, plot = map(float, printed.split())
        print(f"{name:10}{shell:8.2f}{c:8.2f}{r:8.2f}{plot:10.2f}", flush=True)
    subprocess.run(["./fronts", "loop"], cwd=FOLDER, check=True)


if __name__ == "__main__":
    main()
