import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from chainqual.diagnostics import ebfmi, summarise
from chainqual.readers import fit_files, read_draws

from .support import refusal

READABLE = """
    jags_blocker jags_ragged_monitor jags_thinned netcdf_numpyro_arviz1 netcdf_pymc_arviz0
    public_bugs_coda public_nonmem_bayes r_csv2 r_draws_df_csv r_long_ggmcmc r_rds_draws_array
    r_rds_draws_df r_rds_mcmc_list sas_layout_csv sas_layout_xpt stan_divergent stan_healthy
    stan_label_switching stan_matrix_gq stan_treedepth stan_warmup_thin table_parquet table_xlsx
"""
REFUSED = {
    "public_nonmem_foce": ["1.ext", "not MCMC", "First Order Conditional"],
    "stan_mismatch": ["output_4.csv", "blocker_centred_model", "blocker_noncentred_model"],
    "stan_mismatch_data": ["output_4.csv", "interim.json", "final.json", "--same-data"],
    "stan_optimize": ["not MCMC", "optimize"],
    "stan_pathfinder": ["not MCMC", "pathfinder"],
    "stan_truncated": ["output_3.csv, line 410", "12 of 15", "cut off"],
    "stan_variational": ["not MCMC", "variational"],
}
# R's read.csv misrounds some decimals, such as 0.132868, which moves one folded R-hat by 7e-8.
# The Parquet case holds the same draws, and reached R without being parsed.
SAME_DRAWS = {"r_long_ggmcmc": "table_parquet"}
STATISTICS = ["mean", "sd", "rhat", "rhat_split", "ess_bulk", "ess_tail", "mcse_mean"]


@pytest.mark.parametrize("case", READABLE.split())
def test_a_folder_gives_the_reference_values(corpus, case):
    draws = read_draws(corpus / case)
    expected = pd.read_csv(corpus / SAME_DRAWS.get(case, case) / "expected.csv", index_col=0)
    assert draws.names == tuple(expected.index)
    assert fit_files(corpus / case) == [record.path for record in draws.inputs]
    for group in draws.groups:
        own = expected.loc[list(group.names)].rename(columns={"rhat_basic": "rhat_split"})
        assert (own[["chains", "draws_per_chain"]].to_numpy() == group.values.shape[:2]).all()
        summary = summarise(group.values)
        for name in STATISTICS:
            finite = np.isfinite(own[name].to_numpy())
            assert_allclose(summary[name][finite], own[name][finite], rtol=1e-10, err_msg=name)

    if (corpus / case / "hmc.csv").exists():
        _, kept, divergences, hits, bfmi = pd.read_csv(corpus / case / "hmc.csv").to_numpy().T
        assert_array_equal([chain.draws for chain in draws.chains], kept)
        assert_array_equal(draws.sampler.divergent.sum(axis=1), divergences)
        assert_array_equal(draws.sampler.max_depth_hit.sum(axis=1), hits)
        assert_allclose(ebfmi(draws.sampler.energy), bfmi, rtol=1e-10)


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_folder_is_refused(corpus, case):
    assert (corpus / case / "EXPECT.txt").read_text().startswith("REFUSE")
    message = refusal(corpus / case)
    assert all(part in message for part in REFUSED[case]), message


def test_a_duplicated_chain_is_read_with_its_seed_and_stream(corpus):
    draws = read_draws(corpus / "stan_duplicate_chain")
    first, *_, last = draws.chains
    assert (first.seed, first.stream) == (last.seed, last.stream) == (67, 1)
    assert_array_equal(draws["HR"][0], draws["HR"][3])
