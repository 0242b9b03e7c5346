"""Criteria and findings: the only place where a verdict is made."""

from chainqual.assessment.assessor import assess
from chainqual.assessment.findings import Criterion, Finding, Status
from chainqual.assessment.result import Assessment

__all__ = ["Assessment", "Criterion", "Finding", "Status", "assess"]
