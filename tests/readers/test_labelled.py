from collections import UserDict

import numpy as np
import pytest
import xarray as xr

from chainqual.readers import read_draws

from .support import X, assert_reads, refusal

SAMPLE = ("chain", "draw")
FLAGS = np.arange(24).reshape(2, 12) == 15
POSTERIOR = xr.Dataset(
    {"mu": (SAMPLE, X[..., 0]), "theta": ((*SAMPLE, "arm"), X[..., 1:])},
    {"chain": [0, 1], "draw": range(12), "arm": [1, 2]},
    {"inference_library": "pymc", "inference_library_version": "5.28.5"},
)


class InferenceData(UserDict):
    """As ArviZ 0.x's: a mapping of Datasets, with a method that lists them."""

    def groups(self):
        return list(self)


def statistics(**arrays):
    dims = (*SAMPLE, "step")
    return xr.Dataset({name: (dims[: np.ndim(a)], a) for name, a in arrays.items()})


@pytest.fixture(params=["InferenceData", "DataTree", "NetCDF"])
def saved(request, tmp_path):
    def save(**groups):
        if request.param == "InferenceData":
            return InferenceData(groups)
        if request.param == "DataTree":
            return xr.DataTree.from_dict(groups)
        xr.DataTree.from_dict(groups).to_netcdf(tmp_path / "fit.nc", engine="h5netcdf")
        return tmp_path / "fit.nc"

    return save


def test_groups_statistics_and_settings(saved):
    source = saved(
        posterior=POSTERIOR.assign(dose=("arm", [5, 10])).assign_coords(site=("arm", ["a", "b"])),
        warmup_posterior=POSTERIOR.isel(draw=slice(5)) + 99,
        sample_stats=statistics(diverging=FLAGS, divergences=FLAGS.cumsum(1), energy=X[..., 0]),
        log_likelihood=POSTERIOR,
    )
    draws = assert_reads(source)
    assert (draws.sampler.divergent == FLAGS).all()
    assert (draws.sampler.energy == X[..., 0]).all()
    assert (draws.chains[1].label, draws.chains[1].warmup_dropped) == ("1", 5)
    assert (draws.settings.software, draws.settings.warmup) == ("PyMC", None)
    assert draws.notes == (
        "The sampler's statistics that were set aside: divergences.",
        "Groups not assessed: log_likelihood.",
        "Arrays without chains and draws not assessed: dose.",
    )
    assert "already marked" in refusal(source, warmup=2)


def test_axes_are_found_by_name_and_unmarked_warmup_may_be_dropped(saved):
    assert_reads(saved(posterior=POSTERIOR.transpose("arm", "draw", "chain")), X[:, 2:], warmup=2)


@pytest.mark.parametrize(
    ("labels", "names"), [(["6-MP", "Placébo"], ["6-MP", "Placébo"]), (["a", "a"], [0, 1])]
)
def test_elements_are_named_by_their_labels(saved, labels, names):
    expected = ["mu", *(f"theta[{name}]" for name in names)]
    assert_reads(saved(posterior=POSTERIOR.assign_coords(arm=labels)), names=expected)


def test_a_compound_step_diverges_if_any_of_its_samplers_does(saved):
    both = statistics(diverging=np.dstack([FLAGS, FLAGS[::-1]]), energy=X[..., :2])
    sampler = read_draws(saved(posterior=POSTERIOR, sample_stats=both)).sampler
    assert sampler.divergent.sum(axis=1).tolist() == [1, 1]
    assert sampler.energy is None


@pytest.mark.parametrize(
    ("groups", "cause"),
    [
        ({"prior": POSTERIOR}, "no posterior group"),
        ({"posterior": POSTERIOR.mean("draw")}, "dimensions chain and draw"),
        ({"posterior": xr.concat([POSTERIOR] * 2, "draw")}, "does not rise"),
        ({"posterior": POSTERIOR.astype(str)}, "does not hold real numbers"),
        ({"sample_stats": statistics(diverging=FLAGS[:, 1:])}, "not those of the posterior"),
        ({"sample_stats": statistics(beta=[1], log_marginal_likelihood=[1])}, "sequential"),
    ],
)
def test_groups_that_are_refused(saved, groups, cause):
    groups = {"posterior": POSTERIOR} | groups if "sample_stats" in groups else groups
    assert cause in refusal(saved(**groups))


def test_a_posterior_alone(tmp_path):
    assert_reads(POSTERIOR)
    assert_reads(POSTERIOR.theta.rename(None).drop_vars("arm"), X[..., 1:], ["x[0]", "x[1]"])
    POSTERIOR.to_netcdf(tmp_path / "posterior", engine="h5netcdf")
    assert_reads(tmp_path / "posterior")
