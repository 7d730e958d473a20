"""The route for planning a study."""

from hustings.api import scopes
from hustings.api.routing import CurrentCaller, Router
from hustings.schemas.plan import Plan, PlanRequest
from hustings.studies.plan import plan

router = Router("planning", prefix="/v1")


@router.post("/plan", scopes.ADMIN_READ_ONLY)
async def plan_study(caller: CurrentCaller, body: PlanRequest) -> Plan:
    """How many annotators decide a study of this shape, and what a given number show. Nothing is stored."""
    return await caller.service.slow_pool.run(plan, body)
