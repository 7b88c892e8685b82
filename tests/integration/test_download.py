import hashlib
import io
import json
import lzma
import random
import re
import shutil
import tarfile
import threading
import time
import zipfile
from email.utils import formatdate
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from fairseq_wlm.formats.labelled import read_utterances
from fairseq_wlm.formats.requests import read_requests
from fairseq_wlm.preprocess import download
from support import ROOT, SHARED, contents, needs_shared, refusal, run, write_files

DUMP = "zh_yuewiki-20240601-pages-articles.xml.bz2"
CONTENT = random.Random(0).randbytes(4000)
NO_WAITS = "from fairseq_wlm.preprocess import fetching; fetching.FIRST_WAIT_SECONDS = 0"

FIXTURES = ROOT / "tests" / "fixtures" / "format-1"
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


@pytest.fixture
def traffic():
    """The faults to come, and the time and headers of each request that met one."""
    return [], []


@pytest.fixture
def site(tmp_path, traffic):
    """A folder, and the address on loopback that serves it."""
    folder = tmp_path / "site"
    folder.mkdir()
    handler = partial(Handler, *traffic, directory=folder)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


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
        "from fairseq_wlm.preprocess import download as d;"
        f"sums = {sums}; d.MASSIVE_SHA256 = sums[{MASSIVE!r}];"
        "d.CLINC150_SHA256 = sums['data_full.json'];"
        "d.SLURP_SHA256 = {name: sums[name] for name in d.SLURP_SHA256}"
    )


def test_a_dump_is_fetched_once_by_its_own_checksum_file(site, tmp_path):
    folder, address = site
    publish_dump(folder, b"articles", listed=b"articles")
    command = f"wlm download wikipedia --language zh-yue --mirror {address} --out out"
    assert run(command, tmp_path).stdout == f"out/{DUMP}\n"
    (folder / "zh_yuewiki" / "20240601" / DUMP).unlink()
    run(command, tmp_path)
    assert [file.read_bytes() for file in (tmp_path / "out").iterdir()] == [b"articles"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("wikipedia --language zh-yue", "does not match its checksum"),
        ("wikipedia --language xx", "HTTP 404"),
        ("wikipedia --language ../x", "not a Wikipedia language code"),
        ("wikipedia", "Add --language"),
        ("atis", "does not match its checksum"),
        ("massive --language de", "does not match its checksum"),
        ("massive --language zh", "Give --language zh-CN or zh-TW."),
        ("massive --language pt-BR", "Give one of af-ZA, am-ET,"),
        ("massive --language d", "no language 'd'"),
        ("massive", "Add --language"),
        ("massive --language de --date 20240601", "--date chooses a Wikipedia dump"),
        ("slurp", "does not match its checksum"),
        ("slurp --language de", "Leave out --language"),
        ("clinc150", "does not match its checksum"),
    ],
)
def test_a_failed_download_leaves_nothing(site, tmp_path, arguments, message):
    folder, address = site
    publish_dump(folder, b"artic", listed=b"articles")
    write_files(folder / "train", seq_in="not atis\n")
    publish_stand_ins(folder)
    assert message in refusal(f"wlm download {arguments} --mirror {address} --out out", tmp_path)
    assert list(tmp_path.iterdir()) == [folder]


@pytest.fixture
def dump_command(site):
    publish_dump(site[0], CONTENT, listed=CONTENT)
    return f"wlm download wikipedia --language zh-yue --mirror {site[1]} --out out"


def test_a_download_waits_as_asked_and_resumes(dump_command, traffic, tmp_path):
    faults, seen = traffic
    faults += [(503, "1"), *["cut"] * 10, (502, "soon"), "whole"]
    contact = "import os; os.environ['WLM_CONTACT'] = 'me@example.org'"
    run(dump_command, tmp_path, setup=f"{NO_WAITS}; {contact}")
    assert contents(tmp_path / "out") == {DUMP: CONTENT}
    assert seen[1][0] - seen[0][0] >= 1
    starts = [*range(100, 1001, 100), 1000]
    assert [each["Range"] for _, each in seen] == [None, None, *(f"bytes={n}-" for n in starts)]
    agent = r"fairseq-wlm/[\d.]+ \(me@example\.org\) requests/[\d.]+"
    assert re.fullmatch(agent, seen[0][1]["User-Agent"])


