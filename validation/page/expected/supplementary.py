"""The supplementary tables. Their values in results.json are held to the draws too."""

import math

import numpy as np
from scipy import stats

import chainqual as cq

from ..cells import decimals, estimate, exact

_CLASSICAL = {
    "variance_ratio": "V/W",
    "rhat_classic": "Classic",
    "rhat_split": "Split",
    "gelman_rubin": "Estimate",
    "gelman_rubin_upper": "Upper",
    "stable_rhat": "Stable R-hat",
}
# For each table: a word of its caption, each heading's key and decimals, and its note's numbers.
SUPPLEMENTS = {
    "geweke": ("Geweke", {"z": ("z", 2), "p-value": ("p_value", 3)}, [10, 50, 0.05]),
    "gelman_rubin": ("Gelman–Rubin", {"Estimate": ("estimate", 3), "97.5%": ("upper", 3)}, [1]),
    "autocorrelation": (
        "Autocorrelations",
        {f"Lag {lag}": (f"lag_{lag}", 3) for lag in (1, 5, 10, 50)},
        [0, 1],
    ),
    "heidelberger_welch": (
        "Heidelberger–Welch",
        {
            **{"Stationary": ("stationary", 0), "p-value": ("p_value", 3), "From": ("start", 0)},
            **{"Mean": ("mean", 0), "Half-width": ("half_width", 0)},
            **{"over mean": ("half_width_over_mean", 3), "over SD": ("half_width_over_sd", 3)},
        },
        [0.05, None, 95, 0.1],
    ),
    "raftery_lewis": (
        "Raftery–Lewis",
        {
            **{"Burn-in": ("burn_in", 0), "Total": ("total", 0), "Minimum": ("minimum", 0)},
            "Dependence": ("dependence", 2),
        },
        [2.5, 0.005, 95, 3746],
    ),
    "multivariate_psrf": ("PSRF", {"vary": ("parameters", 0), "PSRF": ("estimate", 3)}, [1]),
}


def hold_supplementary(part, fit):
    detailed = [each for each in (*fit.estimands, *fit.plotted) if each.row_of("classical")]
    asked = [] if fit["blinded"] else fit.plan["reporting"].get("supplementary", [])
    section = part.section(fit.anchor("supplementary"), detailed or asked)
    _hold_stored(part.audit, fit, asked, detailed)
    rows = list(map(_classical_row, detailed))
    section.table(fit.anchor("classical"), "R-hat", fit.named, expected=rows).holds(rows)
    section.says("Geweke’s z is that", "largest absolute", when=rows)
    section.says("confidence limit", exact(97.5), when=rows)
    section.says("indicates a heavy", exact(0.5), when=rows)
    tables = [each.get("id") for each in section.select("self::table").elements[bool(rows) :]]
    part.audit.expect("Tables asked for", tables, list(map(fit.anchor, asked)))
    titles = {(each.name, each["kind"]): each.title for each in fit.quantities}
    for name in asked:
        word, columns, _ = SUPPLEMENTS[name]
        groups = {}
        for row in fit["supplementary"][name]:
            groups.setdefault((row.get("variable"), row.get("kind")), []).append(row)
        rows = [row for key, own in groups.items() for row in _lines(titles.get(key), own, columns)]
        table = section.table(fit.anchor(name), word, fit.named)
        table.holds(rows)
        table.has_columns(columns)
        hold_note(section, fit.anchor(name), name)


def hold_note(section, id, name):
    note = section.select(f"self::table[@id='{id}']/following-sibling::p[1]")
    note.states(*map(exact, SUPPLEMENTS[name][2]))


def _classical_row(quantity):
    found = quantity.row_of("classical")
    row = {heading: decimals(found[key], 3) for key, heading in _CLASSICAL.items()}
    if quantity["rhat"] == math.inf:
        row |= {heading: ["Inf"] for heading in _CLASSICAL.values()}
    scores = [(z, chain) for chain, z in enumerate(found["geweke"], 1) if z is not None]
    z, chain = max(scores, key=lambda score: abs(score[0]), default=(None, []))
    return row | {
        0: quantity.name,
        "Stable ESS": decimals(found["stable_ess"], 0),
        "Geweke": [decimals(z, 2), chain],
        "Pareto": decimals(quantity.posterior["pareto_k"], 2, 0.5),
    }


