"""Home Assistant's sentence templates, which hassil parses, as labelled examples.

`loading` reads the files, `sampling` draws sentences, and `structure` keeps what those cannot show.
"""

import re

from fairseq_wlm.formats.labelled.collector import Collector
from fairseq_wlm.formats.labelled.rasa.project import is_yaml, walk
from fairseq_wlm.formats.source import Source

_LANGUAGE = re.compile(r"language\s*:")
_DATA = re.compile(r"(intents|data)\s*:\s*(#|$)")
_SENTENCES = re.compile(r"[\s-]*sentences\s*:")


def has_templates(source: Source) -> bool:
    """Whether it is a file of templates, or a folder with one."""
    if source.path.is_dir():
        files = (source.related(each) for each in walk(source.path) if is_yaml(each))
        return any(map(has_templates, files))
    signs = _LANGUAGE, _DATA, _SENTENCES
    return is_yaml(source.path) and all(any(map(each.match, source.lines)) for each in signs)


def collect(source: Source) -> Collector:
    from fairseq_wlm.formats.labelled.templates.loading import load  # hassil is slow to import.
    from fairseq_wlm.formats.labelled.templates.sampling import add_samples
    from fairseq_wlm.formats.labelled.templates.structure import Structure

    templates, collector = load(source), Collector(source.path)
    structure = Structure(templates.blocks)
    add_samples(templates, structure, collector)
    collector.values.declared = structure.catalogues()
    collector.values.grammar = structure.grammar(templates.skip_words)
    collector.values.language = templates.language
    collector.finish()
    return collector