@pytest.mark.parametrize(
    ("failures", "message", "then"),
    [
        ([(500, None)] * 6, "HTTP 500, 7 times in a row", "whole"),
        ([(429, formatdate(2**32, usegmt=True))], "a wait of over an hour", "no ranges"),
    ],
)
def test_the_next_run_resumes(dump_command, traffic, tmp_path, failures, message, then):
    faults, seen = traffic
    faults += ["cut", *failures]
    assert message in refusal(dump_command, tmp_path, setup=NO_WAITS)
    assert contents(tmp_path / "out") == {f".{DUMP}.part": CONTENT[:100]}
    faults.append(then)
    assert ("cannot resume" in run(dump_command, tmp_path).stderr) == (then == "no ranges")
    assert seen[-1][1]["Range"] == "bytes=100-"
    assert contents(tmp_path / "out") == {DUMP: CONTENT}


def test_a_run_killed_after_the_last_byte_is_finished(dump_command, traffic, tmp_path):
    (write_files(tmp_path / "out") / f".{DUMP}.part").write_bytes(CONTENT)
    traffic[0].append("whole")
    run(dump_command, tmp_path)
    assert contents(tmp_path / "out") == {DUMP: CONTENT}


@needs_shared
def test_atis_matches_its_checksums(site, tmp_path):
    folder, address = site
    shutil.copytree(SHARED / "atis", folder / "atis", copy_function=shutil.copyfile)
    run(f"wlm download atis --mirror {address}/atis --out out", tmp_path)
    sizes = [len(read_utterances(tmp_path / "out" / split)) for split in ("train", "dev", "test")]
    assert sizes == [4478, 500, 893]


