import hashlib
import lzma
import shutil
import zipfile

import pytest

from fairseq_wlm.formats.labelled import read_utterances
from fairseq_wlm.formats.requests import read_requests
from fairseq_wlm.formats.source import Source
from fairseq_wlm.preprocess.corpora import atis_asr, massive
from mirror import (
    CITIES,
    MASSIVE,
    publish_stand_ins,
    trusting,
    write_tar,
)
from support import ROOT, SHARED, contents, needs_shared, refusal, run

pytestmark = pytest.mark.slow

FIXTURES = ROOT / "tests" / "fixtures" / "format-1"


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
    monkeypatch.setattr(atis_asr, "SHA256", digest)
    atis_asr.download(tmp_path / "out", address)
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
    assert massive.locale_of(language) == "de-DE"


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
    scored = read_requests(Source(published))
    assert read_requests(Source(ours)) == scored
    intents = [row.request.intent for row in scored]
    assert [each.intent for each in read_utterances(ours)] == intents
    assert [each.intent for each in read_utterances(published)] != intents
