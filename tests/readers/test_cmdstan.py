import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainqual.readers import read_draws
from validation.sampler_files import stan_text, write

from .support import ROWS, refusal


@pytest.fixture
def chain(tmp_path):
    return lambda content, name="output.csv": write(tmp_path / name, content)


@given(st.integers(0, 30), st.integers(1, 30), st.integers(1, 7), st.booleans(), st.booleans())
def test_rows_are_those_that_stan_stores(tmp_path_factory, warmup, samples, thin, saved, as_word):
    early = [[1, -1 - i] for i in range(warmup) if i % thin == 0 and saved]
    late = [[0, i] for i in range(samples) if i % thin == 0]
    spelling = str(saved).lower() if as_word else int(saved)
    header = {"num_warmup": warmup, "num_samples": samples, "thin": thin, "save_warmup": spelling}
    content = stan_text(early + late, ["divergent__", "i"], len(early), **header)
    draws = read_draws(write(tmp_path_factory.getbasetemp() / "thinned.csv", content))
    assert draws["i"][0].tolist() == list(range(0, samples, thin))
    assert not draws.sampler.divergent.any()
    assert draws.chains[0].warmup_dropped == len(early)


def test_a_file_cut_anywhere_before_its_footer_is_refused(chain):
    content = stan_text([[0.25, 1.5]] * 4, ["a", "b"], warmup_rows=2)
    for end in range(content.index("(Warm-up)")):
        assert refusal(chain(content[:end])).startswith("output.csv")


def test_a_refusal_holds_no_users_path(chain):
    texts = stan_text(ROWS, data="/home/ann/d.json"), stan_text(ROWS, data="d.json")
    assert "ann" not in refusal(list(map(chain, texts, ("a.csv", "b.csv"), strict=True)))
