"""A slow and obvious Credence, which the real one is tested against.

It shares no code or method with the engine: textbook formulas, one agent at a time, in numbers
with sixty digits and no limit on the exponent. It replays the observations that a run recorded from
the priors that it recorded, and draws only which links fail and who meets.

A replicate is a `State`, and a step is the list `stages.STAGES` of functions that change it. The
modules `outcomes` and `stopping` only read a state, and `replay` compares it with the result file.
So a new part of the model is a stage, with a field of the state if it remembers anything.
"""

import mpmath

mpmath.mp.dps = 60