def _lines(title, rows, columns):
    """One for all chains, if they lack a value for the same reason."""
    alike = rows[0]["reason"] and len({row["reason"] for row in rows}) == 1
    for row in rows[:1] if alike else rows:
        cells = {0: title if row is rows[0] else ""} if title else {}
        if "chain" in row:
            cells["Chain"] = "all" if alike else row["chain"]
        if row["reason"]:
            yield cells | {-1: ["No value", row["reason"]]}
        else:
            yield cells | {heading: _cell(row, *how) for heading, how in columns.items()}


def _cell(row, key, places):
    value = row[key]
    match key:
        case "stationary":
            return "yes" if value else "no"
        case "p_value":
            return "<0.001" if value < 0.001 else decimals(value, places, 0.05)
        case "mean":
            return estimate(value, row["sd"])
        case "half_width":
            return value
    return decimals(value, places)


def _of_chains(name, x):
    """By key, the values of each chain, from the functions that other cases validate."""
    match name:
        case "geweke":
            return {"z": cq.geweke(x), "p_value": 2 * stats.norm.sf(np.abs(cq.geweke(x)))}
        case "autocorrelation":
            lags = (1, 5, 10, 50)
            return dict(zip(map("lag_{}".format, lags), cq.autocorrelation(x, lags), strict=True))
        case "heidelberger_welch":
            found = cq.heidelberger_welch(x)
            ratios = {"mean": np.abs(found.mean), "sd": found.sd}
            return vars(found) | {
                f"half_width_over_{k}": found.half_width / ratios[k] for k in ratios
            }
    found = cq.gelman_rubin(x) if name == "gelman_rubin" else cq.raftery_lewis(x)
    return vars(found)


def _hold_values(audit, what, stored, expected):
    for key, values in expected.items():
        found = np.array([row[key] for row in stored], float).ravel()
        same = found.size == np.size(values) and np.allclose(found, values, 1e-9, 0, equal_nan=True)
        audit.expect(f"{what}, {key} in results.json is {values}", bool(same), True)


def _hold_stored(audit, fit, asked, detailed):
    for each in (each for each in detailed if (each["rhat"] or math.inf) < math.inf):
        x, own = each.draws, (each.name, each["kind"])
        older, stable = cq.gelman_rubin(x), cq.stable_rhat(x)
        expected = {key: each[key] or np.nan for key in ("rhat_classic", "rhat_split")}
        expected |= {"variance_ratio": expected["rhat_classic"] ** 2, "geweke": cq.geweke(x)}
        expected |= {"gelman_rubin": older.estimate, "gelman_rubin_upper": older.upper}
        expected |= {"stable_rhat": stable.estimate, "stable_ess": stable.ess}
        _hold_values(audit, each.name, [each.row_of("classical")], expected)
        for name in set(asked) - {"multivariate_psrf"}:
            rows = [r for r in fit["supplementary"][name] if (r["variable"], r["kind"]) == own]
            expected = _of_chains(name, x)
            frozen = [np.ptp(x[row["chain"] - 1]) == 0 for row in rows if "chain" in row]
            blamed = ["of the chain" in (row["reason"] or "") for row in rows if "chain" in row]
            if name != "raftery_lewis":
                audit.expect(f"{each.name}, {name}: chains called constant", blamed, frozen)
            if "stationary" in expected:
                expected["stationary"] = np.where(
                    np.isnan(expected["p_value"]), np.nan, expected["stationary"]
                )
            _hold_values(audit, f"{each.name}, {name}", rows, expected)
    if "multivariate_psrf" in asked:
        varying = [each.draws for each in fit.parameters if each["sd"] != 0]
        value = cq.multivariate_psrf(np.stack(varying, axis=2))
        expected = {"parameters": len(varying), "estimate": value}
        _hold_values(audit, "PSRF", fit["supplementary"]["multivariate_psrf"], expected)
