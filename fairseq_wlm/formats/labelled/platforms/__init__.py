"""What other assistants' tools export: examples, with the lists and types of their slots."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled import templates
from fairseq_wlm.formats.labelled.collector import BadRecordError, Collector
from fairseq_wlm.formats.labelled.platforms import alexa, clu, dialogflow, lex, luis, snips
from fairseq_wlm.formats.labelled.platforms.building import Builder
from fairseq_wlm.formats.labelled.platforms.files import Files
from fairseq_wlm.formats.labelled.rasa.project import is_yaml
from fairseq_wlm.formats.source import Source

_Reader = Callable[[Files, Builder], None]
_READERS: dict[str, tuple[Callable[[Files], bool], _Reader]] = {
    "Dialogflow": (dialogflow.recognises, dialogflow.read),
    "Lex": (lex.recognises, lex.read),
    "Alexa": (alexa.recognises, alexa.read),
    "LUIS": (luis.recognises, luis.read),
    "CLU": (clu.recognises, clu.read),
    "Snips": (snips.recognises, snips.read),
}
_RHINO = re.compile(r"^context:\s*$.*^\s+expressions:\s*$", re.MULTILINE | re.DOTALL)


class Platform(NamedTuple):
    name: str  # As `wlm inspect` prints it.
    collect: Callable[[Source], Collector]


def platform_of(source: Source) -> Platform | None:
    """The tool whose export a file, a folder or a zip archive is."""
    return source.parsed(_recognise)


def _recognise(source: Source) -> Platform | None:
    path = source.path
    if not (path.is_file() or path.is_dir()):
        return None
    files = Files(source)
    for tool, (recognises, read) in _READERS.items():
        if recognises(files):
            return Platform(tool.lower(), partial(_collect, tool, read, files))
    if path.is_file() and is_yaml(path) and _RHINO.search("\n".join(source.lines)):
        raise WlmError(
            f"{path} is a context for Picovoice's Rhino, which is not read. Write its expressions "
            "as Home Assistant's templates, or give example sentences."
        )
    return Platform("hassil", templates.collect) if templates.has_templates(source) else None


def _collect(tool: str, read: _Reader, files: Files, source: Source) -> Collector:
    builder = Builder(source.path)
    try:
        read(files, builder)
    except BadRecordError as error:
        raise WlmError(f"{files.last_read}, at {builder.current!r:.80}: {error}") from None
    except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise WlmError(
            f"{files.last_read} is not as {tool} exports it ({problem}). Export it again."
        ) from error
    return builder.finish()
