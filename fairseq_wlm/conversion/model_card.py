"""The README.md that goes with an export."""

from collections.abc import Sequence
from pathlib import Path

from fairseq_wlm.inference.labeler import Labeler
from fairseq_wlm.inference.language_model import LanguageModel

_PIPELINES = {"intent": "text-classification", "slots": "token-classification"}
_FIRST_PIECES = (
    "A word is what whitespace separates, and its tag is the one at its first piece. The other "
    "pieces' tags were never trained."
)


def write_hf_card(
    folder: Path, loaded: Labeler | LanguageModel, notes: Sequence[str], part: str
) -> None:
    if isinstance(loaded, LanguageModel):
        rates = ", ".join(f"{name} {value:g}" for name, value in vars(loaded.rates).items())
        tasks = {"": "fill-mask"}
        about = (
            f"Its last training used these warps: {rates}. It predicts `<insert>` at a token that "
            "it takes for an insertion, if it was trained with any."
        )
    else:
        labels = {"intent": loaded.labels.intents, "slots": loaded.labels.tags}
        tasks = {f"/{name}": task for name, task in _PIPELINES.items() if labels[name]}
        tasks = {"": _PIPELINES[part]} if part else tasks
        about = _FIRST_PIECES if part != "intent" and labels["slots"] else ""
    calls = "\n".join(f'pipeline("{task}", "THIS_FOLDER{path}")' for path, task in tasks.items())
    usage = f"```python\nfrom transformers import pipeline\n\n{calls}\n```"
    header = "library_name: transformers\n" + (
        f"pipeline_tag: {tasks['']}\n" if "" in tasks else ""
    )
    _write(folder, header, loaded, [usage, about], notes)


def write_onnx_card(folder: Path, labeler: Labeler, notes: Sequence[str]) -> None:
    usage = (
        "`model.onnx` takes `input_ids` and `attention_mask`, [batch, length]. It gives "
        "`intent_logits` [batch, intents] and `slot_logits` [batch, length, tags], for the kinds "
        "of label that it has. `labels.json` names them, and holds the special ids and any CRF."
    )
    _write(folder, "library_name: onnx\n", labeler, [usage, _FIRST_PIECES], notes)


def _write(
    folder: Path,
    header: str,
    loaded: Labeler | LanguageModel,
    paragraphs: Sequence[str],
    notes: Sequence[str],
) -> None:
    shape = loaded.model.shape
    title = "Intent and slot model" if isinstance(loaded, Labeler) else "Warped language model"
    summary = (
        f"{shape.encoder_layers} layers of width {shape.encoder_embed_dim}, laid out as "
        f"{shape.family}, for up to {shape.max_positions} pieces. Exported by fairseq_wlm. "
        "The licences of its "
        "training data, and of any model that it started from, apply."
    )
    limits = ["## Limits", "\n".join(f"- {note}" for note in notes)] if notes else []
    blocks = [
        f"---\n{header}tags:\n- fairseq-wlm\n---",
        f"# {title}",
        summary,
        *paragraphs,
        *limits,
    ]
    (folder / "README.md").write_text("\n\n".join(filter(None, blocks)) + "\n", encoding="utf-8")
