"""Serves the manual in docs/, so that a verdict's explanation is one link away even with no internet."""

import functools
import re
from dataclasses import dataclass

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import RedirectResponse
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from dashboard.assets import asset_folder
from dashboard.web.context import Ctx

router = APIRouter(include_in_schema=False)

_FIRST = (
    "use",
    "causes",
    "cli",
    "files",
    "lint",
    "probe",
    "fleet",
    "notifications",
    "api",
    "install",
    "security",
    "settings",
    "watching",
    "operations",
    "performance",
)
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_PAGE_LINK = re.compile(r"(?:\./)?([\w-]+)\.md(#.*)?")


@dataclass(frozen=True)
class Page:
    title: str
    html: Markup


def _adapt_inline(token: Token) -> None:
    """Links between pages lose `.md`. Links to other files of the repository, and images, have no address here."""
    token.children = [child for child in token.children or [] if child.type != "image"]
    for child in token.children:
        target = str(child.attrs.get("href", "#"))
        if page := _PAGE_LINK.fullmatch(target):
            child.attrs["href"] = page[1] + (page[2] or "")
        elif not target.startswith(("#", "https://", "http://")):
            del child.attrs["href"]


def _render(text: str) -> Page:
    tokens = _MARKDOWN.parse(text)
    headings = []
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            headings.append(tokens[index + 1].content.replace("`", ""))
            token.attrs["id"] = re.sub(r"[^\w -]", "", headings[-1].lower()).replace(" ", "-")
        elif token.type == "inline":
            _adapt_inline(token)
        elif token.type == "table_open":
            token.attrs["tabindex"] = 0  # It may scroll sideways.
        token.attrs.pop("style", None)  # Column alignment, which the content security policy would refuse.
    return Page(next(iter(headings), ""), Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})))


@functools.cache
def _pages() -> dict[str, Page]:
    paths = {path.stem: path for path in sorted(asset_folder("docs").glob("*.md"))}
    return {name: _render(paths[name].read_text("utf-8")) for name in dict.fromkeys([*_FIRST, *paths]) if name in paths}


@router.get("/docs")
def manual_start(ctx: Ctx) -> Response:
    return RedirectResponse(ctx.url(f"/docs/{_FIRST[0]}"), 303)


@router.get("/docs/{name}")
def manual_page(ctx: Ctx, name: str) -> Response:
    if name not in _pages():
        raise HTTPException(404, "The manual has no such page.")
    return ctx.page("manual.html", name=name, pages=_pages())
