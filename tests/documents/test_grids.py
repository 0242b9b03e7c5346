import pytest

from chainqual.documents.grids import folded
from validation import studies


@pytest.mark.parametrize(
    ("label", "prior", "expected"),
    [
        (
            "Weight {w}",
            "N(0, {w})",
            [("Weight 0, 0.5 or 1", "N(0, [w]), where [w] is 0, 0.5 or 1")],
        ),
        ("Arm 1, at {w}", "Flat", [("Arm 1, at 0, 0.5 or 1", "Flat")]),
        ("{w} {name}", "Flat", [("0 a", "Flat"), ("0.5 b", "Flat"), ("1 c", "Flat")]),
    ],
)
def test_a_grid_is_one_row_only_if_nothing_is_lost(label, prior, expected):
    plan = studies.plan(
        f'[[models]]\nid = "m{{w}}"\nlabel = "{label}"\nprior = "{prior}"',
        'for_each = { w = [0, 0.5, 1], name = ["a", "b", "c"] }',
    )
    assert [(row.title, row.prior) for row in folded(plan.models)] == expected
