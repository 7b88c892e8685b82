"""What `translation` knows of each language. English never imports this package.

A `phrasebook` has a language's phrases, its reader of numbers and its rules for `rewriting`. They
come from `tables`, which are in one `notation`, and from `cldr`. A language with no full table also
has dateparser's `dictionary`, and its `spelled` numbers come from unicode-rbnf.
"""

from .phrasebook import Phrasebook, phrasebook_of
from .rewriting import rewritten
from .source import source_tokens

__all__ = ["Phrasebook", "phrasebook_of", "rewritten", "source_tokens"]
