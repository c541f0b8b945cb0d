import pytest
from made_up_records import write_study

from mintree import analysis


@pytest.fixture
def load(tmp_path):
    """Loads lists of records as the folders that they would be."""

    def load_studies(*studies):
        folders = [write_study(tmp_path / str(place), study) for place, study in enumerate(studies)]
        return analysis.load_runs(folders)

    return load_studies
