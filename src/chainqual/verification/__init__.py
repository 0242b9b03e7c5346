"""Checking an output folder against its manifest, its inputs and a fresh calculation."""

from chainqual.verification.checks import Check, Outcome
from chainqual.verification.verifier import verify
