"""The tables of `wlm evaluate`: for a language model, a corrector, a sweep, and two labelers."""

from collections.abc import Mapping, Sequence
from typing import Any

from fairseq_wlm.cli.printing import named_scores, print_lines, print_spelling, print_table
from fairseq_wlm.inference.sweep.folders import BEST, LAST
from fairseq_wlm.metrics.warp_answers import ANSWERS, UNTOUCHED

Scores = Mapping[str, Any]

_TEXT_SCORES = {"wer": "WER", "cer": "CER", "bleu": "BLEU", "chrf": "chrF"}
_CHANGES = {
    "broken": "Broken",
    "now_acted_on_wrongly": "Still wrong, and now acted on",
    "fixed": "Fixed",
}
_MOST_CHANGES = 20  # Of each kind.


def print_language_scores(scores: Scores) -> None:
    objective = scores["objective"]
    rows = {"15% masked": scores, "own objective": objective}
    rows |= {f"  {name}": each for name, each in objective["operations"].items()}
    columns = ["perplexity", "accuracy", "labels"]
    print_table([["", *columns], *([name, *map(row.get, columns)] for name, row in rows.items())])
    print()
    answers = (
        [name, *map(row.get, ANSWERS), row["tokens"]] for name, row in objective["answers"].items()
    )
    print_table([["% answered", "target", "input", "<insert>", "other", "tokens"], *answers])
    print("A dash is an answer that is the row's target, and is counted there.")
    if objective["insert_recall"] is not None:
        print()
        print_table(
            [[f"INSERT {name}", objective[f"insert_{name}"]] for name in ("precision", "recall")]
        )


def print_corrections(scores: Scores) -> None:
    rows = (
        [name, scores["before"][key], scores["after"][key]] for key, name in _TEXT_SCORES.items()
    )
    print_table([["", "before", "after"], *rows])
    print()
    print_table(
        [
            ["pairs", scores["pairs"]],
            ["that were correct", scores["correct_inputs"]],
            ["% of those damaged", scores["damaged"]],
            ["% of words changed in the references", scores["reference_words_changed"]],
        ]
    )
    if "spelling" in scores:
        print()
        print_spelling(scores["spelling"])
    print()
    print_lines(_signatures(scores))


def print_sweep(sweep: Scores) -> None:
    """Print a row for each run, and then how the runs were scored and which jobs were not."""
    runs = sweep["runs"]
    first = runs[0]["scores"]
    if sweep["warps"]:
        columns_of, notes = _language_columns, _describe_warps(sweep["warps"])
    elif "after" in first:
        columns_of, notes = _correction_columns, _describe_pairs(first)
    else:
        columns_of, notes = named_scores, []
    rows = [
        {**columns_of(run["scores"]), "checkpoint": _short_name(run["checkpoint"])} for run in runs
    ]
    # A score that no run has, as slot F1 on data without slots, gets no column.
    headings = list(dict.fromkeys(key for row in rows for key in row if row[key] is not None))
    headings.sort(key="checkpoint".__eq__)
    cells = ([run["name"], *map(row.get, headings)] for run, row in zip(runs, rows, strict=True))
    print_table([["run", *headings], *cells])
    print()
    notes.append(f"Each run's {BEST} is scored, or its {LAST} if it has no best.")
    notes += [f"Not scored, with neither: {folder}" for folder in sweep["without_checkpoint"]]
    print_lines(notes)


def _short_name(checkpoint: str) -> str:
    return {BEST: "best", LAST: "last"}.get(checkpoint, checkpoint)


def _language_columns(scores: Scores) -> dict[str, Any]:
    objective = scores["objective"]
    return {
        "perplexity": scores["perplexity"],
        **{name: each["accuracy"] for name, each in objective["operations"].items()},
        "false <insert>": objective["answers"].get(UNTOUCHED, {}).get("insert"),
    }


def _describe_warps(warps: Scores) -> list[str]:
    shares = ", ".join(f"{name} {share:g}" for name, share in warps["shares"].items())
    return [
        f"Every run reads the same tokens, in blocks of at most {warps['block_length']}.",
        "Perplexity is with 15% masked.",
        f"Accuracies are with {warps['warp_rate']:.0%} warped, at the shares {shares}.",
        "False <insert> is the percentage of untouched tokens that were called <insert>.",
    ]


def _correction_columns(scores: Scores) -> dict[str, Any]:
    columns = {name: scores["after"][key] for key, name in _TEXT_SCORES.items()}
    columns["% damaged"] = scores["damaged"]
    columns["% of reference words changed"] = scores["reference_words_changed"]
    if "spelling" in scores:
        for convention in ("official", "strict"):
            for level, of_level in scores["spelling"][convention].items():
                columns[f"{level} F1, {convention}"] = of_level["f1"]
    return columns


def _describe_pairs(scores: Scores) -> list[str]:
    before = {name: scores["before"][key] for key, name in _TEXT_SCORES.items()}
    figures = ", ".join(
        f"{name} {value:.2f}" for name, value in before.items() if value is not None
    )
    return [
        f"Before correction, the {scores['pairs']:,} pairs have {figures}.",
        *_signatures(scores),
    ]


def _signatures(scores: Scores) -> Sequence[str]:
    return [f"{_TEXT_SCORES[key]}  {signature}" for key, signature in scores["signatures"].items()]


def print_changes(changes: Scores, accuracy: float) -> None:
    from fairseq_wlm.metrics.significance import LEVEL

    for kind, title in _CHANGES.items():
        rows = changes[kind]
        lines = ["", f"{title}: {len(rows)}"]
        for row in rows[:_MOST_CHANGES]:
            lines.append(f"  {row['heard']}" + ("" if row["id"] is None else f"  ({row['id']})"))
            sides = {"wanted": row["wanted"], "old": row["before"], "new": row["answered"]}
            lines += (f"    {name:<7}{_request(each)}" for name, each in sides.items())
        print_lines(lines + ["  Add --json for the rest."] * (len(rows) > _MOST_CHANGES))
    before, p = changes["scores"]["request_accuracy"], changes["p"]
    verdict = f"The new model is {'better' if accuracy > before else 'worse'}"
    print(f"\nRequest accuracy goes from {before:.2f} to {accuracy:.2f}.")
    print(f"{verdict if p < LEVEL else 'That could be chance'} (McNemar's test, p = {p:.2g}).")


def _request(side: Scores) -> str:
    slots = (f"{each['name']}={each['value']}" for each in side["slots"])
    return "out of scope" if side["out_of_scope"] else ", ".join([side["intent"] or "-", *slots])
