"""The PDF and the HTML page, read back by other programs."""

import base64
import re
from html.parser import HTMLParser

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from PySide6.QtGui import QImage

import regcore
from gui.export import SUFFIXES, export_report
from regcore.samples import PLAN_SHEET, SAMPLES
from tests.benchmarks import reports
from tests.reports.programs import needs_poppler, pdf_pages
from tests.reports.tables import AWKWARD, MODELS, shop

pytestmark = pytest.mark.usefixtures("qapp")

SHOP = shop()


class WebPage(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(file.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.parametrize("name", MODELS)
def test_every_kind_of_model_can_be_reported(name, tmp_path):
    analysis = regcore.fit(SHOP, *MODELS[name])
    for suffix in SUFFIXES:
        export_report(analysis, tmp_path / f"r{suffix}", cases=analysis.cases(SHOP.head(4)))
    sentences = set(analysis.table("explanation")["sentence"])
    assert sentences <= set(WebPage(tmp_path / "r.html").texts)
    answer = openpyxl.load_workbook(tmp_path / "r.xlsx", read_only=True).active
    assert sentences <= {row[0] for row in answer.values}
    answer.parent.close()
    assert (tmp_path / "r.pdf").read_bytes().rstrip().endswith(b"%%EOF")


@needs_poppler
@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_the_pdf_has_the_answer_on_its_first_page_and_the_source_on_its_last(sample, tmp_path):
    analysis = regcore.fit(sample.path, sample.model, sample.options)
    export_report(analysis, tmp_path / "r.pdf", cases=analysis.cases(sample.path, sheet=PLAN_SHEET))
    pages = pdf_pages(tmp_path / "r.pdf")
    for sentence in analysis.table("explanation")["sentence"]:
        assert sentence in pages[0]
    assert f"Model {analysis.spec.model_text}" in pages[-1]
    assert f"Regcore {regcore.__version__}" in pages[-1]


@needs_poppler
def test_a_long_table_repeats_its_headings_and_loses_no_row(tmp_path):
    analysis = regcore.fit(SHOP, "Sales = Price")
    export_report(analysis, tmp_path / "r.pdf", cases=analysis.cases(SHOP))
    pages = [
        page for page in pdf_pages(tmp_path / "r.pdf") if "Row Day Price Actual Prediction" in page
    ]
    assert len(pages) >= 3
    for price, value in zip(
        SHOP.Price, smf.ols("Sales ~ Price", SHOP).fit().predict(), strict=True
    ):
        assert re.search(rf" {price:g} \S+ {value:.1f} ", " ".join(pages))


@needs_poppler
def test_a_wide_table_is_set_in_parts_and_loses_no_column(tmp_path):
    rng = np.random.default_rng(2)
    stores = [f"S{number:02}" for number in range(30)]
    frame = pd.DataFrame({"Store": stores * 8, "x": rng.integers(0, 3, 240), "y": rng.random(240)})
    export_report(regcore.fit(frame, "y = x + Store", grid="x, Store"), tmp_path / "r.pdf")
    grid = " ".join(pdf_pages(tmp_path / "r.pdf")).split("y by x and Store")[1].split("Low 95%")[0]
    assert all(store in grid for store in stores)


def awkward_report(file):
    frame = SHOP.rename(columns={"Sales": '<img src="a">', "Price": "</title><i>p"})
    analysis = regcore.fit(frame, '[<img src="a">] = </title><i>p + Code', grid="Code")
    export_report(analysis, file, cases=analysis.cases(frame.head(3)))
    return file


def test_the_page_is_one_file_in_which_text_stays_text(tmp_path):
    page = WebPage(awkward_report(tmp_path / "r.html"))
    assert {*AWKWARD, 'What drives <img src="a">', "</title><i>p"} <= set(page.texts)
    assert not {"a", "i", "script", "link"} & {tag for tag, _ in page.tags}
    pictures = [attributes["src"] for tag, attributes in page.tags if tag == "img"]
    assert len(pictures) >= 6
    for picture in pictures:
        content = base64.b64decode(picture.removeprefix("data:image/png;base64,"), validate=True)
        assert QImage.fromData(content).width() == 1400


@needs_poppler
def test_text_stays_text_in_the_pdf(tmp_path):
    text = " ".join(pdf_pages(awkward_report(tmp_path / "r.pdf")))
    assert all(word in text for word in ['<img src="a">', *filter(str.isascii, AWKWARD)])
    assert b"/URI" not in (tmp_path / "r.pdf").read_bytes()


@pytest.mark.parametrize("suffix", [".pdf", ".html"])
def test_its_size_does_not_follow_the_data(suffix, tmp_path):
    x, noise = np.random.default_rng(1).normal(size=(2, 200_000))
    analysis = regcore.fit({"x": x, "y": x + noise})
    export_report(analysis, tmp_path / f"r{suffix}", cases=analysis.cases({"x": x}))
    assert (tmp_path / f"r{suffix}").stat().st_size < 3_000_000


def test_an_unknown_format_names_those_there_are(tmp_path):
    with pytest.raises(regcore.SourceError, match=r"\.pdf, \.html or \.xlsx"):
        export_report(regcore.fit(SHOP, "Sales = Price"), tmp_path / "r.docx")
    assert not list(tmp_path.iterdir())


def test_the_benchmark_times_every_job(capsys):
    reports.main(["--scale", "0"])
    assert capsys.readouterr().out.count(" MB") == len(reports.JOBS) * len(SUFFIXES)
