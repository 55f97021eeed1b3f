import pytest

from stored_work import service
from workspace import Workspace


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def each_database(request):
    if request.param == "postgres":
        request.getfixturevalue("postgres")


@pytest.fixture
def monorepo(tmp_path):
    """A repository with a project in `apps/svc`."""
    service(tmp_path / "mono/apps/svc")
    return Workspace(tmp_path / "mono").load("#- main.py\nprint(1)\n").commit()
