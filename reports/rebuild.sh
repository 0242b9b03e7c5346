#!/usr/bin/env bash
# Rebuilds the example documents, and the README's picture, from a fresh installation.
# Needs Python 3.14, Pango and Poppler's pdftoppm and pdftotext.
set -euo pipefail
reports=$(cd "$(dirname "$0")" && pwd)
data=$reports/../validation/data
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Not editable, so that the validation can conclude "qualified".
python3.14 -m venv venv
venv/bin/pip install -q "$reports/.."
chainqual() { venv/bin/chainqual "$@" || [ $? -eq 1 ]; } # 1: criteria not met

venv/bin/chainqual validate -o validation
chainqual demo -o demo
fit=(demo/draws --plan demo/plan.toml --run demo/run.toml --validation validation)
chainqual report "${fit[@]}" -o open
chainqual report "${fit[@]}" -o blinded --blinded
chainqual demo --study -o study
chainqual report study/fits --plan study/plan.toml --run study/run.toml --validation validation \
    -o whole
chainqual report "$data"/stan_divergent/output_*.csv --plan "$reports/plans/beta-blockers.toml" \
    --validation validation -o failed
cp -r "$data"/stan_{healthy,divergent,label_switching,matrix_gq} .
chainqual batch 'stan_*' -o batch

cp validation/validation-{report,summary}.pdf batch/batch-report.pdf "$reports"
for format in pdf docx; do
    cp "demo/sap-appendix.$format" "$reports/6mp-sap-appendix.$format"
    cp "open/convergence-appendix.$format" "$reports/6mp-convergence-appendix.$format"
    cp "study/sap-appendix.$format" "$reports/secukinumab-sap-appendix.$format"
    cp "whole/convergence-appendix.$format" "$reports/secukinumab-convergence-appendix.$format"
done
cp blinded/convergence-appendix.pdf "$reports/6mp-blinded-appendix.pdf"
cp failed/convergence-appendix.pdf "$reports/beta-blockers-convergence-appendix.pdf"
# The page of the primary estimand.
page=$(pdftotext whole/convergence-appendix.pdf - | awk -v 'RS=\f' '/this estimand are met/ && !n { n = NR } END { print n }')
pdftoppm -png -r 90 -f "$page" -singlefile whole/convergence-appendix.pdf "$reports/../docs/appendix-page"
