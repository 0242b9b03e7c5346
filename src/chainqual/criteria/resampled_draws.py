"""Were the draws resampled with replacement?"""

from collections.abc import Sequence

from chainqual.criteria.base.criterion import Run
from chainqual.criteria.base.joint_checks import JointCheck, Measured
from chainqual.diagnostics.arguments import Floats
from chainqual.diagnostics.blind_spots import resampling


class ResampledDraws(JointCheck):
    name, label, position, fewest_draws = "resampled_draws", "Resampled draws", 73, 20
    mimicked_by = ("interleaved_rows",)
    when_met = "No rows were found to recur more often than rounding would explain."
    headline = "The draws seem to have been resampled."
    meaning = "Resampled rows look independent, however little information they hold."
    remedies = ("Give chainqual the draws as the sampler wrote them, before any resampling.",)

    def measure(self, parts: Sequence[Floats], run: Run) -> Measured:
        seen = "Whole rows recur far apart, more often than rounding or discrete values explain."
        return Measured(resampling.of_rows(*parts).surprise, f"{seen} {self.meaning}")


CRITERIA = [ResampledDraws()]
