"""What an ArviZ user would script: the summary, and six plots per estimand in a PDF.

Arguments: PDF ESTIMANDS CSV...
"""

import sys

import arviz as az
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.backends.backend_pdf import PdfPages


def draw_page(values):
    figure, axes = plt.subplots(3, 2, figsize=(8.3, 11.7))
    data = az.convert_to_dataset(values)
    az.plot_trace(data, axes=axes[:1])  # the densities and the traces
    az.plot_rank(data, ax=axes[1, 0])
    az.plot_autocorr(data, combined=True, ax=axes[1, 1])
    az.plot_ess(data, kind="evolution", ax=axes[2, 0])
    az.plot_posterior(data, ax=axes[2, 1])
    return figure


def main(path, estimands, *files):
    fit = az.from_cmdstan(list(files))
    print(az.summary(fit).to_csv())
    with PdfPages(path) as pdf:
        for column in range(int(estimands)):
            figure = draw_page(np.exp(fit.posterior["theta"].to_numpy()[..., column]))
            pdf.savefig(figure)
            plt.close(figure)


if __name__ == "__main__":
    main(*sys.argv[1:])
