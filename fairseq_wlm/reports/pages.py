"""Render a self-contained HTML page, in which a user's text stays text."""

from base64 import b64encode
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from fairseq_wlm.terminal import printable


def render_page(template: str, **values: Any) -> str:
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    templates.filters["base64"] = lambda content: b64encode(content).decode()
    page = templates.get_template(template).render(values)
    return "\n".join(map(printable, page.split("\n")))
