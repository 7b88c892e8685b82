"""Run an experiment: plan its cells, run them and write the report."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.output import claimed_folder
from fairseq_wlm.workflows.demo.corpus import write_corpus
from fairseq_wlm.workflows.experiments.devices import visible_gpus
from fairseq_wlm.workflows.experiments.plan import Plan
from fairseq_wlm.workflows.experiments.report import REPORT_FILES, write_report
from fairseq_wlm.workflows.experiments.results import gather
from fairseq_wlm.workflows.experiments.runner import Runner
from fairseq_wlm.workflows.experiments.settings import Data, Settings


def run_experiment(settings: Settings, out: Path) -> dict[str, Any]:
    """Run the unfinished cells, write the report to `out`, and return results.json's content."""
    if out.is_file() or (not (out / "cells").is_dir() and any(out.glob("[!.]*"))):
        raise WlmError(f"{out} holds other files. Name a new folder, or an earlier experiment's.")
    with claimed_folder(out):
        return _run(settings, out)


def _run(settings: Settings, out: Path) -> dict[str, Any]:
    if settings.data.demo:
        corpus = out / "cells" / "demo"
        write_corpus(corpus, text_lines=2000)
        labelled = str(corpus / "labelled")
        data = Data(str(corpus / "text.txt"), labelled, {"simulated": labelled})
        settings = replace(settings, data=data)
    gpus = visible_gpus()
    plan = Plan(settings, has_gpu=bool(gpus))
    for name in REPORT_FILES:  # They may come from a run with other settings.
        (out / name).unlink(missing_ok=True)
    runner = Runner(out, settings.jobs, gpus)
    runner.run(plan.cells)
    results = gather(plan, out, runner.inputs)
    write_report(results, out)
    return results
