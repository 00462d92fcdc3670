"""A wrong run file or command line: exit 2, one message that says where and what, nothing left."""

import pytest

GOOD = '[network]\nkind = "cycle"\nagents = 6\n[world]\nbias = 0.6\n'  # five lines
SWEEP = GOOD + "[sweep]\n"
GROUP = GOOD + "[groups.a]\n"
EXCLUSIVE = GOOD + "[groups]\na.exclusive = true\nb.exclusive = true\n"

BAD_FILES = [
    ("", "network.kind or network.file must be given"),
    (b"\x89HDF\r\n\x1a\n", "study.toml:1: this is not valid TOML"),
    (GOOD.replace('"cycle"', "cycle"), 'text goes in "quotes"'),
    (GOOD.replace("0.6", "0,6"), "study.toml:5: this is not valid TOML"),
    (GOOD + "bias = 0.7", "study.toml:6: this is not valid TOML"),
    ('"world.bias" = 0.7\n' + GOOD, "world.bias is already set at study.toml:1"),
    (
        GOOD + '[sweep]\ncase = [{ label = "a", world.flips = 1, "world.flips" = 2 }]',
        "world.flips is set twice in this entry",
    ),
    # Keys that are missing, misspelt or misplaced.
    (GOOD.replace("kind", "knid"), "is network.knid (study.toml:2) meant"),
    (GOOD.replace("[network]", "[netwrok]"), "is netwrok.kind (study.toml:2) meant"),
    (GOOD.replace("bias", "bais"), "is world.bais (study.toml:5) meant"),
    (GOOD.replace("[world]\n", ""), "is network.bias (study.toml:4) meant"),
    (GOOD.replace("agents = 6", ""), "network.agents must be given, as agents = ... under"),
    (GOOD + "flip = 3", "study.toml:6: world.flip is not used by anything in this run"),
    (GOOD + "Flips = 3", "did you mean world.flips?"),
    (GOOD + "steps = 3", "did you mean steps? It goes above all [sections]"),
    (GOOD + "[belief]\nrule = 'none'", "did you mean social.rule?"),
    (GOOD + "[socail]\nrule = 'none'", "did you mean social.rule?"),
    ("replicate = 3\n" + GOOD, "did you mean replicates?"),
    (GOOD + "[social]\nconfidence = 0.1", "The keys that apply here are anchor, rule, schedule"),
    (GOOD.replace("= 6", "= 6\nrewire = 0.1"), "network.rewire is not used by anything"),
    (GOOD.replace("= 6", "= 6\nfile = 'a.csv'"), "cannot be given together with network.kind"),
    # Values.
    (GOOD.replace("0.6", "60"), "study.toml:5: world.bias must be a number from 0 to 1, not 60"),
    (GOOD.replace("0.6", "nan"), "from 0 to 1, not nan"),
    (GOOD.replace("0.6", "'0.6'"), 'from 0 to 1, not "0.6"'),
    (GOOD.replace("0.6", "[0.5, 0.6]"), "a list of values to try goes under [sweep]"),
    (GOOD.replace('"cycle"', "['cycle', 'star']"), "a list of values to try goes under [sweep]"),
    (GOOD.replace("cycle", "cicle"), "did you mean cycle?"),
    (GOOD.replace("= 6", "= 6.5"), "network.agents must be a whole number"),
    ("steps = -1\n" + GOOD, "steps must be a whole number from 0 to 4000000000"),
    ("replicates = 0\n" + GOOD, "replicates must be a whole number from 1"),
    ("seed = -1\n" + GOOD, "seed must be a whole number from 0"),
    ("seed = 2020-01-01\n" + GOOD, "seed is a date"),
    (GOOD + "[outcome]\nstop = 'yes'", "outcome.stop must be"),
    (GOOD + "[belief]\nalpha = { normal = [1, 1] }", "can give other values"),
    (GOOD + "[belief]\nalpha = { uniform = [0, 4] }", "belief.alpha.uniform must be a number"),
    (GOOD + "[belief]\nalpha = { unifrom = [1, 4] }", "did you mean uniform?"),
    (GOOD + "[belief]\nalpha = 2\nmean = 0.3", "cannot be given together with belief.alpha"),
    (GOOD + "[belief]\nalpha = { column = 'a' }", "there are none"),
    (GOOD + "[agents]\nfile = 'none.csv'", "agents.file names no file"),
    # Combinations that mean nothing.
    (
        GOOD + "[belief]\nfamily = 'grid'\nhypotheses = [0.4, 0.6]",
        "social.rule, left at its default",
    ),
    (GOOD + "[social]\nrule = 'mistrust'", 'belief.family = "grid"'),
    # Output.
    (GOOD + "[output]\nevery = -1", "output.every must be a whole number from 0"),
    (GOOD + "[output]\ntrajectories = 'none'", 'must be "all" or a count'),
    (GOOD + "[output]\ntrajectories = true", 'must be "all" or a count'),
    (GOOD + "[output]\nagents = 'some'", 'must be "all", a count or a list of names'),
    (GOOD + "[output]\nagents = [6]", "lists '6', but no agent has that name"),
    (GOOD + "[output]\nagents = []", "set output.trajectories = 0"),
    (GOOD + "[output]\nvariables = 'mean'", "must be a list in [brackets]"),
    (GOOD + "[output]\nvariables = ['means']", 'did you mean "mean"?'),
    (GOOD + "[output]\nvariables = ['shape']", "there are mean, sd"),
    ("replicates = 1e9\nsteps = 1e6\n" + GOOD + "[output]\nevery = 1", "raise output.every"),
    # Groups.
    (GROUP + "belief.alpha = 2", "give it one of share, count"),
    (GROUP + "count = 7", "groups.a.count must be a whole number from 0 to 6"),
    (GROUP + "count = 1\nshare = 0.5", "keep one"),
    (EXCLUSIVE + "a.count = 4\nb.count = 4", "there are only 6"),
    (EXCLUSIVE + "a.share = 0.5\nb.share = 0.55", "shares to 1.05, which is over 1"),
    (EXCLUSIVE + "a.names = [1]\nb.names = [1]", "exclusive do not overlap"),
    (GROUP + "count = 6\ncounted = false", "leaves no agent"),
    (GROUP + "count = 1\nalpha = 2", "did you mean groups.a.belief.alpha?"),
    (GROUP + "count = 1\nbelief.alhpa = 2", "did you mean groups.a.belief.alpha?"),
    (GROUP + "count = 1\nbelief.family = 'beta'", "groups.a.belief.family is not used"),
    (GOOD + "[groups.rest]\ncount = 1", "for agents in no group"),
    (GOOD + "[groups]\ncount = 1", "such as [groups.zealots]"),
    # Sweeps.
    ("sweep = 3\n" + GOOD, "sweep must be a table"),
    (SWEEP + "world.flips = 3", "must be a list of values in [brackets], or a span"),
    (SWEEP + "world.flips = []", "needs at least one value"),
    (SWEEP + "world.flips = [1, 2, 1]", "has 1 twice"),
    (SWEEP + "world.flips = [1, -2]", "not -2 (in condition 1: world.flips = -2)"),
    (SWEEP + "world.flps = [1, 2]", "did you mean world.flips?"),
    (SWEEP + "flips = [1, 2]", "did you mean world.flips?"),
    (SWEEP + "world.flips = [1]\n'world.flips' = [2]", "is in [sweep] twice"),
    (SWEEP + "seed = [1, 2]", "seed cannot be swept"),
    (SWEEP + "output.every = [1, 2]", "output.every cannot be swept"),
    (SWEEP + "world.bias = { from = 0.1, to = 0.9 }", "needs a count"),
    (SWEEP + "world.bias = { from = 0, to = 1, step = 0.1 }", "there are from, to, count, log"),
    (SWEEP + "world.bias = { from = 0, to = 1, count = 3, log = true }", "must lie above 0"),
    (SWEEP + "world.bias = { from = 0, count = 3 }", "needs a value for 'to'"),
    (SWEEP + "world.flips = { from = 1, to = 1e12 }", "at most 1000000 values"),
    (
        SWEEP + "world.flips = { from = 1, to = 2000 }\nnetwork.agents = { from = 1, to = 2000 }",
        "has 4000000 conditions, and the limit is 1000000",
    ),
    (SWEEP + "coin = [{ 'world.flips' = 1 }]", "needs a label in each entry"),
    (SWEEP + "coin = [{ label = 'a', 'world.flip' = 1 }]", "did you mean world.flips?"),
    (
        SWEEP + "coin = [{ label = 'a', world.flips = 1 }]\nworld.flips = [2]",
        "already swept by coin",
    ),
    (
        SWEEP + "r = [{ label = 1, social = { rule = 'none', mistrust = 1 } }, { label = 2 }]",
        "mistrust",
    ),
    (SWEEP + "outcome = [{ label = 'a', world.flips = 1 }]", "rename the axis"),
    (SWEEP + "error_low = [{ label = 'a', world.flips = 1 }]", "rename the axis"),
    (SWEEP + "'a/b' = [{ label = 'a', world.flips = 1 }]", "without a /"),
]


