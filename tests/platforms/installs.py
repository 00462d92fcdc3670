"""Each way to install gives the bits of the source build: the wheel and the .deb in bare Debian
roots, the archive, and a clone. `./dev installs` runs this as root.

The roots and the clone stay in build/installs, so that a second run is quick.
"""

import os
import platform
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from conftest import BINARY, ROOT, Program
from results import assert_same_results

BUILD, KEPT = ROOT / "build", ROOT / "build" / "installs"
KARATE = ROOT / "runs" / "karate.toml"
NOBODY = 65534


def run(*command, **options):
    return subprocess.check_output(list(map(str, command)), text=True, **options)


def newest(pattern):
    return max(BUILD.glob(pattern), key=os.path.getmtime)


class BareRoot:
    """Debian's essential packages and the ones named, with no network, and an empty /work."""

    def __init__(self, name, packages):
        self.path, listing = KEPT / name, KEPT / name / "packages"
        if not listing.exists() or listing.read_text() != packages:
            shutil.rmtree(self.path, ignore_errors=True)
            KEPT.mkdir(exist_ok=True)
            release = platform.freedesktop_os_release()["VERSION_CODENAME"]
            run(
                "mmdebstrap",
                "--quiet",
                "--variant=apt",
                f"--include={packages}",
                release,
                self.path,
            )
            listing.write_text(packages)
        self.work = self.path / "work"
        shutil.rmtree(self.work, ignore_errors=True)
        self.work.mkdir()
        os.chown(self.work, NOBODY, NOBODY)

    def __call__(self, commands, user=NOBODY):
        enter = (
            'set -e; mount -t sysfs none "$0/sys"; mount -t tmpfs none "$0/dev/shm";'
            "ip link set lo up;"
            f'exec chroot --userspec={user}:{user} "$0" env -i -C /work HOME=/work MPLBACKEND=agg '
            'PATH=/usr/sbin:/usr/bin:/sbin:/bin sh -ec "$1"'
        )
        apart = ["unshare", "--net", "--pid", "--kill-child", f"--mount-proc={self.path}/proc"]
        return run(*apart, "sh", "-c", enter, self.path, commands)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return Program(tmp_path_factory.mktemp("source")).run(KARATE)


@pytest.fixture(scope="module")
def with_wheel():
    """A root with Python alone, where a user without rights has put the wheel into /venv."""
    root, wheel = BareRoot("wheel", "python3-venv"), newest("credence_sim-*.whl")
    wheels, venv = root.path / "wheels", root.path / "venv"
    for old in wheels.glob("credence_sim-*"):
        old.unlink()
    version = root("python3 --version").split()[1]
    wanted = ["--only-binary=:all:", f"--python-version={version}", "--dest", wheels, wheel]
    run(sys.executable, "-m", "pip", "download", "--quiet", *wanted)
    venv.mkdir(exist_ok=True)
    os.chown(venv, NOBODY, NOBODY)
    root("""[ -e /venv/bin/pip ] || python3 -m venv /venv
        /venv/bin/pip uninstall --quiet --yes credence-sim
        /venv/bin/pip install --quiet --no-compile --no-index --find-links /wheels credence-sim""")
    return root


def test_the_root_has_no_compiler_mpi_or_hdf5(with_wheel):
    packages = with_wheel("dpkg-query --show --showformat '${Package}\\n'").split()
    assert not [name for name in packages if re.search(r"mpi|hdf5|g\+\+|^gcc(-\d+)?$|^clang", name)]


def test_each_library_in_the_wheel_has_its_notice():
    with zipfile.ZipFile(newest("credence_sim-*.whl")) as wheel:
        names = wheel.namelist()
    noticed = [name.rpartition("/")[2] for name in names if ".dist-info/licenses/" in name]
    files = run("dpkg-query", "--listfiles", *(name for name in noticed if name.startswith("lib")))
    bundled = [re.sub(r".*/|-[0-9a-f]{8}", "", name) for name in names if ".libs/lib" in name]
    assert len(bundled) > 5 and {"LICENSE", "NOTICE", "mpich"} <= set(noticed)
    assert [name for name in bundled if f"/{name}\n" not in files] == []


