"""Applies the criteria to the fits of a study, and says what follows."""

from chainqual.assessment.assessor import Result, assess
from chainqual.assessment.fit import Assessment
from chainqual.assessment.study import StudyAssessment
