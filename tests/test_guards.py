"""No command writes over its input, and odd names and huge run files get a plain refusal."""

import os
import shutil
import sys

import h5py
import pytest
from conftest import ROOT, Program
from jobs import ENDLESS, OUT, QUICK, interrupt, the_error, work_files
from results import assert_same_results

FILES = {
    "study.toml": """
        steps = 2
        world.bias = 0.6
        agents.file = "people.csv"
        belief.alpha.column = "faith"
        sweep."network.file" = ["links.csv", "other.csv"]
        """,
    "links.csv": "a,b\nb,c\n",
    "other.csv": "a,c\nc,b\n",
    "people.csv": "name,faith\na,1\nb,2\nc,3\n",
    "designed.toml": 'world.bias = 0.6\nsweep.design.file = "design.csv"\n',
    "design.csv": "network.file\nlinks.csv\nother.csv\n",
    "infer.toml": 'world.flips = 10\ndata.file = "heads.csv"\n',
    "heads.csv": "name,observed\nA,3\n",
}
# Each command that writes, with a name that it can write to, and its inputs.
COMMANDS = {
    "run study.toml": ("out.h5", ["study.toml", "links.csv", "other.csv", "people.csv"]),
    "network study.toml": ("out.csv", ["study.toml", "links.csv", "other.csv", "people.csv"]),
    "run designed.toml": ("out.h5", ["design.csv", "other.csv"]),
    "network links.csv": ("out.csv", ["links.csv"]),
    "network --set network.file=links.csv": ("out.csv", ["links.csv"]),
    "infer infer.toml": ("out.h5", ["infer.toml", "heads.csv"]),
}


@pytest.fixture(params=COMMANDS)
def command(request, program):
    for name, text in FILES.items():
        program.write(text, name)
    return request.param


def error_of(program, command, output, *flags):
    return the_error(program(*command.split(), "-o", output, *flags, status=2).stderr)


def test_no_input_is_replaced_under_any_name(program, command):
    output, inputs = COMMANDS[command]
    for name in inputs:
        assert "would replace" in error_of(program, command, f"./{name}", "--overwrite")
    for link in os.symlink, os.link:
        link(program.folder / inputs[-1], program.folder / output)
        assert "would replace" in error_of(program, command, output, "--overwrite")
        (program.folder / output).unlink()
    assert {path.name: path.read_text() for path in program.folder.iterdir()} == FILES


@pytest.mark.parametrize("suffix", [".partial", ".checkpoint"])
def test_no_input_is_taken_for_a_work_file(program, suffix):
    program.write(QUICK, OUT + suffix)
    assert "would replace" in error_of(program, f"run {OUT}{suffix}", OUT, "--overwrite")


def test_an_existing_file_is_replaced_only_on_request(program, command):
    output = program.write("precious", COMMANDS[command][0])
    assert "--overwrite" in error_of(program, command, output)
    assert output.read_bytes() == b"precious"
    program(*command.split(), "-o", output, "--overwrite")
    assert output.read_bytes() != b"precious"


def test_the_target_of_a_link_is_written(program, command):
    link, scratch = program.folder / COMMANDS[command][0], program.folder / "scratch"
    scratch.mkdir()
    link.symlink_to("scratch/first")
    (scratch / "first").symlink_to("second")
    for flags in [], ["--overwrite"]:
        program(*command.split(), "-o", link.name, *flags)
        assert link.is_symlink() and (scratch / "second").stat().st_size > 0
        assert sorted(os.listdir(scratch)) == ["first", "second"]
        (scratch / "second").write_bytes(b"")


def test_unfinished_work_is_found_through_a_link(program):
    (program.folder / "link.h5").symlink_to(OUT)
    program.write(ENDLESS)
    interrupt(program)
    assert program.json("summary", "link.h5")[0]["partial"]
    assert "--resume" in error_of(program, "run study.toml", "link.h5")


def test_a_name_that_cannot_be_written_is_refused_with_the_cause(program, command):
    (program.folder / "loop.csv").symlink_to("loop.csv")
    (program.folder / "folder.csv").mkdir()
    causes = {
        "loop.csv": "symbolic links",
        "loop.csv/out.csv": "symbolic links",
        "x" * 300 + ".csv": "too long",
        "x" * 250 + ".csv": "too long",
        "folder.csv": "is a folder",
        "nowhere/out.csv": "no folder nowhere",
        "links.csv/out.csv": "no folder links.csv",
    }
    for name, cause in causes.items():
        assert cause in error_of(program, command, name, "--overwrite")


