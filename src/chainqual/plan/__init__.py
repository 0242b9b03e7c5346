"""The plan, the run record and the expressions in them."""

from chainqual.plan.estimands import Estimand
from chainqual.plan.limits import LimitChange
from chainqual.plan.plan import Plan, default_plan, read_plan
from chainqual.plan.run import RunRecord, plan_and_record, read_run
from chainqual.plan.style import HouseStyle
from chainqual.quantities.success import SuccessRule
