import json
import re
from pathlib import Path

import pytest

from gui.state.landmarks import Landmarks
from gui.state.project import Place, Project, parse_spec
from gui.state.storage import encode_project, read_project
from regcore import SourceError

DOCUMENTED = re.search(
    r"```json\n(.*?)```",
    (Path(__file__).parents[2] / "docs/project-file.md").read_text("utf-8"),
    re.DOTALL,
)[1]


def test_the_documented_file_is_read_and_written_back(tmp_path):
    (file := tmp_path / "work.regcore").write_text(DOCUMENTED)
    project, landmarks = read_project(file)
    assert project.data == Place(tmp_path / "campaigns.xlsx", "Data", "A4:K149")
    assert project.spec.options.exclude == (57,)
    assert json.loads(encode_project(project, landmarks, file)) == json.loads(DOCUMENTED)


@pytest.mark.parametrize("model", ["", "売上", "売上 =", "[a=] = [Q1 (net)]*category(b, [x, y])"])
def test_any_model_and_a_far_source_survive(tmp_path, model):
    project = Project(Place(tmp_path / "data" / "a.csv"), parse_spec(model, "method=ridge"))
    (file := tmp_path / "projects" / "work.regcore").parent.mkdir()
    file.write_bytes(encode_project(project, Landmarks(), file))
    assert read_project(file) == (project, Landmarks())


@pytest.mark.parametrize(
    ("change", "sentence"),
    [
        ({"version": 3}, "newer Regcore"),
        ({"version": "1"}, "damaged"),
        ({"format": "other"}, "damaged"),
        ({"data": {"path": 5}}, "damaged"),
        ({"data": []}, "damaged"),
        ({"model": {"text": "y = +"}}, "damaged"),
        ({"pinned": [None]}, "damaged"),
        ({"landmarks": {"headers": ["a"], "rows": {"5": []}}}, "damaged"),
        ({"landmarks": {"headers": ["a"], "rows": {"9" * 30: "0"}}}, "damaged"),
        ({"version": 1, "landmarks": {"headers": ["a"], "rows": {"5": [10**400]}}}, "damaged"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused(tmp_path, change, sentence):
    (file := tmp_path / "work.regcore").write_text(json.dumps(json.loads(DOCUMENTED) | change))
    with pytest.raises(SourceError, match=sentence):
        read_project(file)
