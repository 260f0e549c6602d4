import numpy as np
import pytest
import statsmodels.formula.api as smf

import regcore
from regcore.design.options import Options
from regcore.design.spec import ModelSpec
from regcore.findings import Remedy
from tests.oracles import sales


def parsed(text="", **keywords):
    return ModelSpec.parse("", text, **keywords).options


@pytest.mark.parametrize("level", ["0.9", "0,9", "90%", " 90 % ", 0.9])
def test_numbers_may_be_spelled_in_several_ways(level):
    assert parsed(f"Level = {level}") == parsed(level=level) == Options(level=0.9)


@pytest.mark.parametrize(
    "text",
    [
        "method=elastic; penalty=1.234; mix=0.25; standardize=no; intercept=no",
        "weights=[a;b]; se=cluster([Shop (new)]); level=0.999",
        "se=hac(4); headers=no; exclude=3, 4, 9; include=20; zero=TV, [a,b]",
        "method=ridge; penalty=1e-07",
        "spend=TV, Radio; margin=0.4; grid=Age, Area; decimal=comma; dates=dmy; encoding=cp932",
    ],
)
def test_options_print_as_they_parse(text):
    assert str(parsed(text)) == text


def test_text_and_keywords_mean_the_same():
    keywords = parsed(method="ridge", standardize=False, exclude=range(5, 8), zero=["a, b", "c"])
    assert parsed("METHOD=Ridge, standardize=FALSE\nexclude=5-7;zero=[a, b],c;") == keywords


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("methd=ridge", 'did you mean "method"'),
        ("method=forest", "ols, ridge, lasso, elastic, robust, logistic, poisson"),
        ("penalty=10", "does not apply to method=ols"),
        ("method=ridge; se=hc3", "does not apply to method=ridge"),
        ("method=lasso; mix=0.3", "method=elastic"),
        ("method=ridge; penalty=-1", "0 or more"),
        ("method=ridge; penalty=nan", "0 or more"),
        ("method=ridge; penalty=1,000", "without a thousands separator"),
        ("level=95", "0.95 or 95%"),
        ("level=0.9; level=0.8", "given twice"),
        ("ridge", "has no value"),
        ("se=white", "hc3"),
        ("exclude=a", "row numbers"),
        ("grid=a, b, c, d", "two or three"),
        ("encoding=klingon", "utf-8"),
    ],
)
def test_a_bad_option_is_an_error(text, words):
    with pytest.raises(regcore.ModelError, match=words):
        parsed(text)


def test_a_remedy_keeps_earlier_rows_and_drops_what_no_longer_applies():
    spec = ModelSpec.parse("y = a", "se=hc3; exclude=4").applying(
        Remedy("", options="exclude=9; method=ridge")
    )
    assert str(spec.options) == "method=ridge; exclude=4, 9"


def test_lists_of_rows_may_be_given_twice():
    assert parsed("exclude=5; exclude=9").exclude == (5, 9)


def test_exclude_and_zero_change_the_rows():
    frame = sales()
    analysis = regcore.fit(frame, "y = a", "exclude=2, 10-11; zero=A")
    expected = smf.ols("y ~ a", frame.fillna({"a": 0}).drop(index=[0, 8, 9])).fit()
    assert analysis.table("coefficients")["estimate"] == pytest.approx(expected.params)
    assert analysis.predict({"a": [None, 0]})["prediction"] == pytest.approx(
        [expected.params.iloc[0]] * 2
    )
    with pytest.raises(regcore.ModelError, match="row 999, outside the table"):
        regcore.fit(frame, "y = a", exclude=999)


def test_a_weight_of_zero_leaves_its_row_out_and_a_negative_one_is_refused():
    frame = sales(blanks=False)
    analysis = regcore.fit(frame.assign(w=np.arange(120)), "y = a", weights="w")
    assert analysis.table("fit")["df_residual"][0] == 117
    with pytest.raises(regcore.FitError, match="negative weight in D2"):
        regcore.fit(frame.assign(w=np.arange(120) - 1), "y = a", weights="w")
