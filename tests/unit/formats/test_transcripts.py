import gzip
import json
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.columns import KNOWN_NAMES
from fairseq_wlm.formats.corpus import read_sentences
from fairseq_wlm.formats.detection import Format, detect
from fairseq_wlm.formats.labelled import read_utterances
from fairseq_wlm.formats.transcripts import read_transcripts, stream_transcripts
from fairseq_wlm.formats.transcripts.pairing import read_pairs
from fairseq_wlm.metrics.word_errors import count_errors
from fairseq_wlm.text.alignment import align_words
from fairseq_wlm.text.words import split_words
from support import SHARED, needs_shared, write_files
from writers import TRANSCRIPT_WRITERS, delimited

# Each language's words, with the code page that its spreadsheets save in.
LANGUAGES = {
    "cp1252": 'mets de la musique, s\'il te plaît réveille-moi à 7 heures; très "tôt" déjà café',
    "cp1250": 'włącz światło, proszę zagraj muzykę o 7 rano; jaka będzie "pogoda" dziś',
    "gbk": "播放 音乐， 明天 天气 怎么样 请 打开 客厅 的 灯 7 点 叫 我 起床",
    "shift_jis": "音楽 を かけて、 明日 の 天気 は どう ですか 7 時 に 起こして ください",
}


@pytest.mark.parametrize("name", TRANSCRIPT_WRITERS)
def test_every_format_in_every_encoding_gives_the_same_utterances(tmp_path, name):
    draw, path = random.Random(name), tmp_path / name
    for code_page, words in LANGUAGES.items():
        count = draw.randint(4, 9)
        texts = [" ".join(draw.choices(words.split(), k=draw.randint(2, 8))) for _ in range(count)]
        (tmp_path / "clean").write_text("\n".join(texts))
        content = TRANSCRIPT_WRITERS[name](texts)
        for encoding in (code_page, draw.choice(["utf-8", "utf-8-sig", "utf-16"])):
            saved = content
            if isinstance(content, str):
                saved = draw.choice(["\n", "\r\n"]).join(content.splitlines()).encode(encoding)
            path.write_bytes(draw.choice([bytes, gzip.compress])(saved))
            streamed = [each for part in stream_transcripts(path) for each in part.transcripts]
            assert [each.best_hypothesis for each in streamed] == texts
            assert list(read_sentences(path)) == texts
            pairs = read_pairs(tmp_path / "clean", path)
            assert [(each.reference_text, each.best_hypothesis) for each in pairs] == [
                (t, t) for t in texts
            ]


_ODD_WORDS = """and the so on O A 1 2 3 1984 3.14 7pm $5 10:30 mp3 B12 I-95 E-mail UA123
    (sic) [noise] {cough} 我要2杯 "Stop" <unk> - #1 BOS nlu:"""
_WORDS = st.sampled_from([*sorted(filter(str.isalpha, KNOWN_NAMES)), *_ODD_WORDS.split()])
_CLAUSES = st.lists(_WORDS, min_size=1, max_size=4).map(" ".join)
_SENTENCES = st.builds(
    lambda first, second, rest, mark, end: mark.join([f"{first} {second}", *rest]) + end,
    *(_WORDS, _CLAUSES, st.lists(_CLAUSES, max_size=3)),
    *(st.sampled_from([", ", "; ", " | ", " "]), st.sampled_from(["", ".", "?"])),
)


@given(st.lists(_SENTENCES | st.just("Word, class, and so on"), min_size=1, max_size=9))
def test_prose_is_read_as_prose(lines):
    assert detect(Path("corpus.txt"), lines) is Format.PLAIN


@needs_shared
def test_any_few_lines_of_real_prose_are_read_as_prose():
    lines = [*read_sentences(SHARED / "atis" / "test")]
    dump = read_sentences(SHARED / "wikipedia" / "enwiki-sample.xml.bz2")
    lines += [line for line, _ in zip(dump, range(1500), strict=False)]
    stretches = (lines[start : start + 1 + start % 6] for start in range(len(lines)))
    assert [each for each in stretches if detect(Path("a.txt"), each) is not Format.PLAIN] == []


