"""From a Jinja template to a PDF and a Word file, by way of one small subset of HTML."""

from chainqual.report.publishing.document import Document, render
from chainqual.report.publishing.plots import Plot, chain_style

__all__ = ["Document", "Plot", "chain_style", "render"]
