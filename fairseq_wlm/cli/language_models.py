"""`wlm ngram`, `wlm perplexity` and `wlm rescore`."""

import logging
import math
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import fairseq_wlm
from fairseq_wlm.cli.options import AsJson, Columns, Device, Overwrite, Plain
from fairseq_wlm.cli.printing import print_json, print_lines, print_scores
from fairseq_wlm.errors import WlmError
from fairseq_wlm.extensions.classic_lm.arpa import write_arpa
from fairseq_wlm.formats.columns import ReadAs
from fairseq_wlm.formats.corpus import read_sentences
from fairseq_wlm.formats.output import staged_file
from fairseq_wlm.inference.rescoring import ScoredLists, Weights
from fairseq_wlm.inference.scoring import Scorer
from fairseq_wlm.text.kneser_ney import estimate

logger = logging.getLogger(__name__)

_Model = Annotated[Path, Argument(help="An ARPA file, or a language model's checkpoint.")]
_Text = Annotated[Path, Argument(help="A sentence on each line, or anything prepare-text reads.")]


def ngram(
    text: _Text,
    out: Annotated[Path, Option("--out", metavar="FILE", help="The ARPA file to write.")],
    order: Annotated[int, Option(metavar="N", min=1, max=10, help="Words in an n-gram.")] = 3,
    overwrite: Overwrite = False,
    plain: Plain = False,
    columns: Columns = None,
) -> None:
    """Estimate an n-gram model, with interpolated modified Kneser-Ney smoothing."""
    with staged_file(out, overwrite, [text]) as file:
        sentences = read_sentences(text, ReadAs.of_flags(plain, columns))
        model = estimate(map(str.split, sentences), order)
        write_arpa(file, model)
    print(f"Wrote {out}, with {sum(len(each.keys) for each in model.orders):,} n-grams.")


def perplexity(
    model: _Model,
    text: _Text,
    device: Device = "cpu",
    as_json: AsJson = False,
    plain: Plain = False,
    columns: Columns = None,
) -> None:
    """Measure how well a language model predicts a text. A masked one is by pseudo-likelihood."""
    print_scores(_load(model, device).perplexity(text, ReadAs.of_flags(plain, columns)), as_json)


def rescore(
    model: _Model,
    nbest: Annotated[Path, Argument(help="N-best lists, as JSON.")],
    tune: Annotated[
        Path | None, Option(metavar="DEV_NBEST", help="Choose the weights on these lists.")
    ] = None,
    model_weight: Annotated[float | None, Option(help="Or give it.  [default: 0.5]")] = None,
    length_weight: Annotated[float | None, Option(help="For each word.  [default: 0]")] = None,
    device: Device = "cpu",
    as_json: AsJson = False,
    plain: Plain = False,
    columns: Columns = None,
) -> None:
    """Print the best hypothesis of each list, and with references the word error rates."""
    if tune and (model_weight, length_weight) != (None, None):
        raise WlmError("--tune chooses the weights. Leave out --model-weight and --length-weight.")
    scorer = _load(model, device)
    weights = Weights(0.5 if model_weight is None else model_weight, length_weight or 0)
    if not all(map(math.isfinite, weights)):
        raise WlmError("a weight is not a finite number. Give one.")
    read_as = ReadAs.of_flags(plain, columns)
    lists = ScoredLists.read(nbest, scorer, read_as)
    if tune:
        dev = lists if tune == nbest else ScoredLists.read(tune, scorer, read_as)
        if dev.has_scores != lists.has_scores:
            raise WlmError(f"only one of {tune} and {nbest} has scores. Make them alike.")
        weights = dev.tune()
    elif model_weight is None:
        logger.warning("the default weights may not suit this recogniser's scores. Add --tune.")
    chosen = lists.choose(weights)
    texts = [record.hypotheses[rank] for record, rank in zip(lists.records, chosen, strict=True)]
    report: dict[str, Any] = {"model_weight": weights.model, "length_weight": weights.length}
    if lists.errors is not None:
        choices = {
            "wer_before": lists.choose(Weights(0, 0)),
            "wer_after": chosen,
            "wer_at_best": lists.best(),
        }
        report |= {name: lists.wer(ranks) for name, ranks in choices.items()}
    if as_json:
        print_json({"method": scorer.method, **report, "chosen": texts})
        return
    print_lines(texts)
    shown = (
        f"{name.replace('_', ' ')} {value:.3g}"
        for name, value in report.items()
        if value is not None
    )
    print(", ".join(shown).replace("wer", "WER"), file=sys.stderr)


def _load(path: Path, device: str) -> Scorer:
    if not isinstance(loaded := fairseq_wlm.load(path, device), Scorer):
        raise WlmError(f"{path} is no language model. Name an ARPA file, or a pre-trained model.")
    return loaded
