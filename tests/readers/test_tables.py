import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from chainqual.readers import read_draws
from validation.sampler_files import NAMES, long_rows, placed, wide_rows

from .support import X


@given(st.permutations(long_rows(X)[1:]))
def test_rows_may_come_in_any_order(shuffled):
    draws = read_draws(pd.DataFrame(shuffled, columns=long_rows(X)[0]))
    assert all((draws[name] == X[..., at]).all() for at, name in enumerate(NAMES))


@given(st.sets(st.integers(1, 8), min_size=2))
def test_a_gap_in_a_chain_column(kept):
    header, *body = wide_rows(placed(chains=8))
    table = pd.DataFrame([row for row in body if row[0] in kept], columns=header)
    assert sorted([*read_draws(table).missing_chains, *kept]) == list(range(1, max(kept) + 1))
