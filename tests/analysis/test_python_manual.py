"""The Python in the manual's reference pages, with only what the package declares."""

import os
import re
import subprocess
import sys
from importlib.metadata import packages_distributions

import tomllib
from conftest import ROOT
from package import SOURCE

PROJECT = tomllib.loads((ROOT / "analysis" / "pyproject.toml").read_text())["project"]


def snippets(page):
    return re.findall("```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_the_snippets_run_with_the_declared_dependencies(program):
    extras = {re.match(r"[\w-]+", name)[0] for name in PROJECT["optional-dependencies"]["test"]}
    hidden = [module for module, owners in packages_distributions().items() if extras & set(owners)]
    program("run", ROOT / "runs" / "rewiring.toml", "--set", "replicates=2", "--set", "steps=2")
    examples = [code for code in snippets("python.md") if "club" in code]
    assert "netCDF4" in hidden and len(examples) == 2
    examples += [code for code in snippets("python.md") if re.search(r"rewir|report\.", code)]
    start = f"import sys; sys.modules.update(dict.fromkeys({hidden})); import credence"
    done = subprocess.run(
        [sys.executable, "-c", "\n".join([start, *snippets("results.md"), *examples])],
        cwd=program.folder,
        env=os.environ | {"PYTHONPATH": SOURCE},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "'club': 'Mr. Hi'" in done.stdout and "'flips': 20" in done.stdout
    assert (program.folder / "error.pdf").exists() and (program.folder / "report.html").exists()
