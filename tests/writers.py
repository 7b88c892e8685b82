"""Write labelled utterances as other tools do, with none of the project's code."""

import csv
import io
import json

import yaml


def chunks(tags):
    """(name, first word, last word + 1) of each slot in IOB2 tags."""
    found = []
    for place, tag in enumerate(tags):
        if tag[0] == "B":
            found.append([tag[2:], place, place + 1])
        elif tag[0] == "I":
            found[-1][2] += 1
    return found


def in_scheme(tags, scheme):
    tags = list(tags)
    for name, start, end in chunks(tuple(tags)):
        if scheme == "iob1" and (start == 0 or tags[start - 1][2:] != name):
            tags[start] = f"I-{name}"
        elif scheme == "bioes":
            tags[end - 1] = f"{'S' if end - start == 1 else 'E'}-{name}"
    return tags


def _marked(row, pattern):
    words = list(row.words)
    for name, start, end in reversed(chunks(row.tags)):
        words[start:end] = [pattern.format(name=name, value=" ".join(words[start:end]))]
    return " ".join(words)


def _entities(row):
    for name, start, end in chunks(row.tags):
        value, offset = " ".join(row.words[start:end]), sum(len(w) + 1 for w in row.words[:start])
        yield {"start": offset, "end": offset + len(value), "value": value, "entity": name}


def _table(rows, delimiter, scheme):
    text = io.StringIO()
    cells = [[r.intent, " ".join(r.words), " ".join(in_scheme(r.tags, scheme))] for r in rows]
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerows([["Intent", "Utterance", "Slot Labels"], *cells])
    return text.getvalue()


def _json_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def _conll(row, scheme):
    lines = map("{}\t{}\n".format, row.words, in_scheme(row.tags, scheme))
    return f"# intent = {row.intent}\n{''.join(lines)}\n"


def _slurp(row):
    entities = [{"type": name, "span": list(range(*span))} for name, *span in chunks(row.tags)]
    return {
        "tokens": [{"surface": w} for w in row.words],
        "entities": entities,
        "intent": row.intent,
    }


def _rasa_json(rows):
    examples = [
        {"text": " ".join(row.words), "intent": row.intent, "entities": list(_entities(row))}
        for row in rows
    ]
    return json.dumps(
        {"rasa_nlu_data": {"common_examples": examples}}, indent=1, ensure_ascii=False
    )


def _rasa_yaml(rows):
    nlu = [{"intent": r.intent, "examples": f"- {_marked(r, '[{value}]({name})')}\n"} for r in rows]
    return yaml.safe_dump({"version": "3.1", "nlu": nlu}, allow_unicode=True)


WRITERS = {
    "iob": lambda rows, scheme: "".join(
        f"BOS {' '.join(r.words)} EOS\tO {' '.join(in_scheme(r.tags, scheme))} {r.intent}\n"
        for r in rows
    ),
    "conll": lambda rows, scheme: "".join(_conll(row, scheme) for row in rows),
    "csv": lambda rows, scheme: _table(rows, ",", scheme),
    "semicolons": lambda rows, scheme: "My data;;\n;;\n" + _table(rows, ";", scheme) + ";;\n",
    "tsv": lambda rows, scheme: _table(rows, "\t", scheme),
    "tokens": lambda rows, scheme: _json_lines(
        {"tokens": r.words, "tags": in_scheme(r.tags, scheme), "intent": r.intent} for r in rows
    ),
    "slurp": lambda rows, _: _json_lines(map(_slurp, rows)),
    "massive": lambda rows, _: _json_lines(
        {"annot_utt": _marked(row, "[{name} : {value}]"), "intent": row.intent} for row in rows
    ),
    "rasa-json": lambda rows, _: _rasa_json(rows),
    "rasa-yaml": lambda rows, _: _rasa_yaml(rows),
}
