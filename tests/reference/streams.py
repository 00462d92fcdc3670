"""Philox4x32-10 as Salmon and others (2011) define it, for the draws that no result records."""

WORD = 2**32


def philox(key, counter):
    (k0, k1), (a, b, c, d) = key, counter
    for _ in range(10):
        (high0, low0), (high1, low1) = divmod(a * 0xD2511F53, WORD), divmod(c * 0xCD9E8D57, WORD)
        a, b, c, d = high1 ^ b ^ k0, low1, high0 ^ d ^ k1, low0
        k0, k1 = (k0 + 0x9E3779B9) % WORD, (k1 + 0xBB67AE85) % WORD
    return a, b, c, d


def stream(seed, purpose, replicate, agent, step, index=0):
    """Whole numbers of 64 bits."""
    key = philox((seed % WORD, seed // WORD), (purpose, index, 0, 0))[:2]
    for block in range(WORD):
        a, b, c, d = philox(key, (agent, replicate, step, block))
        yield from (b * WORD + a, d * WORD + c)


def pick(options, bits):
    return options[next(bits) * len(options) // WORD**2]
