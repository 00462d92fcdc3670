"""A slow and obvious Credence, which the real one is tested against.

It shares no code or method with the engine: textbook formulas, one agent at a time, in numbers
with sixty digits and no limit on the exponent. It draws nothing, but replays the observations that
a run recorded from the priors that it recorded.
"""

import mpmath

mpmath.mp.dps = 60
