"""The encoder that a model started from: record its name and licence, and pass them to exports."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from huggingface_hub import metadata_load

from fairseq_wlm import hub
from fairseq_wlm.conversion.runtime_wheel import licence_file
from fairseq_wlm.runtime.stored.state import Origin
from fairseq_wlm.terminal import printable

logger = logging.getLogger(__name__)

LICENCE_FILE = "LICENSE-encoder"
DETECTOR = "silero-vad"  # The package that has the speech detector's graph.
_LICENCE_FILES = ("LICENSE", "LICENSE.txt", "LICENSE.md", "NOTICE", LICENCE_FILE)
# Apache asks that a copy of it go with the work, and most models only name it. This dependency's
# own LICENSE is the unaltered text.
_STANDARD_TEXTS = {"apache-2.0": "huggingface-hub"}
_UNKNOWN = (
    "It records no imported encoder: it was trained from random weights, or by release 0.1, which "
    "did not record one. The licence of any model that it started from applies."
)


def shown_name(name: str) -> str:
    """A folder goes by its own name, and not by its path."""
    return Path(name).resolve().name if Path(name).is_dir() else name


def read_origin(name: str) -> Origin:
    """The origin of a Hugging Face model."""
    shown = shown_name(name)
    try:
        card = hub.find_file(name, "README.md")
        fields = (card and metadata_load(card)) or {}
        text = "\n\n".join(path.read_text(encoding="utf-8") for path in _licence_files(name))
    except (hub.UnreachableError, ValueError, yaml.YAMLError):
        logger.warning("cannot read the licence of %s, so exports will only name the model.", name)
        return Origin(shown)
    # The hub calls a licence that is not on its list `other`, and gives its name beside that.
    licence = fields.get("license_name") or fields.get("license")
    if isinstance(licence, list):
        licence = " and ".join(map(str, licence))
    return Origin(name=shown, licence=licence and str(licence), licence_text=text or None)


def _licence_files(name: str) -> Iterator[Path]:
    for file in _LICENCE_FILES:
        # Offline, or through a mirror, a file that the model lacks also counts as unreachable.
        with suppress(hub.UnreachableError):
            if path := hub.find_file(name, file):
                yield path


def origins_of(model: Any) -> list[Origin]:
    """The distinct origins of a loaded model, and of any corrector before it."""
    parts = filter(None, (model, getattr(model, "corrector", None)))
    return list(dict.fromkeys(part.origin for part in parts if part.origin))


def write_licences(
    folder: Path, origins: Sequence[Origin], recogniser: Origin | None = None
) -> str:
    """Write the encoders' licences into an export. Return what its model card says of them."""
    roles = dict.fromkeys(origins, "started from the encoder")
    if recogniser:
        detector = Origin(DETECTOR, "mit", licence_file(DETECTOR).read_text(encoding="utf-8"))
        roles |= {recogniser: "holds the recogniser", detector: "holds the speech detector"}
    texts = {each: text for each in roles if (text := _licence_text(each))}
    if texts:
        sections = (f"The licence of {each.name}:\n\n{text}" for each, text in texts.items())
        (folder / LICENCE_FILE).write_text("\n\n".join(sections), encoding="utf-8")
    sentences = [] if origins else [_UNKNOWN]
    for each, role in roles.items():
        terms = "whose licence is not recorded: look it up before you share this model"
        if each.licence or each in texts:
            terms = f"whose licence, {_code(each.licence)}," if each.licence else "whose licence"
            where = f"in `{LICENCE_FILE}`" if each in texts else "on that model's page"
            terms += f" applies and is {where}"
        sentences.append(f"It {role} {_code(each.name)}, {terms}.")
    return " ".join(sentences)


def _licence_text(origin: Origin) -> str | None:
    carrier = _STANDARD_TEXTS.get(origin.licence or "")
    return origin.licence_text or (carrier and licence_file(carrier).read_text(encoding="utf-8"))


def _code(text: str) -> str:
    """`text` as Markdown's inline code, in which a stranger's words stay text."""
    return "`{}`".format(printable(text).replace("`", "'"))
