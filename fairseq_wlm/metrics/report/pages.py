"""Render a self-contained HTML page, in which a user's text stays text."""

from base64 import b64encode
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fairseq_wlm.terminal import printable


def render_page(template: Path, **values: Any) -> str:
    """The HTML of a Jinja template, which may import the macros in shared.html.jinja."""
    loader = FileSystemLoader([template.parent, Path(__file__).parent])
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    templates.filters["base64"] = lambda content: b64encode(content).decode()
    page = templates.get_template(template.name).render(values)
    return "\n".join(map(printable, page.split("\n")))
