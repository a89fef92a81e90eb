"""Everything under /staff. A router is open to strangers only if it is included here without a guard."""

from fastapi import APIRouter, Depends

from annae_server.demand import routes as demand
from annae_server.desk import routes as desk
from annae_server.setup import routes as setup
from annae_server.staff import account_routes, erasure, log_viewer, own_account, sign_in
from annae_server.staff.forms import close_uploads
from annae_server.staff.guard import administrator, signed_in

router = APIRouter(dependencies=[Depends(close_uploads)])
router.include_router(sign_in.router)
for any_role in (own_account.router, desk.router, demand.router):
    router.include_router(any_role, dependencies=[Depends(signed_in)])
for administrators_only in (setup.router, account_routes.router, log_viewer.router, erasure.router):
    router.include_router(administrators_only, dependencies=[Depends(administrator)])
