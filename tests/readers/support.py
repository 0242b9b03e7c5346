import pytest
from numpy.testing import assert_array_equal

from chainqual import DrawsError
from chainqual.readers import read_draws
from validation import studies
from validation.sampler_files import NAMES, placed, stacked

DATA = studies.DATA / "r_objects"
X = placed()
ROWS = X[0].tolist()


def refusal(source, **options):
    with pytest.raises(DrawsError) as raised:
        read_draws(source, **options)
    return str(raised.value)


def assert_reads(source, x=X, names=NAMES, **options):
    draws = read_draws(source, **options)
    assert draws.names == tuple(names)
    assert_array_equal(stacked(draws), x, strict=True)
    assert all(c.rows_read == c.warmup_dropped + c.draws for c in draws.chains)
    return draws
