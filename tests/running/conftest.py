import pytest
from harness import write_study
from running.support import ENDLESS, LINE, run


@pytest.fixture
def line(tmp_path):
    return write_study(tmp_path, LINE)


@pytest.fixture
def endless(tmp_path):
    return write_study(tmp_path, ENDLESS)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.h5"


@pytest.fixture(scope="session")
def whole(tmp_path_factory):
    """The results of LINE, from one undisturbed run. Not to be changed."""
    folder = tmp_path_factory.mktemp("whole")
    run(write_study(folder, LINE), folder / "whole.h5")
    return folder / "whole.h5"
