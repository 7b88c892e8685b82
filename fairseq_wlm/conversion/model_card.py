"""Write the model card (README.md) of an export."""

from collections.abc import Sequence
from pathlib import Path

from fairseq_wlm.conversion.origins import origins_of, read_origin, write_licences
from fairseq_wlm.inference.corrector import Corrector
from fairseq_wlm.inference.labeler import Labeler
from fairseq_wlm.inference.language_model import LanguageModel
from fairseq_wlm.runtime.stored.export import RUNTIME_RANGE
from fairseq_wlm.version import __version__

_TRAINING_DATA = "Exported by fairseq_wlm {}. The licence of its training data applies too."
_HOLDS_VALUES = (
    "**It holds its training data's values.** `pipeline.json` has, as plain text, every slot value "
    "and every word of the training examples, and any lists and corrections that were given. If "
    "those are private, such as people's names, so is this folder."
)
_HOLDS_WORDS = (
    "**It holds words of its training data**, as plain text in `pipeline.json`. If those are "
    "private, so is this folder."
)
_READ_BY = "It runs on wlm-runtime{}. The wheel in this folder is one such, and pip installs that:"
_RUNTIME = """\
```sh
pip install "./THIS_FOLDER[serve]"{}
```

```python
import wlm_runtime

wlm_runtime.load("THIS_FOLDER").{}("what was heard")
```"""
_BARE_GRAPH = """\
## The graph alone

`model.onnx` takes `input_ids` and `attention_mask`, [batch, length], from `tokenizer.json`. It
gives `intent_logits` [batch, intents] and `slot_logits` [batch, length, tags], or a `score`, for
the kinds of label that it has. `labels.json` names them, and holds the special ids and any CRF.
Used so, it resolves no values and corrects nothing."""
_FIRST_PIECES = (
    "A word is what whitespace separates, and its tag is the one at its first piece. The other "
    "pieces' tags were never trained."
)
_NORMALIZED = (
    "The tokenizer normalizes text as training did (`{}`){}. A word of punctuation alone has no "
    "pieces, and so no tag of its own."
)
_PIPELINE = """\
```python
from transformers import pipeline

pipeline("{}", "THIS_FOLDER")
```"""
_TAGGER = """\
```python
import re

from transformers import AutoModelForTokenClassification, AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained("THIS_FOLDER")
model = AutoModelForTokenClassification.from_pretrained("THIS_FOLDER")


def tag(text):
    text = " ".join(text.split())
    # Give it the whole text: is_split_into_words changes some tokenizers' pieces.
    inputs = tokenizer(text, return_offsets_mapping=True, return_tensors="pt")
    ends = inputs.pop("offset_mapping")[0, :, 1]
    best = model(**inputs).logits[0].argmax(dim=1)
    words = re.finditer(r"\\S+", text)
    first_pieces = [1 + int((ends[1:-1] < word.start()).sum()) for word in words]
    return [model.config.id2label[int(best[piece])] for piece in first_pieces]
```"""


def write_language_model_card(folder: Path, loaded: LanguageModel, notes: Sequence[str]) -> None:
    shares = (f"{name}_share {share:g}" for name, share in loaded.rates.shares.items())
    rates = ", ".join([f"warp_rate {loaded.rates.warp_rate:g}", *shares])
    about = (
        f"Its last training used these warps: {rates}. It predicts `<insert>` at a token that "
        "it takes for an insertion, if it was trained with any."
    )
    _write(folder, _header("fill-mask"), loaded, [_PIPELINE.format("fill-mask"), about], notes)


def notes_on_scope(labeler: Labeler) -> list[str]:
    note = "The scope is not carried, so every text gets an intent, however far from the examples."
    speaker = "A negated command, or a value that is taken back, is labelled as if it were meant."
    return [note] * bool(labeler.domain.scope) + [speaker] * bool(labeler.labels.stances)


def write_labeler_cards(root: Path, labeler: Labeler, notes: Sequence[str]) -> None:
    """Write a card for the intent model, one for the slot model, and an index of both."""
    contents = []
    if (root / "intent").exists():
        task = "text-classification"
        _write(root / "intent", _header(task), labeler, [_PIPELINE.format(task)], notes)
        contents.append("- `intent/` classifies an utterance.")
    if labeler.labels.tags:
        header = _header("token-classification")
        _write(root / "slots", header, labeler, [_FIRST_PIECES, _TAGGER], notes)
        contents.append("- `slots/` tags its words.")
    _write(root, "library_name: transformers\n", labeler, ["\n".join(contents)], notes)


def _header(task: str) -> str:
    return f"library_name: transformers\npipeline_tag: {task}\n"


def write_onnx_card(
    folder: Path,
    loaded: Labeler | Corrector,
    precision: str,
    notes: Sequence[str],
    recogniser: str | None,
) -> None:
    header = "library_name: onnx\n"
    read_by = _READ_BY.format(RUNTIME_RANGE)
    if isinstance(loaded, Corrector):
        usage = _RUNTIME.format("", "correct")
        blocks = ["# Corrector", _licences(folder, loaded), _HOLDS_WORDS, read_by, usage]
        _write_blocks(folder, header, blocks)
        return
    usage = _RUNTIME.format("\nwlm-serve ./THIS_FOLDER", "predict")
    holds = _HOLDS_VALUES if loaded.domain.words or loaded.domain.catalogues else ""
    paragraphs = [holds, precision, read_by, usage, _BARE_GRAPH, _FIRST_PIECES]
    _write(folder, header, loaded, paragraphs, notes, recogniser)


def _licences(
    folder: Path, loaded: Labeler | LanguageModel | Corrector, recogniser: str | None = None
) -> str:
    """Write the licence of the model's encoder beside its card. Return the card's paragraph."""
    encoders = write_licences(
        folder, origins_of(loaded), read_origin(recogniser) if recogniser else None
    )
    return f"{encoders} {_TRAINING_DATA.format(__version__)}"


def _write(
    folder: Path,
    header: str,
    loaded: Labeler | LanguageModel,
    paragraphs: Sequence[str],
    notes: Sequence[str],
    recogniser: str | None = None,
) -> None:
    shape = loaded.model.shape
    title = "Intent and slot model" if isinstance(loaded, Labeler) else "Warped language model"
    summary = (
        f"{shape.encoder_layers} layers of width {shape.encoder_embed_dim}, laid out as "
        f"{shape.family}, for up to {shape.max_positions} pieces."
    )
    if isinstance(loaded, Labeler) and loaded.normalization.rules:
        but = ", within the limits below" if loaded.normalization.export_limits else ""
        paragraphs = [*paragraphs, _NORMALIZED.format(loaded.normalization.value, but)]
    limits = ["### Limits", "\n".join(f"- {note}" for note in notes)] if notes else []
    _write_blocks(
        folder,
        header,
        [f"# {title}", summary, _licences(folder, loaded, recogniser), *paragraphs, *limits],
    )


def _write_blocks(folder: Path, header: str, blocks: Sequence[str]) -> None:
    text = "\n\n".join([f"---\n{header}tags:\n- fairseq-wlm\n---", *filter(None, blocks)])
    (folder / "README.md").write_text(text + "\n", encoding="utf-8")
