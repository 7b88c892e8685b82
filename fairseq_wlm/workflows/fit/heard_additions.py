"""Try the misheard values and a corrector on heard validation data, and keep what helps."""

from datetime import datetime
from itertools import product
from pathlib import Path

from fairseq_wlm.formats.stored import heard
from fairseq_wlm.formats.stored.model_folder import DATA
from fairseq_wlm.workflows.fit.folder import CORRECTOR
from fairseq_wlm.workflows.shell import Shell

_NAMES = {"--values": "the misheard values", "--corrector": "the corrector"}


def choose_additions(wlm: Shell, out: Path, checkpoint: str) -> list[str]:
    """The flags for `export-onnx` that give `checkpoint` the best request accuracy.

    A tie goes to the higher SLU-F1, and then to the fewer additions.
    """
    from fairseq_wlm.inference.evaluation import Scoring, TestSet
    from fairseq_wlm.inference.loading import load_corrector, load_labeler

    valid, pairs, values = (f"{DATA}/{each}" for each in (heard.VALID, heard.PAIRS, heard.VALUES))
    offered = {"--values": values} if (out / values).exists() else {}
    if (out / pairs).exists():
        splits = ["--train", pairs, "--valid", valid]
        wlm.run(["phrase-table", *splits, "--out", CORRECTOR, "--overwrite"])
        offered["--corrector"] = CORRECTOR
    scores: dict[tuple[str, ...], tuple[float, float]] = {}
    given, now = TestSet(out / valid), datetime.now()
    for taken in sorted(product((False, True), repeat=len(offered)), key=sum):
        flags = tuple(flag for flag, is_taken in zip(offered, taken, strict=True) if is_taken)
        labeler = load_labeler(out / checkpoint)
        if "--values" in flags:
            labeler.add_values(out / values)
        if "--corrector" in flags:
            labeler.use_corrector(load_corrector(out / CORRECTOR))
        found = Scoring(labeler, now=now, quiet=bool(scores)).run(given).scores
        scores[flags] = found["request_accuracy"], found["slu_f1"] or 0
    best = max(scores, key=scores.__getitem__)
    tried = "; ".join(f"{score:.1f} with {_named(flags)}" for flags, (score, _) in scores.items())
    wlm.explain(f"Request accuracy on heard validation is {tried}. Exporting with {_named(best)}.")
    if best:
        wlm.explain("The report is of those same utterances, so it flatters that choice a little.")
    return [word for flag in best for word in (flag, offered[flag])]


def _named(flags: tuple[str, ...]) -> str:
    return " and ".join(map(_NAMES.__getitem__, flags)) or "no aid"
