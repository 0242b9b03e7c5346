"""How many threads or processes may work at once."""

import os

from chainqual.errors import ChainqualError


def thread_count() -> int:
    """The value of CHAINQUAL_THREADS, or else the number of CPUs that this process may use."""
    setting = os.environ.get("CHAINQUAL_THREADS", "").strip()
    if not setting:
        return os.process_cpu_count() or 1
    if not setting.isdecimal() or int(setting) < 1:
        raise ChainqualError(
            f"CHAINQUAL_THREADS is {setting!r}. Set it to a whole number of at least 1, "
            "or unset it to use every CPU."
        )
    return int(setting)
