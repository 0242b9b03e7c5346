"""From a checked HTML tree to the bytes of each format, and from bytes to an output folder."""

import os
import threading
from functools import cache

from chainqual.child import Child
from chainqual.resources import shipped_folder

_FONT_SETTINGS = ("FONTCONFIG_", "FC_", "PANGO_")
_starting = threading.Lock()


def start_typesetter() -> Child:
    """The one process that sets this program's PDFs. It loads while the caller works."""
    with _starting:
        return _typesetter_of(os.getpid())  # so that a forked program starts its own


@cache
def _typesetter_of(parent: int) -> Child:
    """Only a process's environment can keep fontconfig from the computer's fonts and settings."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith(_FONT_SETTINGS)}
    environment["FONTCONFIG_FILE"] = str(shipped_folder("templates") / "layout" / "fonts.conf")
    return Child("chainqual.writers.typesetter", environment)