@pytest.mark.parametrize(("text", "message"), BAD_FILES, ids=[message for _, message in BAD_FILES])
def test_a_bad_file_is_refused(program, text, message):
    assert message in program.refuses(text).replace(f"{program.folder}/", "")


@pytest.mark.parametrize(("text", "message"), BAD_FILES[2::14], ids=lambda value: str(value)[-24:])
def test_and_once_only_under_mpirun(program, text, message):
    assert message in program.refuses(text, ranks=3).replace(f"{program.folder}/", "")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--set steps", "--set needs KEY=VALUE"),
        ("--set =3", "--set needs KEY=VALUE"),
        ("--set steps=many", "--set: steps must be a whole number"),
        ("--set step=3", "did you mean steps?"),
        ("--set rule=none", "did you mean social.rule?"),
        ("--set network.degree=4", "--set: network.degree is not used"),
        ("--set sweep.world.flips=[1]", "edit [sweep] in the file"),
        ("--split agents", "--split"),
        ("--time-limit soon", "a duration such as"),
        ("--resume --overwrite", "excludes"),
        ("--steps 3", "--steps"),
    ],
)
def test_a_bad_flag_is_refused(program, flags, message):
    assert message in program.refuses(GOOD, *flags.split())


@pytest.mark.parametrize("limit", ["256MB", "-1", ""])
def test_a_bad_limit_in_the_environment_is_refused(program, limit):
    options = {"ranks": 2, "env": {"CREDENCE_WHOLE_LIMIT": limit}}
    assert "must be a number of bytes" in program.refuses(GOOD, "--split", "network", **options)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "the command must be run, summary, network or infer"),
        ("study.toml", "the command must be run"),
        ("run", "RUN.toml is required"),
        ("run none.toml", "cannot read none.toml"),
        ("run .", "cannot read ."),
        ("run study.toml -o none/out.h5", "none"),
        ("run study.toml -o study.toml --overwrite", "would replace study.toml"),
    ],
)
def test_a_bad_command_is_refused(program, words, message):
    program.write(GOOD)
    assert message in program(*words.split(), status=2).stderr
    assert [file.name for file in program.folder.iterdir()] == ["study.toml"]
