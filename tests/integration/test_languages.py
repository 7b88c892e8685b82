"""Scripts without spaces, alone and beside others. One small model learns them all."""

import json
import random

import pytest
from tokenizers import Tokenizer

import fairseq_wlm
from fairseq_wlm.formats.stored.prepared import PreparedFolder
from fairseq_wlm.metrics.correction import score_corrections
from fairseq_wlm.recogniser.simulated import SimulatedRecogniser
from fairseq_wlm.runtime.correction.edits import apply_edits
from fairseq_wlm.runtime.correction.phrase_table import PhraseTable
from fairseq_wlm.runtime.correction.reading import Reading
from fairseq_wlm.runtime.stored.migrations import migrate_phrase_table
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.vocabulary import BOS, EOS
from fairseq_wlm.text.words import join_words, scored_words
from support import ROOT, refusal, run, write_files

pytestmark = pytest.mark.slow

PATTERNS = {
    "weather": [
        "明天{}的天气怎么样",
        "{}の天気を教えて",
        "พรุ่งนี้อากาศที่{}เป็นอย่างไร",
        "wetter in {} bitte",
        "내일 {}에서 날씨 어때",
    ],
    "play": [
        "播放{}的歌",
        "{}の曲をかけて",
        "เปิดเพลงของ{}หน่อย",
        "spiel was von {}",
        "ok，{}，play",
    ],
}
VALUES = {
    "weather": ("city", ["北京", "乌鲁木齐", "とうきょう", "เชียงใหม่", "New York", "Köln"]),
    "play": ("artist", ["周杰伦", "宇多田ヒカル", "เบิร์ด", "Taylor Swift", "BTS"]),
}
EXAMPLES = [
    (intent, pattern, VALUES[intent][0], value)
    for intent, patterns in PATTERNS.items()
    for pattern in patterns
    for value in VALUES[intent][1]
]
TEXTS = [pattern.format(value) for _, pattern, _, value in EXAMPLES]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    # As in MASSIVE, the marked text has spaces around its slots that the text lacks.
    rows = [
        {"utt": text, "annot_utt": pattern.format(f" [{slot} : {value}] "), "intent": intent}
        for text, (intent, pattern, slot, value) in zip(TEXTS, EXAMPLES, strict=True)
    ]
    folder = write_files(
        tmp_path_factory.mktemp("languages"),
        gold_jsonl="".join(json.dumps(row) + "\n" for row in rows),
        raw_txt="\n".join(TEXTS),
    )
    run("wlm prepare-text raw.txt --vocab-size 150 --out text", folder)
    prepare = "--train gold.jsonl --valid gold.jsonl --tokenizer text --normalize --out data"
    assert "not English" in run(f"wlm prepare-labels {prepare}", folder).stderr
    for name, epochs in (("good", 60), ("poor", 3)):
        run(
            f"wlm train finetune_robust task.data=data model=tiny checkpoint.save_dir={name} "
            f"optimization.max_epoch={epochs} dataset.validate_interval={epochs} "
            f"checkpoint.save_interval={epochs} dataset.batch_size=16",
            folder,
        )
    return folder


def test_slots_are_slices_of_the_raw_text(trained):
    answers = run("wlm predict good/checkpoint_best.pt raw.txt", trained).json_lines()
    for answer, (intent, _, name, value) in zip(answers, EXAMPLES, strict=True):
        (slot,) = answer["slots"]
        assert (answer["intent"], slot["name"], slot["resolved"]) == (intent, name, value)
        assert answer["text"][slot["start"] : slot["end"]] == slot["value"] == value


def test_spaces_between_characters_change_no_answer(trained):
    model = fairseq_wlm.load(trained / "good/checkpoint_best.pt")
    (slot,) = model.predict("明天 乌鲁\u3000木齐 的 天气 怎么样？")["slots"]
    assert (slot["value"], slot["resolved"]) == ("乌鲁\u3000木齐", "乌鲁木齐")


def test_a_closed_slot_matches_by_character(trained):
    model = fairseq_wlm.load(trained / "good/checkpoint_best.pt")
    (slot,) = model.predict("播放周杰轮的歌", values={"artist": {"closed": True}})["slots"]
    assert (slot["value"], slot["resolved"]) == ("周杰轮", "周杰伦")


@pytest.mark.parametrize("name", ["good", "poor"])
def test_evaluate_agrees_with_predict_and_score(trained, name):
    model = f"{name}/checkpoint_best.pt"
    evaluated = run(f"wlm evaluate {model} gold.jsonl --json", trained).json()
    answers = run(f"wlm predict {model} raw.txt", trained).stdout
    assert run("wlm score gold.jsonl - --json", trained, answers).json() == evaluated
    assert (evaluated["request_accuracy"] == 100) == (name == "good")


def test_an_export_cuts_characters_as_training_did(trained):
    said = run("wlm export-hf good/checkpoint_best.pt --out export", trained).stderr
    assert "reads 에서 as words of their own" in said
    model = fairseq_wlm.load(trained / "good/checkpoint_best.pt")
    exported = Tokenizer.from_file(str(trained / "export/slots/tokenizer.json"))
    for text in (each for each in [*TEXTS, "播放 周杰伦 的歌"] if not {*"에，"} & {*each}):
        words = model.normalization.apply(model.splitter(text)).tokens
        pieces = [piece for word in model.vocabulary.encode_words(words) for piece in word]
        assert exported.encode(text).ids == [BOS, *pieces, EOS], text


