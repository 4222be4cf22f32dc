"""The nodes page and its API."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from dashboard.fleet.findings import avoiding
from dashboard.fleet.outages import SHARED_CAUSES
from dashboard.store.reads.nodes import NodeFailures, NodeList
from dashboard.web.context import Ctx
from dashboard.web.filters import Search
from dashboard.web.schema import answers, as_json

router = APIRouter(tags=["fleet"])

_PAGE = 50
_MOST_AVOIDED = 20

NodeName = Annotated[str, Query(max_length=253, description="Only this node.")]


@router.get("/api/v1/nodes", **answers(NodeList))
def list_nodes(ctx: Ctx) -> Response:
    """The nodes that the caller's jobs ran on in the last 14 days, with the failures that began on each."""
    return as_json(ctx.store.nodes.all(ctx.viewer))


@router.get("/api/v1/nodes/failures", **answers(NodeFailures))
def list_node_failures(ctx: Ctx, node: NodeName = "") -> Response:
    """Which of the caller's jobs had failures that began on a node, newest first."""
    return as_json(ctx.store.nodes.failures(ctx.viewer, node))


@router.get("/nodes", include_in_schema=False)
def nodes_page(ctx: Ctx, q: Search = "", node: NodeName = "", start: Annotated[int, Query(ge=0)] = 0) -> Response:
    listed = ctx.store.nodes.all(ctx.viewer)
    suspects = [one.name for one in listed.nodes if one.suspect]
    matching = [one for one in listed.nodes if q.strip().lower() in one.name.lower()]
    return ctx.page(
        "fleet/nodes.html",
        listed=listed,
        suspects=suspects[:_MOST_AVOIDED],
        snippet=avoiding(suspects[:_MOST_AVOIDED]),
        rows=matching[start : start + _PAGE],
        matching=len(matching),
        q=q,
        start=start,
        page_size=_PAGE,
        node=node,
        failures=ctx.store.nodes.failures(ctx.viewer, node).failures if node else [],
        shared_causes=SHARED_CAUSES,
    )
