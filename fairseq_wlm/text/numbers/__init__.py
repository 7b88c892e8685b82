"""Normalization of numbers: one wording for each, however it was written or said.

    given    $2.50                  a hundred and five     1892
    written  two dollars fifty      a hundred and five     eighteen ninety two
    spoken   two dollars fifty      one hundred five       eighteen ninety two

`written` spells digits, and `spoken` rewords what `reading` finds to be a number. `language` holds
what the libraries know of a language, and `wording` what they do not.
"""