def test_text_as_written_keeps_its_pieces_and_is_tagged_by_character(trained):
    splits = "--train gold.jsonl --valid gold.jsonl"
    run(f"wlm prepare-labels {splits} --tokenizer text --normalize --as-written --out w", trained)
    train = "wlm train finetune_robust task.data=w model=tiny checkpoint.save_dir=written"
    assert "Set model.crf=true" in refusal(f"{train} model.crf=false", trained)
    length = "optimization.max_epoch=60 dataset.validate_interval=60 checkpoint.save_interval=60"
    fast_heads = "dataset.batch_size=16 optimizer.head_lr_scale=10"
    run(f"{train} {length} {fast_heads}", trained)
    run("wlm export-onnx written/checkpoint_best.pt --out written-export", trained)
    model = fairseq_wlm.load(trained / "written-export")
    exported = Tokenizer.from_file(str(trained / "written-export/tokenizer.json"))
    text = "明天乌鲁木齐的天气怎么样"
    by_word = model.vocabulary.encode_words(scored_words(text))
    pieces = [piece for word in by_word for piece in word]
    assert [pieces] == model.vocabulary.encode_lines([text]) and [] in by_word
    assert exported.encode(f"{text[:2]} {text[2:]}").ids == [BOS, *pieces, EOS]
    (slot,) = model.predict(text)["slots"]
    assert (slot["value"], slot["start"]) == ("乌鲁木齐", 2)


def test_a_model_that_splits_at_spaces_warns_once_of_unspaced_text(tmp_path):
    command = f"wlm predict {ROOT / 'tests/fixtures/format-1/nlu.pt'}"
    assert not run(command, tmp_path, "play some jazz in Köln\n播放 周杰伦\n").stderr
    warned = run(command, tmp_path, "播放周杰伦的歌曲吧\n明天北京的天气怎么样\n").stderr
    assert warned.count("finds slots only between spaces") == 1


def test_a_character_keeps_its_marks_and_a_word_its_letters(tmp_path):
    assert scored_words("ที่BTS の曲, ok") == ("ที่", "BTS", "の", "曲", ",", "ok")
    assert scored_words("给Anna，Bob打7：30") == ("给", "Anna", "，", "Bob", "打", "7：30")
    assert [join_words(scored_words(text)).replace(" ", "") for text in TEXTS] == [
        text.replace(" ", "") for text in TEXTS
    ]
    warped = run("wlm warp --warp-rate 0.5 --json", tmp_path, "播放周杰伦的歌曲吧").json()
    assert any(warped["operations"])
    assert all(len(word) == 1 or word.startswith("<") for word in warped["input"])


def test_only_english_is_given_english_spoken_forms():
    def heard(is_english):
        recogniser = SimulatedRecogniser(["um", "uhr", "wecker"], is_english=is_english)
        return {word for n in range(200) for word in recogniser.hear(["um", "7"], random.Random(n))}

    assert "seven" in heard(is_english=True)
    assert "seven" not in heard(is_english=False)


def test_affixes_are_learned_from_slots_and_one_slip_cuts_nothing(here):
    lines = ["call [Maria](name)'s office", "ذهبت ل[دبي](city)", "[5](size)[kg](unit) of rice"]
    lines += ["two [pizza](food)s", *(f"{n} lights, fans, blinds and locks" for n in "abc")]
    examples = "".join(f"    - {line}\n" for line in lines)
    write_files(here, nlu_yml=f"nlu:\n- intent: ask\n  examples: |\n{examples}")
    prepare = "wlm prepare-labels --train nlu.yml --valid nlu.yml --tokenizer text --out data"
    assert "within 1 words, such as pizza|s," in run(prepare, here).stderr
    splitter = PreparedFolder(here / "data").splitter
    assert splitter('"Omar\'S," لمصر 20kg kg cats') == (
        *('"Omar', "'S,\"", "ل", "مصر", "20", "kg", "kg", "cats"),
    )


def test_thai_is_corrected_by_character_and_by_word_in_format_1():
    pairs = [Transcript(("อยากไปตลก",), "อยากไปตลาด")] * 3
    stored = {"format_version": 1, "by_character": False, "marked_words": []}
    old = Reading.from_state(migrate_phrase_table(stored, "table.json"))
    table = PhraseTable(old, {("ตลก",): (("ตลาด", "นัด"), 1.0)})
    assert apply_edits("ไปตลก", PhraseTable.learn(pairs).propose("ไปตลก", 0.4)) == "ไปตลาด"
    assert apply_edits("ไป ตลก นะ", table.propose("ไป ตลก นะ", 0.5)) == "ไป ตลาด นัด นะ"
    correct = [each.reference_text for each in pairs]
    assert score_corrections(pairs, correct, correct)["after"]["bleu"] == pytest.approx(100)


def test_a_filler_of_english_may_be_a_word_elsewhere(trained):
    answers = fairseq_wlm.load(trained / "good/checkpoint_best.pt").predict(["um", "えっと。"])
    assert [each["out_of_scope"] for each in answers] == [False, True]