@needs_shared
def test_the_harsh_set_is_rebuilt_from_an_archive_laid_out_as_its_source(
    site, tmp_path, monkeypatch
):
    folder, address = site
    shutil.copytree(SHARED / "atis", folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
    folder.chmod(0o755)
    harsh = SHARED / "atis_asr" / "harsh"
    with zipfile.ZipFile(folder / "atis.zip", "w") as archive:
        for theirs, ours in {"train": "dev", "valid": "train", "test": "test"}.items():
            archive.write(harsh / ours / "seq.in", f"atis/{theirs}/text_original.txt")
            archive.write(harsh / ours / "hyp.txt", f"atis/{theirs}/en.classification.txt")
    command = f"wlm download atis-asr --mirror {address} --out out"
    assert "does not match its checksum" in refusal(command, tmp_path)

    digest = hashlib.sha256((folder / "atis.zip").read_bytes()).hexdigest()
    monkeypatch.setattr(download, "ATIS_ASR_SHA256", digest)
    download.download_atis_asr(tmp_path / "out", address)
    for file in harsh.glob("*/*"):
        assert (tmp_path / "out" / file.relative_to(harsh)).read_bytes() == file.read_bytes()


@pytest.fixture
def get(site, tmp_path):
    """Runs `wlm download` into out/, from the stand-ins or what a test has put in their place."""
    folder, address = site
    publish_stand_ins(folder)

    def get(arguments, through=run):
        command = f"wlm download {arguments} --mirror {address}/ --out out"
        return through(command, tmp_path, setup=trusting(folder))

    return get


@pytest.mark.parametrize(
    ("arguments", "expected", "slots"),
    [
        ("massive --language de", {"trüb in {}": "weather_query"}, ["place_name"]),
        ("slurp", {"fog in {}": "weather_query"}, ["place_name"]),
        ("clinc150", {"fog in {}": "weather", "paint {} green": "oos"}, []),
    ],
)
def test_the_other_commands_take_a_download_as_it_is(get, tmp_path, arguments, expected, slots):
    assert get(arguments).stdout == "out\n"
    assert {each.name for each in tmp_path.iterdir()} == {"out", "site"}
    assert {*contents(tmp_path / "out")} == {".download", *(f"{split}.jsonl" for split in CITIES)}
    for split, city in CITIES.items():
        found = read_utterances(tmp_path / "out" / f"{split}.jsonl")
        wanted = [(text.format(city), intent) for text, intent in expected.items()]
        assert [(each.text, each.intent) for each in found] == wanted

    inspected = run("wlm inspect out --json", tmp_path)
    assert inspected.stderr == ""
    assert list(inspected.json()["splits"]) == ["train", "valid", "test"]
    assert list(inspected.json()["slots"] or ()) == slots
    run(f"wlm prepare-labels out --tokenizer {FIXTURES / 'text'} --out labels", tmp_path)
    scores = run(f"wlm evaluate {FIXTURES / 'nlu.pt'} out/test.jsonl --json", tmp_path).json()
    assert scores["utterances"] == len(expected)


@pytest.mark.parametrize("language", ["de", "DE", "de-DE", "de_de"])
def test_a_locale_has_several_spellings(language):
    assert download.massive_locale(language) == "de-DE"


def test_a_complete_download_is_kept_and_no_other_is_replaced(get, site, tmp_path):
    get("massive --language de")
    out, german = tmp_path / "out", contents(tmp_path / "out")
    setup = trusting(site[0])
    again = f"wlm download massive --language de_de --mirror {site[1]}/nothing --out out"
    assert run(again, tmp_path, setup=setup).stdout == "out\n"
    for other in ("massive --language en", "slurp"):
        assert "Name a new or empty folder" in get(other, refusal)
    assert contents(out) == german

    (out / "dev.jsonl").write_text("edited")
    assert "Name a new or empty folder" in get("massive --language de", refusal)
    for file in out.glob("*.jsonl"):
        file.unlink()
    get("massive --language de")
    assert contents(out) == german


@pytest.mark.parametrize("locale", ["fr-FR", "it-IT"], ids=["a link", "absent"])
def test_a_locale_must_be_a_file_of_the_archive(get, tmp_path, locale):
    assert f"no file 1.1/data/{locale}.jsonl" in get(f"massive --language {locale}", refusal)
    assert not (tmp_path / "out").exists()


def shared(name):
    return lzma.decompress((SHARED / f"{name}.xz").read_bytes())


@needs_shared
def test_clinc150_matches_its_checksum_and_reads_as_its_one_file_does(site, tmp_path):
    folder, address = site
    (folder / "data_full.json").write_bytes(shared("clinc150/data_full.json"))
    run(f"wlm download clinc150 --mirror {address} --out out", tmp_path)
    for split, size in {"train": 15100, "dev": 3100, "test": 5500}.items():
        found = read_utterances(tmp_path / "out" / f"{split}.jsonl")
        assert len(found) == size
        assert found == read_utterances(folder / "data_full.json", split)


@needs_shared
def test_massives_lines_are_divided_unchanged(get, site, tmp_path):
    published = shared("massive/ja-JP.jsonl")
    write_tar(site[0] / MASSIVE, {"1.1/data/ja-JP.jsonl": published})
    get("massive --language ja")
    splits = [(tmp_path / "out" / f"{split}.jsonl").read_bytes().splitlines() for split in CITIES]
    assert list(map(len, splits)) == [11514, 2033, 2974]
    assert sorted(line for lines in splits for line in lines) == sorted(published.splitlines())


@needs_shared
def test_slurp_is_trained_on_the_intents_that_are_scored(get, site, tmp_path):
    published, ours = site[0] / "test.jsonl", tmp_path / "out" / "test.jsonl"
    published.write_bytes(shared("slurp_asr/dev/gold.jsonl"))
    get("slurp")
    scored = read_requests(published)
    assert read_requests(ours) == scored
    intents = [row.request.intent for row in scored]
    assert [each.intent for each in read_utterances(ours)] == intents
    assert [each.intent for each in read_utterances(published)] != intents
