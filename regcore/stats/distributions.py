"""Tail probabilities. SciPy is loaded on first use, as coefficients alone need none of them."""

from math import asinh, copysign, inf, log, sqrt

import numpy as np

from regcore.arrays import Floats


def t_p_values(statistics: Floats, df: Floats | float) -> Floats:
    """Two-sided. Infinite `df` gives the normal distribution."""
    from scipy.special import ndtr, stdtr

    tails = ndtr(-np.abs(statistics)) if np.all(df == inf) else stdtr(df, -np.abs(statistics))
    return 2 * np.asarray(tails, np.float64)


def t_critical(level: float, df: float) -> float:
    from scipy.special import ndtri, stdtrit

    return -float(ndtri((1 - level) / 2) if df == inf else stdtrit(df, (1 - level) / 2))


def f_p_value(statistic: float, numerator: float, denominator: float) -> float:
    from scipy.special import fdtrc

    if denominator == inf:
        return chi_square_p_value(statistic * numerator, numerator)
    return float(fdtrc(numerator, denominator, statistic))


def chi_square_p_value(statistic: float, df: float) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(df, statistic))


def skewness_z(skewness: float, n: int) -> float:
    """D'Agostino's transformation to a standard normal."""
    y = skewness * sqrt((n + 1) * (n + 3) / (6 * (n - 2)))
    beta = 3 * (n * n + 27 * n - 70) * (n + 1) * (n + 3) / ((n - 2) * (n + 5) * (n + 7) * (n + 9))
    w_squared = sqrt(2 * (beta - 1)) - 1
    return asinh(y * sqrt((w_squared - 1) / 2)) / sqrt(log(w_squared) / 2)


def kurtosis_z(kurtosis: float, n: int) -> float:
    """Anscombe and Glynn's transformation to a standard normal."""
    variance = 24 * n * (n - 2) * (n - 3) / ((n + 1) ** 2 * (n + 3) * (n + 5))
    x = (kurtosis - 3 * (n - 1) / (n + 1)) / sqrt(variance)
    skew = 6 * (n * n - 5 * n + 2) / ((n + 7) * (n + 9))
    skew *= sqrt(6 * (n + 3) * (n + 5) / (n * (n - 2) * (n - 3)))
    a = 6 + 8 / skew * (2 / skew + sqrt(1 + 4 / skew**2))
    ratio = (1 - 2 / a) / (1 + x * sqrt(2 / (a - 4)))
    return float(1 - 2 / (9 * a) - copysign(abs(ratio) ** (1 / 3), ratio)) / sqrt(2 / (9 * a))
