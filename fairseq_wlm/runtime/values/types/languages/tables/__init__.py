"""The model-written wording of each language: its `PHRASES` and its `RULES`.

Some English words are chosen for what the grammars do with them:

| English | Its use |
|---|---|
| `also` | Any function word. A number before it counts nothing |
| `things` | A plural that does not end in s |
| `did`, `will` | A sign of the past, or of what is to come |
| `every` | Before a day, a modifier that we cannot read. The day becomes a doubt |
| `after next` | After a day, likewise |
| `_zone` | A time zone that we cannot read. Any time becomes a doubt |
| `and some` | After an amount, likewise |
"""
