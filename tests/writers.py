"""Write utterances as other tools do, with none of the project's code."""

import csv
import io
import json

import numpy as np
import openpyxl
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


def workbook(*sheets):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet("Sheet") if number else book.active
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def delimited(rows, delimiter=",", **options):
    csv.writer(text := io.StringIO(), delimiter=delimiter, **options).writerows(rows)
    return text.getvalue()


def _keyed(texts):
    return [(f"spk1_{number}", text) for number, text in enumerate(texts, 1)]


def _lines(pattern, texts):
    return "".join(pattern.format(n=n, text=text) + "\n" for n, text in enumerate(texts, 1))


def _vosk(text):
    return json.dumps({"partial": text[:3]}, indent=2) + "\n" + json.dumps({"text": text}, indent=2)


def _service(result):
    return lambda texts: _json_lines(map(result, texts))


# By file name. Each takes the utterances' texts, and gives the file's text, or its bytes.
TRANSCRIPT_WRITERS = {
    "plain.txt": lambda texts: _lines("{text}", texts),
    "kaldi": lambda texts: _lines("spk1_{n} {text}", texts),
    "kaldi.tsv": lambda texts: _lines("utt{n}\t{text}", texts),
    "sclite": lambda texts: _lines("{text} (spk1_{n})", texts),
    "segments": lambda texts: _lines("spk1_{n} A me 0.00 9.50 <o,f0,male> {text}", texts),
    "words": lambda texts: "".join(
        f"{id_} 1 {place}.0 0.5 {word} 0.9\n"
        for id_, text in _keyed(texts)
        for place, word in enumerate(text.split())
    ),
    "commas.txt": lambda texts: delimited([("id", "text"), *_keyed(texts)]),
    "semicolons.csv": lambda texts: delimited(
        [("My data", ""), ("", ""), ("Utt ID", "Transcript"), *_keyed(texts), ("", "")], ";"
    ),
    "quoted.tsv": lambda texts: delimited(
        [("id", "text"), *_keyed(texts)], "\t", quoting=csv.QUOTE_ALL
    ),
    "unquoted.tsv": lambda texts: "id\ttext\n" + _lines("spk1_{n}\t{text}", texts),
    "headless.csv": lambda texts: delimited(_keyed(texts)),
    "column.csv": lambda texts: delimited(zip(texts)),
    "headed.csv": lambda texts: delimited(zip(["Sentence", *texts])),
    "pandas.csv": lambda texts: delimited(
        [("", "hypotheses"), *((n, [text]) for n, text in enumerate(texts))]
    ),
    "numpy.csv": lambda texts: delimited(
        [("", "tokens"), *((n, np.array(text.split())) for n, text in enumerate(texts))]
    ),
    "sheet.xlsx": lambda texts: workbook([["Title"], [], ["ID", "Text"], *_keyed(texts)]),
    "column.xlsx": lambda texts: workbook(zip(texts)),
    "manifest": lambda texts: _json_lines(
        {"audio_filepath": f"/audio/{id_}.wav", "text": text} for id_, text in _keyed(texts)
    ),
    "list": lambda texts: json.dumps([{"nbest": [{"text": text}]} for text in texts], indent=1),
    "by id": lambda texts: json.dumps(dict(_keyed(texts))),
    "srt": lambda texts: _lines(
        "{n}\n00:00:{n:02},000 --> 00:00:{n:02},900\n<i>{text}</i>\n", texts
    ),
    "vtt": lambda texts: (
        "WEBVTT\n\nNOTE by me\n\n"
        + _lines("00:{n:02}.000 --> 00:{n:02}.900 align:start\n<v Me>{text}\n", texts)
    ),
    "printed": lambda texts: _lines("[00:{n:02}.000 --> 00:{n:02}.900]  {text}", texts),
    "vosk": lambda texts: (
        "LOG (VoskAPI:ReadDataFiles():model.cc:213) Decoding params\n"
        + "\n".join(map(_vosk, texts))
    ),
    "amazon": _service(
        lambda text: {"jobName": "j", "results": {"transcripts": [{"transcript": text}]}}
    ),
    "google": _service(lambda text: {"results": [{"alternatives": [{"transcript": text}]}]}),
    "azure": _service(
        lambda text: {"Id": "7f", "RecognitionStatus": "Success", "NBest": [{"Display": text}]}
    ),
    "deepgram": _service(
        lambda text: {"results": {"channels": [{"alternatives": [{"transcript": text}]}]}}
    ),
}
