import json

from fairseq_wlm.formats.labelled.dataset import read_dataset
from fairseq_wlm.formats.transcript_record import as_record
from fairseq_wlm.formats.transcripts import read_transcripts
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.workflows.hear.script import write_script


def test_no_test_sentence_or_long_one_is_spoken_and_a_value_keeps_its_place(tmp_path, caplog):
    marked = [
        ("train", "call [name : Anna]'s office"),
        ("train", "la " * 101),
        ("dev", "ring [name : Bob]"),
        ("test", "dial [name : Kim]"),
    ]
    rows = ({"partition": split, "annot_utt": text, "intent": "call"} for split, text in marked)
    (data := tmp_path / "data.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (values := tmp_path / "values.yml").write_text("name: [Zed]")
    script = write_script(read_dataset(data, None), values, "en", 10, 1)
    assert [each.text for each in script] == ["call Anna's office", "ring Bob", "call Zed's office"]
    assert "1 sentences of over 300 characters" in caplog.text

    row = as_record(Transcript(("call Z's office",), script[-1].text, labels=script[-1]))
    data.write_text(json.dumps(row))
    (read,) = read_transcripts(data).transcripts
    assert read.labels.tags == ("O", "B-name", "O")
