import pytest
from made_up_records import write_study

from mintree import analysis
from mintree.analysis.report import write as report
from mintree.paper_style import render


@pytest.fixture
def load(tmp_path):
    """Loads lists of records as the folders that they would be."""

    def load_studies(*studies):
        folders = [write_study(tmp_path / str(place), study) for place, study in enumerate(studies)]
        return analysis.load_runs(folders)

    return load_studies


@pytest.fixture
def only_exhibits(monkeypatch):
    """Keeps reports to the named figures and tables, for tests that look at no others."""

    def keep(*names):
        def write(folder, formats, listed, *rest, **keywords):
            return whole(folder, formats, (one for one in listed if one.name in names), *rest, **keywords)

        whole = report._write_exhibits
        monkeypatch.setattr(report, "_write_exhibits", write)

    return keep


@pytest.fixture(scope="module")
def only_svg():
    """Every report draws its first figure in all formats. With this, the other two files stay empty."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(report, "render", lambda figure, kind: render(figure, kind) if kind == "svg" else b"")
        yield
