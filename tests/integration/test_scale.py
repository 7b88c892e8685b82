"""Many requests, and long lists, through an export."""

import json

import pytest

import fairseq_wlm
from fairseq_wlm.runtime.labeler import WORKER_CHUNK_SIZE
from fairseq_wlm.runtime.values.key_table import KeyTable
from support import refusal, run


def test_workers_give_the_same_answers_in_the_same_order(exported, here):
    said = (here / "corpus/labelled/train/seq.in").read_text().splitlines()
    texts = [f"{said[n % len(said)]} for ${n}" for n in range(3 * WORKER_CHUNK_SIZE + 1)]
    model = fairseq_wlm.load(exported)
    expected = model.predict(texts)
    assert list(model.stream(iter(texts), workers=2)) == expected
    (here / "texts.txt").write_text("\n".join(texts) + "\n")
    assert run(f"wlm predict {exported} texts.txt", here).json_lines() == expected

    rows = [{"text": each} for each in texts] + [{"text": "a", "expect": "no_such_slot"}]
    (here / "rows.jsonl").write_text("".join(json.dumps(each) + "\n" for each in rows))
    failed = run(f"wlm predict {exported} rows.jsonl", here, check=False)
    assert failed.code and f"rows.jsonl, line {len(rows)}" in failed.stderr
    with pytest.raises(fairseq_wlm.WlmError, match="workers need an export"):
        next(fairseq_wlm.load(here / "nlu.pt").stream(texts, workers=2))
    assert "workers is -1" in refusal(f"wlm serve {exported} --workers -1", here)


def test_a_long_list_is_not_indexed_again_when_its_export_is_loaded(here, monkeypatch):
    genres = ["St. Louis blues", "bebop", *(f"jazz {number}" for number in range(600))]
    (here / "values.json").write_text(json.dumps({"genre": {"closed": True, "values": genres}}))
    run("wlm export-onnx nlu.pt --values values.json --out export", here)
    heard = ["play some saint louis blues", "play some jazz forty two", "play some be bob"]
    with monkeypatch.context() as patch:
        patch.setattr(KeyTable, "from_state", lambda state: None)
        expected = fairseq_wlm.load(here / "export").predict(heard)
    of_wordings = KeyTable.of_wordings

    def only_short(wordings, normalization):
        assert len(wordings) < 100
        return of_wordings(wordings, normalization)

    monkeypatch.setattr(KeyTable, "of_wordings", only_short)
    assert fairseq_wlm.load(here / "export").predict(heard) == expected
    assert [each["slots"][0]["resolved"] for each in expected[:2]] == [genres[0], "jazz 42"]