@pytest.mark.parametrize("flags", ["", "--ranks 2", "--ranks 2 --split network"])
def test_the_wheels_command_gives_the_same_bits(with_wheel, expected, flags):
    with_wheel(f"/venv/bin/credence run /venv/share/credence/runs/karate.toml --overwrite {flags}")
    assert_same_results(with_wheel.work / "karate.h5", expected)


@pytest.mark.parametrize("page", ["tutorial.md", "tutorial-formulas.md"])
def test_the_tutorials_run_on_the_wheel_on_one_rank_and_on_two(with_wheel, program, page):
    text = (ROOT / "docs" / page).read_text()
    code = "\n".join(re.findall("```python\n(.*?)```", text, re.DOTALL))
    on_two = "import credence, functools\ncredence.run = functools.partial(credence.run, ranks=2)\n"
    script = program.write(code, "tutorial.py")
    source = {"CREDENCE": str(BINARY), "PYTHONPATH": str(ROOT / "analysis" / "src")}
    run(sys.executable, script, cwd=program.folder, env=os.environ | source | {"MPLBACKEND": "agg"})
    results = list(program.folder.glob("*.h5"))
    assert results
    for preamble in "", on_two:
        (with_wheel.work / script.name).write_text(preamble + code)
        with_wheel(f"rm -f *.h5; /venv/bin/python {script.name}")
        for result in results:
            assert_same_results(with_wheel.work / result.name, result)
    with_wheel(f"/venv/bin/python -m credence report {results[0].name} -o {page}.html")
    assert (with_wheel.work / f"{page}.html").exists()


@pytest.fixture(scope="module")
def packed():
    run("cpack", "--config", BUILD / "CPackConfig.cmake")


def test_the_deb_brings_what_it_needs(packed, expected):
    deb = newest("credence_*.deb")
    needs = re.sub(r"\(.*?\)|\|[^,]*|\s", "", run("dpkg-deb", "--field", deb, "Depends"))
    root = BareRoot("deb", needs)
    shutil.copy(deb, root.work)
    root(f"dpkg --install {deb.name}", user=0)
    root("credence run /usr/share/credence/runs/karate.toml --ranks 2")
    assert_same_results(root.work / "karate.h5", expected)


def test_the_archive_runs_where_it_is_unpacked(packed, expected, tmp_path):
    shutil.unpack_archive(newest("credence-*.tar.gz"), tmp_path)
    (binary,) = tmp_path.glob("*/bin/credence")
    assert_same_results(Program(tmp_path, binary).run(KARATE, ranks=2), expected)


def test_a_clone_builds_and_pip_installs_from_its_url(expected, tmp_path):
    """This takes the last commit, and so needs a checkout without changes to the model."""
    url, clone = ROOT.as_uri(), KEPT / "clone"
    if not clone.exists():
        run("git", "clone", "--quiet", url, clone)
    run("git", "-C", clone, "fetch", "--quiet", url, "HEAD")
    run("git", "-C", clone, "checkout", "--quiet", "--detach", "FETCH_HEAD")
    run(clone / "dev", "demo")
    assert_same_results(clone / "build" / "karate.h5", expected)
    package = f"git+{url}#subdirectory=analysis"
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--target",
        tmp_path,
        package,
    )
    report = [sys.executable, "-m", "credence", "report", clone / "build" / "karate.h5"]
    env = {"PYTHONPATH": str(tmp_path), "CREDENCE": str(clone / "build" / "credence")}
    run(*report, cwd=tmp_path, env=os.environ | env)
    assert list(tmp_path.glob("credence_sim-*.dist-info")) and (tmp_path / "karate.html").exists()
