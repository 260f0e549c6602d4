import re

import pytest

from tests.benchmarks import features, forecasts, formulas, marketing, remedies, speed
from tests.benchmarks.contests import CONTESTS

pytestmark = pytest.mark.benchmark


def test_every_benchmark_runs(capsys):
    speed.main(["--scale", "0.001"])
    assert len(re.findall(r"\dx \| ", capsys.readouterr().out)) == len(CONTESTS)


def test_every_feature_is_timed(capsys):
    features.main(["--scale", "0.0005"])
    assert "| logistic | 5,000 |" in capsys.readouterr().out


def test_the_formulas_are_timed(capsys):
    formulas.main(is_quick=True)
    assert "| Cached LINREG_COEF, 200 x 5 |" in capsys.readouterr().out


def test_the_remedies_are_judged(capsys):
    remedies.main(["--every", "20"])
    assert "| `negative_predictions` |" in capsys.readouterr().out


def test_the_forecasts_are_scored(capsys):
    forecasts.main(["--every", "100", "--no-peers"])
    assert "| M3 monthly | 15 |" in capsys.readouterr().out


def test_the_returns_are_scored(capsys):
    marketing.main(["--sets", "1", "--no-peers"])
    assert "| chasing demand |" in capsys.readouterr().out
