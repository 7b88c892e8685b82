"""Write the results as Markdown, LaTeX, JSON and a self-contained HTML page."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from fairseq_wlm.formats.output import staged_file
from fairseq_wlm.metrics.report import plots
from fairseq_wlm.metrics.report.pages import render_page
from fairseq_wlm.workflows.experiments.tables import build_tables

MARKDOWN, PAGE = "report.md", "report.html"
REPORT_FILES = ("results.json", MARKDOWN, "report.tex", PAGE)


def write_report(results: Mapping[str, Any], out: Path) -> None:
    tables = build_tables(results)
    page = render_page(
        Path(__file__).with_name("report.html.jinja"),
        results=results,
        tables=tables,
        curves=list(plots.learning_curves(results)),
        bands=list(plots.scores_against_errors(results)),
        settings=yaml.safe_dump(results["settings"], sort_keys=False, allow_unicode=True),
    )
    contents = (
        json.dumps(results, ensure_ascii=False, indent=1) + "\n",
        "\n".join(table.markdown() for table in tables),
        "\n".join(table.latex() for table in tables),
        page,
    )
    for name, content in zip(REPORT_FILES, contents, strict=True):
        with staged_file(out / name, overwrite=True) as file:
            file.write_text(content, encoding="utf-8")
