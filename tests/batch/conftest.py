import pytest

from chainqual.batch.fits import Fit
from chainqual.batch.outcome import Job
from validation import studies
from validation.batches import PLAN, write_fit


@pytest.fixture(autouse=True)
def one_worker(monkeypatch):
    monkeypatch.setenv("CHAINQUAL_THREADS", "1")


@pytest.fixture
def job():
    return Job(studies.whole_plan(PLAN))


@pytest.fixture
def make_fit(tmp_path):
    def make(name="fit.csv", **options):
        return Fit(name, str(write_fit(tmp_path / name, **options)))

    return make