@pytest.mark.parametrize(
    "lines",
    [
        ["UA123 is late", "UA456 is not"],
        ["1 coffee", "2 teas"],
        ["user_name is bob"],
        ["555-123-4567 call it"],
        [f"我要{number}杯咖啡" for number in range(9)],
        ["mp3 player", "B12 pills", "COVID-19 news", "A4 paper", "3D films"],
        ["call me at 5 30"],
        ["[[Paris]] is big"],
        ['["Stop"] he said'],
    ],
)
def test_text_that_resembles_a_format_is_text(lines):
    assert detect(Path("a.txt"), lines) is Format.PLAIN


def texts_of(folder, name, content):
    (folder / name).write_text(content)
    return [each.best_hypothesis for each in read_transcripts(folder / name).transcripts]


@pytest.mark.parametrize("other", ["plain", '"half open', 'half closed"', '"one" and "two"'])
def test_a_tsv_cells_quotes_do_not_depend_on_other_rows(tmp_path, other):
    table = f'text\tid\n{other}\t1\n"say ""hi"""\t2\n"two\nlines"\t3\n{other}\t4\n'
    assert texts_of(tmp_path, "a.tsv", table) == [other, 'say "hi"', "two\nlines", other]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "request,notes\nplay jazz,loud\n", "--columns.* --plain"),
        ("a.txt", "".join(f"s_{n} on\n" for n in range(9)) + "off it\n", "line 10: no id.*--plain"),
        ("a.srt", "1\n00:01,0 --> 00:02,0\non\n\nstray\n", "line 5: text outside a cue"),
        ("a.trn", "a { b / c (s_1)\n", "line 1: an alternation has no }"),
        ("a.ctm", "f 1 0.0 0.1 on\nf 1 * * <ALT_BEGIN>\n", "line 2: not CTM"),
    ],
)
def test_what_has_two_readings_or_none_is_refused(tmp_path, name, content, message):
    with pytest.raises(WlmError, match=message):
        texts_of(tmp_path, name, content)


def test_a_row_of_a_single_column_is_no_header(tmp_path):
    lines = ["hello, world", "wrong", "stop"]
    assert texts_of(tmp_path, "a.csv", "\n".join(lines)) == lines


def test_pandas_lists_are_lists(tmp_path):
    entities = [{"start": 3, "end": 7, "entity": "city"}]
    tables = [
        [("tokens", "tags"), (["to", "it's"], ["O", "B-city"])],
        [("text", "labels"), ("['to' \"it's\"]", "['O'\n 'B-city']")],
        [("text", "entities"), ("to it's", entities)],
    ]
    for table in tables:
        (row,) = read_utterances(write_files(tmp_path, a_csv=delimited(table)) / "a.csv")
        assert (row.words, row.tags) == (("to", "it's"), ("O", "B-city"))
    assert texts_of(tmp_path, "b.csv", "id,text\n1,[noise]\n2,[1]\n") == ["[noise]", "[1]"]


def _ranked(key, *texts):
    return [{key: text, "confidence": 0.5} for text in texts]


_GOOGLE = [{"alternatives": _ranked("transcript", *each)} for each in (["a", "x"], [" b"])]


@pytest.mark.parametrize(
    ("result", "hypotheses"),
    [
        ({"results": _GOOGLE}, ("a b", "x b")),
        ({"name": "7", "done": True, "response": {"results": _GOOGLE}}, ("a b", "x b")),
        ({"results": {"gs://a.wav": {"transcript": {"results": _GOOGLE}}}}, ("a b", "x b")),
        ({"totalBilledTime": "2s", "requestId": "1"}, ("",)),
        (
            {"results": {"transcripts": [{"transcript": "a b"}], "segments": _GOOGLE}},
            ("a b", "x b"),
        ),
        ({"RecognitionStatus": "Success", "DisplayText": "A b."}, ("A b.",)),
        ({"RecognitionStatus": "InitialSilenceTimeout", "Offset": 5}, ("",)),
        (
            {"source": "a.wav", "recognizedPhrases": [{"nBest": _ranked("display", "a", "x")}]},
            ("a", "x"),
        ),
        ({"combinedPhrases": [{"text": "a b"}], "phrases": _ranked("text", "a", "b")}, ("a b",)),
        ({"is_final": True, "channel": _GOOGLE[0]}, ("a", "x")),
        ({"alternatives": _ranked("text", "a", "x")}, ("a", "x")),
        ({"transcription": _ranked("text", " to Ljub", "ljana", " now")}, ("to Ljubljana now",)),
        ({"segments": _ranked("text", " to", "oslo")}, ("to oslo",)),
    ],
)
def test_a_recognisers_result_gives_its_hypotheses(tmp_path, result, hypotheses):
    path = write_files(tmp_path, a=json.dumps(result, indent=1)) / "a"
    assert [each.hypotheses for each in read_transcripts(path).transcripts] == [hypotheses]


