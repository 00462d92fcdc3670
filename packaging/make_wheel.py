"""Makes the wheel that holds the Python package, the program, MPICH and every library they need.

usage: make_wheel.py BUILD-FOLDER OUTPUT-FOLDER DEBIAN-PACKAGE...

The build is against Debian's MPICH, which works wherever it is put; Open MPI needs plug-ins and its
prefix. The packages are those whose headers were compiled in. `./dev wheel` calls this.
"""

import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The launcher looks for its proxy beside itself.
LAUNCHER = {"credence-mpiexec": "mpiexec.hydra", "hydra_pmi_proxy": "hydra_pmi_proxy"}
# What manylinux promises of every system, so that auditwheel leaves it out.
ON_EVERY_SYSTEM = {"libc6", "libgcc-s1", "libstdc++6", "zlib1g"}

NOTICE = """\
Credence is under the MIT licence, in LICENSE. This wheel also holds code from the Debian packages
below, unchanged but for the names by which the libraries find each other. Each has its own terms,
in the file of its name, and common-licenses/ has the texts to which those refer. The source of each
is at https://snapshot.debian.org/package/SOURCE/VERSION/.

PACKAGE SOURCE VERSION
"""


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def tool(*arguments: str | Path) -> str:
    return run(sys.executable, "-m", *arguments)


def unpacked_package(work: Path) -> Path:
    """The wheel of `analysis`, as a folder."""
    leftovers = shutil.ignore_patterns("build", "*.egg-info", ".*_cache", "__pycache__")
    source = shutil.copytree(ROOT / "analysis", work / "analysis", ignore=leftovers)
    tool("pip", "wheel", "--quiet", "--no-deps", "--no-build-isolation", "-w", work, source)
    tool("wheel", "unpack", "--dest", work / "unpacked", *work.glob("*.whl"))
    (tree,) = (work / "unpacked").iterdir()
    return tree


def add_program(tree: Path, build: Path, work: Path) -> list[Path]:
    """Adds the program, its launcher, the command and the examples. Returns the executables."""
    installed, folder, data = (
        work / "installed",
        tree / "credence" / "bin",
        tree / f"{tree.name}.data",
    )
    run("cmake", "--install", build, "--prefix", installed, "--strip")
    shutil.copytree(installed / "bin", folder)
    (library,) = installed.glob("lib*/libcredence.so.*")
    shutil.copy(library, folder)
    shutil.copy(build / "libyield.so", folder)  # see yield_when_idle.c
    run("patchelf", "--add-needed", "libyield.so", folder / "credence")
    run("patchelf", "--set-rpath", "$ORIGIN", folder / "credence")
    for name, original in LAUNCHER.items():
        shutil.copy(Path("/usr/bin", original), folder / name)
    shutil.copytree(installed / "share", data / "data" / "share")
    (data / "scripts").mkdir()
    shutil.copy(ROOT / "packaging" / "credence", data / "scripts")
    return [folder / name for name in ("credence", *LAUNCHER)]


def packages_behind(executables: list[Path]) -> set[str]:
    """The Debian packages of the libraries that they load."""
    libraries = set(re.findall(r"=> (?:/usr)?(/lib/\S+)", run("ldd", *executables)))
    owners = run("dpkg-query", "--search", *(f"*{library}" for library in libraries))
    return {line.partition(":")[0] for line in owners.splitlines()} - ON_EVERY_SYSTEM


def add_notices(info: Path, packages: list[str]) -> None:
    folder = info / "licenses"
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    shutil.copy(ROOT / "LICENSE", folder)
    for package in packages:
        shutil.copy(f"/usr/share/doc/{package}/copyright", folder / package)
    fields = "${Package} ${source:Package} ${source:Version}\n"
    (folder / "NOTICE").write_text(NOTICE + run("dpkg-query", "--show", "-f", fields, *packages))
    terms = "License: MIT, with libraries under the terms in licenses/NOTICE"
    replace(info / "METADATA", "License-Expression: MIT", terms)


def replace(file: Path, old: str, new: str) -> None:
    text = file.read_text()
    assert old in text, f"{file} lacks {old}"
    file.write_text(text.replace(old, new))


def main(build: str, output: str, *compiled_in: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        tree = unpacked_package(work)
        info = tree / f"{tree.name}.dist-info"
        executables = add_program(tree, Path(build), work)
        add_notices(info, sorted(packages_behind(executables) | {"mpich", *compiled_in}))
        platform = sysconfig.get_platform().replace("-", "_")
        replace(info / "WHEEL", "Root-Is-Purelib: true", "Root-Is-Purelib: false")
        replace(info / "WHEEL", "py3-none-any", f"py3-none-{platform}")
        tool("wheel", "pack", "--dest-dir", work / "unpacked", tree)
        for old in Path(output).glob("credence_sim-*.whl"):
            old.unlink()
        # It copies the libraries in, and finds the oldest glibc that will do.
        tool("auditwheel", "repair", "--wheel-dir", output, *work.glob("unpacked/*.whl"))
    print(*Path(output).glob("credence_sim-*.whl"))


if __name__ == "__main__":
    main(*sys.argv[1:])
