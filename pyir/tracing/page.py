"""A trace as one HTML page. `page.js` reads the data that is put together here."""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING

from pyir.rewrite import Pattern

from .display import TOKENS, asset
from .listing import Edit
from .trace import Chapter

if TYPE_CHECKING:
    from .trace import Trace


def page_of(trace: Trace) -> str:
    data = {
        "tokens": TOKENS,
        "versions": [list(map(_edit, edits)) for edits in trace.versions],
        "stops": _stops(trace),
    }
    # Without "<", no text of the IR can end the element that holds it.
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    parts = {
        "style": asset("code.css") + asset("page.css"),
        "data": text,
        "script": asset("listing.js") + asset("page.js"),
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda found: parts[found[1]], asset("page.html"))


def _edit(edit: Edit) -> list[object]:
    if edit.spelling is None:
        return [edit.id, edit.place]
    regions = [opening.position for opening in edit.spelling.openings]
    return [edit.id, edit.place, edit.spelling.pieces, regions, edit.defines, int(edit.is_scope)]


def _stops(trace: Trace) -> list[dict[str, object]]:
    """What the page steps through. Each shows the difference between two versions."""
    stops: list[dict[str, object]] = []
    version, chapter = 0, None
    for event, depth in trace.timeline:
        if isinstance(event, Chapter):
            version, chapter = event.start, event
            kind = "input" if event.is_input else "pass"
            stop = {"kind": kind, "name": event.title, "error": event.error}
            span = {"from": event.start, "to": event.end}
        else:
            version += 1
            is_whole_pass = chapter and (chapter.start, chapter.end) == (version - 1, version)
            if is_whole_pass and not (event.subject or event.position):
                continue
            kind = "pattern" if isinstance(event.cause, Pattern) else "change"
            stop = {"kind": kind, "name": event.name, "source": event.source}
            stop |= {"subject": event.subject, "position": str(event.position or "")}
            span = {"from": version - 1, "to": version}
        stops.append({**stop, **span, "depth": depth})
    return stops