def test_such_a_name_is_refused_on_several_ranks_and_by_summary(program):
    (program.folder / "loop.h5").symlink_to("loop.h5")
    done = program("run", program.write(QUICK), "-o", "loop.h5", ranks=2, status=2)
    assert "symbolic links" in the_error(done.stderr)
    assert "symbolic links" in the_error(program("summary", "loop.h5", status=2).stderr)


def test_only_its_own_drafts_are_cleared_away(program):
    others = [f"{OUT}.checkpoint.new", f"{OUT}.checkpoint.my-notes.new"]
    for name in [*others, f"{OUT}.checkpoint.0123abcd.new"]:
        program.write("", name)
    program("run", program.write(QUICK), "-o", OUT)
    assert work_files(program) == sorted([OUT, *others])


def test_stored_settings_find_the_file_that_set_named(program):
    (program.folder / "sub").mkdir()
    program.write("a b\n", "net.txt")
    program.write("x y\n", "sub/net.txt")
    study = program.write("world.bias = 0.6", "sub/study.toml")
    first = program.run(study, "--set", "network.file=net.txt")
    with h5py.File(first) as result:
        again = program.write(result.attrs["settings"], "sub/again.toml")
    assert_same_results(program.run(again), first)


def test_a_study_with_a_path_from_set_can_move_and_resume(program):
    flags = ["-o", OUT, "--resume", "--set", "network.file=net.txt"]
    program.write("a b\n", "net.txt")
    program("run", program.write("world.bias = 0.6").name, *flags)
    program.folder = shutil.copytree(program.folder, program.folder / "moved")
    assert "already complete" in program("run", "study.toml", *flags).stderr
    program.write("a c\n", "net.txt")
    assert "net.txt has changed" in program("run", "study.toml", *flags, status=2).stderr


def test_numbers_on_the_command_line_are_decimal(program):
    study = program.write({"network": {"kind": "erdos-renyi", "agents": 50, "degree": 5}})
    drawn = {n: program.json("network", study, "--replicate", n) for n in ("010", "10", "8")}
    assert drawn["010"] == drawn["10"] != drawn["8"]
    for flag, text in ("--replicate", "0x10"), ("--condition", "-1"), ("--replicate", "5000000000"):
        assert "whole number" in program("network", study, f"{flag}={text}", status=2).stderr


def test_keys_past_the_limits_are_refused(program):
    deep = ".".join(["a"] * 200_000)
    nested = "{ a = " * 100 + "1" + " }" * 100
    for text in (
        f"{deep} = 1",
        f"[{deep}]",
        f'"{deep}" = 1',
        f"a = {{ {deep} = 1 }}",
        f"a = {nested}",
    ):
        assert "study.toml:2: a key may have at most 32 parts" in program.refuses("\n" + text)
    for assignment in f"{deep[:40_001]}=1", f"a={{ {deep[:40_001]} = 1 }}":
        assert "at most 32 parts" in program.refuses(QUICK, "--set", assignment)
    assert "1000 characters" in program.refuses("k" * 10**6 + " = [" + "1, " * 10**5 + "]")
    many = "".join(f"k{i} = 1\n" for i in range(100_000))
    for section in "", "[sweep]\n", "[belief.alpha]\n":
        assert "100,000 keys, and the limit is 20,000" in program.refuses(section + many)


def test_dots_in_texts_comments_and_lists_are_no_parts_of_a_key(program):
    dots = "." * 40
    labels = [
        f'"\\"{dots}"',
        f"'\\{dots}\\'",
        f'"""a"{dots}\n""""',
        f"'''b'{dots}''''",
        f"'{dots}'",
    ]
    entries = (f"{{ label = {label}, world.flips = {n + 1} }}" for n, label in enumerate(labels))
    text = program.write(QUICK).read_text() + f"# it's {dots}\nsweep.x = [{', '.join(entries)}]\n"
    text += f"sweep.belief.alpha = {[n + 0.5 for n in range(40)]}"
    assert "200 conditions" in program("run", program.write(text), "--dry-run").stdout


def test_a_report_never_replaces_its_result(program):
    result = program.run(QUICK)
    (program.folder / "page.html").symlink_to(result)
    package = Program(program.folder, sys.executable)
    env = {"PYTHONPATH": str(ROOT / "analysis" / "src"), "CREDENCE": str(program.binary)}
    done = package("-m", "credence", "report", result, "-o", "page.html", status=2, env=env)
    assert "would replace" in done.stderr
    assert "replicates" in package("-m", "credence", "summary", result, env=env).stdout
