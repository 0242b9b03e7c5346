"""Run a chainqual command, and print its seconds and the peak bytes of its largest process.

A child starts with its parent's peak, so the parent has to be as small as this one.
"""

import resource
import subprocess
import sys
import time

start = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
seconds = time.perf_counter() - start
if done.returncode not in (0, 1) or "Traceback" in done.stderr:
    sys.exit(done.stderr)
print(seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
