"""The route for planning a study."""

from hustings.api.routing import Operator, new_router
from hustings.schemas.plan import Plan, PlanRequest
from hustings.studies.plan import plan

router = new_router("planning", prefix="")


@router.post("/plan")
async def plan_study(caller: Operator, body: PlanRequest) -> Plan:
    """How many annotators it takes to decide a study of this shape to within a margin. Nothing is stored."""
    return await caller.service.heavy.run(plan, body)
