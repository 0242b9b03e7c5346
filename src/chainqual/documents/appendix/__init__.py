"""The convergence appendix: an assessment as a document, with its results and a manifest."""

from chainqual.documents.appendix.document import appendix_document
from chainqual.documents.appendix.files import FILE_NAMES, build_appendix, write_appendix
