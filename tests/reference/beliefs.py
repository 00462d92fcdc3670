"""The belief families, each with Bayes' rule and the three ways to pool whole distributions."""

from dataclasses import dataclass

from mpmath import exp, fprod, fsum, mpf, sqrt


@dataclass
class Observation:
    """What one experiment gave: `size` is its flips, exposure or samples."""

    world: str
    value: mpf
    size: mpf
    sd: mpf

    def likelihood(self, truth):
        if self.world == "poisson":
            return truth**self.value * exp(-truth * self.size)
        if self.world == "normal":
            return exp(-self.size * (self.value - truth) ** 2 / (2 * self.sd**2))
        return truth**self.value * (1 - truth) ** (self.size - self.value)


def weighted_sum(weights, values):
    return fsum(w * value for w, value in zip(weights, values, strict=True))


class Conjugate:
    @classmethod
    def linear(cls, weights, beliefs):
        mean = weighted_sum(weights, [b.mean for b in beliefs])
        square = weighted_sum(weights, [b.variance + b.mean**2 for b in beliefs])
        return cls.from_moments(mean, square - mean**2)


@dataclass
class Beta(Conjugate):
    alpha: mpf
    beta: mpf

    @property
    def mean(self):
        return self.alpha / (self.alpha + self.beta)

    @property
    def variance(self):
        strength = self.alpha + self.beta
        return self.alpha * self.beta / (strength**2 * (strength + 1))

    def after(self, seen):
        return Beta(self.alpha + seen.value, self.beta + (seen.size - seen.value))

    def with_mean(self, mean):
        strength = self.alpha + self.beta
        return Beta(mean * strength, (1 - mean) * strength)

    def with_odds(self, odds):
        strength = self.alpha + self.beta
        return Beta(strength * odds / (1 + odds), strength / (1 + odds))

    @staticmethod
    def from_moments(mean, variance):
        strength = mean * (1 - mean) / variance - 1
        return Beta(mean * strength, (1 - mean) * strength)

    @staticmethod
    def geometric(weights, beliefs):
        return Beta(
            weighted_sum(weights, [b.alpha for b in beliefs]),
            weighted_sum(weights, [b.beta for b in beliefs]),
        )

    @staticmethod
    def product(beliefs):
        return Beta(1 + fsum(b.alpha - 1 for b in beliefs), 1 + fsum(b.beta - 1 for b in beliefs))


@dataclass
class Gamma(Conjugate):
    shape: mpf
    rate: mpf

    @property
    def mean(self):
        return self.shape / self.rate

    @property
    def variance(self):
        return self.shape / self.rate**2

    def after(self, seen):
        return Gamma(self.shape + seen.value, self.rate + seen.size)

    def with_mean(self, mean):
        return Gamma(mean * self.rate, self.rate)

    @staticmethod
    def from_moments(mean, variance):
        return Gamma(mean**2 / variance, mean / variance)

    @staticmethod
    def geometric(weights, beliefs):
        return Gamma(
            weighted_sum(weights, [b.shape for b in beliefs]),
            weighted_sum(weights, [b.rate for b in beliefs]),
        )

    @staticmethod
    def product(beliefs):
        return Gamma(1 + fsum(b.shape - 1 for b in beliefs), fsum(b.rate for b in beliefs))


@dataclass
class Normal(Conjugate):
    mean: mpf
    variance: mpf

    def after(self, seen):
        return Normal.product([self, Normal(seen.value, seen.sd**2 / seen.size)])

    def with_mean(self, mean):
        return Normal(mean, self.variance)

    @staticmethod
    def from_moments(mean, variance):
        return Normal(mean, variance)

    @staticmethod
    def geometric(weights, beliefs):
        precision = weighted_sum(weights, [1 / b.variance for b in beliefs])
        pull = weighted_sum(weights, [b.mean / b.variance for b in beliefs])
        return Normal(pull / precision, 1 / precision)

    @staticmethod
    def product(beliefs):
        return Normal.geometric([1] * len(beliefs), beliefs)


class Grid:
    def __init__(self, hypotheses, weights):
        total = fsum(weights)
        self.hypotheses = hypotheses
        self.credence = [weight / total for weight in weights]
        self.mean = weighted_sum(self.credence, hypotheses)

    @property
    def variance(self):
        return weighted_sum(self.credence, [(h - self.mean) ** 2 for h in self.hypotheses])

    def after(self, seen):
        pairs = zip(self.credence, self.hypotheses, strict=True)
        return Grid(self.hypotheses, [c * seen.likelihood(h) for c, h in pairs])

    @staticmethod
    def pooled(beliefs, pool):
        by_hypothesis = zip(*(b.credence for b in beliefs), strict=True)
        return Grid(beliefs[0].hypotheses, [pool(credences) for credences in by_hypothesis])

    @staticmethod
    def linear(weights, beliefs):
        return Grid.pooled(beliefs, lambda credences: weighted_sum(weights, credences))

    @staticmethod
    def geometric(weights, beliefs):
        return Grid.pooled(beliefs, lambda credences: fprod(map(pow, credences, weights)))

    @staticmethod
    def product(beliefs):
        return Grid.pooled(beliefs, fprod)


def variable(belief, name):
    """One of the variables of a result file."""
    return sqrt(belief.variance) if name == "sd" else getattr(belief, name)
