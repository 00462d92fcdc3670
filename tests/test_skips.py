"""A test that cannot run shows in ctest's closing lines, by way of pytest's exit status."""

import os
import subprocess
import sys

import pytest
from conftest import ROOT


@pytest.mark.parametrize(
    ("bodies", "status"),
    [(["pass"], 0), (["pass", "pytest.skip()"], 77), (["assert 0", "pytest.skip()"], 1)],
)
def test_a_skip_is_neither_a_pass_nor_a_cover_for_a_failure(program, bodies, status):
    tests = "".join(f"def test_{n}(): {body}\n" for n, body in enumerate(bodies))
    command = [sys.executable, "-m", "pytest", "-p", "conftest", "test_it.py"]
    program.write("import pytest\n" + tests, "test_it.py")
    env = {"PYTHONPATH": str(ROOT / "tests"), "CREDENCE_SKIP_STATUS": "77"}
    env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    done = subprocess.run(command, cwd=program.folder, env=os.environ | env, capture_output=True)
    assert done.returncode == status, done.stdout
