"""The tutorial's code, run against the package as a wheel installs it."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from conftest import BINARY, ROOT
from PIL import Image

TUTORIAL = (ROOT / "docs" / "tutorial.md").read_text()


def code(language):
    return "\n".join(re.findall(f"```{language}\n(.*?)```", TUTORIAL, re.DOTALL))


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    """Runs commands in a folder in which the tutorial's Python has been run."""
    folder = tmp_path_factory.mktemp("tutorial")
    (folder / "bin").mkdir()
    (folder / "bin" / "credence").symlink_to(BINARY)
    env = {name: value for name, value in os.environ.items() if name != "CREDENCE"}
    env.update(PATH=f"{folder}/bin:{env['PATH']}", PYTHONPATH=f"{folder}/site", MPLBACKEND="agg")

    def run(*command):
        return subprocess.check_output(command, cwd=folder, env=env, text=True, timeout=600)

    leftovers = shutil.ignore_patterns("build", "*.egg-info", ".*_cache")
    shutil.copytree(ROOT / "analysis", folder / "analysis", ignore=leftovers)
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    run(sys.executable, "-m", "pip", "install", *offline, "--target=site", "./analysis")
    run.folder, run.printed = folder, run(sys.executable, "-c", code("python"))
    return run


def test_the_tutorial_makes_its_figure_and_its_claim_holds(shell):
    assert (shell.folder / "site" / "credence" / "py.typed").exists()
    made, kept = (Image.open(folder / "figure.png") for folder in (shell.folder, ROOT / "docs"))
    assert made.size == kept.size
    gain = re.search(r"cycle +10 +3 +(\S+)", shell.printed)[1]
    assert f"about {100 * float(gain):.0f} times in 100" in TUTORIAL
    shell(sys.executable, *re.search("python (-m credence .*)", code("sh"))[1].split())
    assert "How long it takes" in (shell.folder / "zollman.html").read_text()


def test_the_lines_for_r(shell):
    probe = ["Rscript", "-e", "library(ncdf4)"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("needs R with ncdf4")
    (shell.folder / "tutorial.R").write_text(code("r") + "cat(dim(error))\n")
    printed = shell("Rscript", "tutorial.R")
    assert "complete" in printed and printed.endswith("51 200 3")
