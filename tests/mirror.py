"""A mirror on loopback, and stand-ins for what the real ones publish."""

import hashlib
import io
import json
import random
import re
import tarfile
import time
from http.server import SimpleHTTPRequestHandler

from support import write_files

DUMP = "zh_yuewiki-20240601-pages-articles.xml.bz2"
CONTENT = random.Random(0).randbytes(4000)
MASSIVE = "amazon-massive-dataset-1.1.tar.gz"
# Model-written stand-ins for the corpora: a word for each split.
CITIES = {"train": "oslo", "dev": "bern", "test": "riga"}


class Handler(SimpleHTTPRequestHandler):
    """Serves the folder, and answers each request for the dump with the next of `faults`."""

    def __init__(self, faults, seen, *arguments, **options):
        self.faults, self.seen = faults, seen
        super().__init__(*arguments, **options)

    def do_GET(self):
        if not (self.path.endswith(DUMP) and self.faults):
            return super().do_GET()
        fault = self.faults.pop(0)
        self.seen.append((time.time(), self.headers))
        start = 0 if fault == "no ranges" else int(self.headers.get("Range", "bytes=0-")[6:-1])
        if start == len(CONTENT):
            fault = (416, None)
        if isinstance(fault, tuple):
            self.send_response(fault[0])
            if fault[1]:
                self.send_header("Retry-After", fault[1])
            return self.end_headers()
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(CONTENT) - start))
        self.end_headers()
        self.wfile.write(CONTENT[start : start + 100 if fault == "cut" else None])


def publish_dump(folder, content, listed):
    wiki = folder / "zh_yuewiki"
    write_files(wiki / "20240601")
    (wiki / "20240601" / DUMP).write_bytes(content)
    sums = f"{'0' * 40}  {DUMP.replace('articles', 'articles-multistream')}\n"
    sums += f"{hashlib.sha1(listed).hexdigest()}  {DUMP}\n"
    (write_files(wiki / "latest") / "zh_yuewiki-latest-sha1sums.txt").write_text(sums)


def json_lines(records):
    return "".join(f"{json.dumps(each, ensure_ascii=False)}\n" for each in records).encode()


def massive_record(locale, split, marked):
    return {
        "id": CITIES[split],
        "locale": locale,
        "partition": split,
        "scenario": "weather",
        "intent": "weather_query",
        "utt": re.sub(r"\[\w+ : |\]", "", marked),
        "annot_utt": marked,
        "worker_id": "1",
        "slot_method": [{"slot": "place_name", "method": "localization"}],
        "judgments": [{"worker_id": "2", "intent_score": 1, "slots_score": 1}],
    }


def slurp_record(city):
    return {
        "slurp_id": city,
        "sentence": f"fog in {city}",
        "sentence_annotation": f"fog in [place_name : {city}]",
        "intent": "query",
        "action": "query",
        "tokens": [{"surface": word, "id": n} for n, word in enumerate(["fog", "in", city])],
        "scenario": "weather",
        "recordings": [{"file": f"audio-{city}.flac"}],
        "entities": [{"span": [2], "type": "place_name"}],
    }


def write_tar(path, members):
    """A member that is a string is a link to that path."""
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname = tarfile.SYMTYPE, content
                archive.addfile(member)
            else:
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))


def publish_stand_ins(folder):
    """Files laid out as MASSIVE's, SLURP's and CLINC150's."""
    members = {"../stray": b"stray", "1.1/data/fr-FR.jsonl": "en-US.jsonl"}
    for locale, words in {"en-US": "fog in", "de-DE": "trüb in"}.items():
        members[f"1.1/data/{locale}.jsonl"] = json_lines(
            massive_record(locale, split, f"{words} [place_name : {city}]")
            for split, city in CITIES.items()
        )
    write_tar(folder / MASSIVE, members)
    lists = {}
    for split, city in CITIES.items():
        name = split.replace("dev", "devel")
        (folder / f"{name}.jsonl").write_bytes(json_lines([slurp_record(city)]))
        name = split.replace("dev", "val")
        lists[f"oos_{name}"] = [[f"paint {city} green", "oos"]]
        lists[name] = [[f"fog in {city}", "weather"]]
    (folder / "data_full.json").write_text(json.dumps(lists, indent=4))


def trusting(folder):
    """The `setup` that makes a command expect the sums of the files in `folder`."""
    sums = {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in folder.iterdir()}
    return (
        "from fairseq_wlm.preprocess.corpora import clinc150, massive, slurp;"
        f"sums = {sums}; massive.SHA256 = sums[{MASSIVE!r}];"
        "clinc150.SHA256 = sums['data_full.json'];"
        "slurp.SHA256 = {name: sums[name] for name in slurp.SHA256}"
    )