def _marked_up(draw, depth=0):
    tokens = []
    for _ in range(draw.randint(1, 3 if depth else 7)):
        if depth < 2 and draw.random() < 0.2:
            options = [_marked_up(draw, depth + 1), draw.choice(["@", _marked_up(draw, 2)])]
            tokens.append("{ " + " / ".join(draw.sample(options, 2)) + " }")
        else:
            tokens.append(draw.choice(["{}"] * 6 + ["({})"]).format(draw.choice("abcdefg")))
    return " ".join(tokens)


def _counts(folder, reference, hypotheses):
    """Ours and sclite's, by utterance: correct words, substitutions, deletions, insertions."""
    command = (
        f"sctk sclite -r a.{reference} {reference} -h b.{hypotheses} {hypotheses} -D -o pra stdout"
    )
    command += " -i spu_id" * (reference == "trn")
    printed = subprocess.run(command.split(), cwd=folder, capture_output=True, text=True).stdout
    scores = (line.split()[-4:] for line in printed.splitlines() if line.startswith("Scores:"))
    ours = []
    for pair in read_pairs(folder / f"a.{reference}", folder / f"b.{hypotheses}"):
        counts = count_errors(
            [align_words(pair.reference_utterance.words, split_words(pair.best_hypothesis))],
            pair.forgiven,
        )
        errors = [counts[kind] for kind in ("substitutions", "deletions", "insertions")]
        ours.append([counts["words"] - errors[0] - errors[1], *errors])
    return ours, [list(map(int, each)) for each in scores]


needs_sclite = pytest.mark.skipif(not shutil.which("sctk"), reason="NIST's sctk is not installed")


@needs_sclite
def test_alternations_and_optional_words_count_as_in_sclite(tmp_path):
    draw, ids = random.Random(1), [f"(s_{number:04})" for number in range(2000)]
    said = (f"{_marked_up(draw)} {id_}\n" for id_ in ids)
    words = [*"abcdefg", *"abcdefg", "(a)"]
    heard = (f"{' '.join(draw.choices(words, k=draw.randint(0, 8)))} {id_}\n" for id_ in ids)
    write_files(tmp_path, a_trn="".join(said), b_trn="".join(heard))
    ours, sclites = _counts(tmp_path, "trn", "trn")
    differing = [each for each in zip(ours, sclites, strict=True) if each[0] != each[1]]
    # Beside an @, sclite may pick another alignment of the same cost.
    assert len(differing) <= 2
    for one, other in differing:
        assert 4 * one[1] + 3 * sum(one[2:]) == 4 * other[1] + 3 * sum(other[2:])


@needs_sclite
def test_timed_words_fall_in_the_segments_that_sclite_gives_them(tmp_path):
    draw, stm, ctm = random.Random(2), [";; a comment"], []
    for recording in ("f A", "f B", "g A"):
        for start in range(2, 200, 5):
            text = _marked_up(draw) if draw.random() < 0.9 else "IGNORE_TIME_SEGMENT_IN_SCORING"
            stm.append(f"{recording} me {start}.00 {start + draw.choice([3, 5])}.00 <o> {text}")
        starts = sorted(draw.sample(range(420), 150))
        ctm += [f"{recording} {each / 2:.2f} 0.50 {draw.choice('abcdefg')}" for each in starts]
    write_files(tmp_path, a_stm="\n".join(stm) + "\n", b_ctm="\n".join(ctm) + "\n")
    ours, sclites = _counts(tmp_path, "stm", "ctm")
    assert ours == sclites
