"""An export is the whole pipeline. Its oracle is the checkpoint that it was made from."""

import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch

import fairseq_wlm
from fairseq_wlm.conversion import export_onnx
from fairseq_wlm.inference.evaluation import Outcome, Scoring
from fairseq_wlm.text.batching import sentences
from support import ROOT, assert_same_answers, refusal, run

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """One model of each kind, as the first release wrote them."""
    folder = tmp_path_factory.mktemp("stored")
    shutil.copytree(ROOT / "tests/fixtures/format-1", folder, dirs_exist_ok=True)
    subprocess.run(["tar", "-xf", "everything.tar.xz"], cwd=folder, check=True)
    return folder


@pytest.fixture
def lines(stored):
    return (stored / "lines.txt").read_text().splitlines()


def test_it_holds_the_values_and_the_corrector(project, exported):
    source = fairseq_wlm.load(project / "finetuned/checkpoint_best.pt")
    source.add_values(project / "values.json")
    texts = ["plait some jazz", "play some bebop", "play some jazz for $5.50"]
    uncorrected = source.predict(texts[0])["confidence"]
    source.use_corrector(fairseq_wlm.load(project / "table.json"))
    answers = run(f"wlm predict {exported}", project, "\n".join(texts)).json_lines()
    assert_same_answers(answers, source.predict(texts), tolerance=0.05)
    assert answers[0]["confidence"] > uncorrected
    assert run(f"wlm correct {exported}", project, texts[0]).stdout == "play some jazz\n"
    assert [slot["resolved"] for slot in answers[1]["slots"]] == ["jazz"]
    assert answers[2]["slots"][-1]["resolved"] == {"amount": 5.5, "currency": "USD"}


def test_in_int8_an_answer_does_not_depend_on_its_neighbours(project, exported):
    model = fairseq_wlm.load(exported)
    texts = (project / "corpus/labelled/test/seq.in").read_text().splitlines()[:30]
    assert_same_answers(model.predict(texts), [*map(model.predict, texts)], tolerance=1e-6)
    weights = fairseq_wlm.load(project / "finetuned/checkpoint_best.pt").model.parameters()
    assert (exported / "model.onnx").stat().st_size < 2 * sum(each.numel() for each in weights)


@pytest.mark.parametrize(("in_int8", "chosen"), [(89.7, "int8"), (89.69, "fp32")])
def test_int8_may_cost_three_tenths_of_a_point(exported, tmp_path, monkeypatch, in_int8, chosen):
    folder, scores = shutil.copytree(exported, tmp_path / "out"), iter([90.0, in_int8])
    monkeypatch.setattr(
        Scoring, "run", lambda *_: Outcome({"request_accuracy": next(scores), "utterances": 9})
    )
    monkeypatch.setattr(
        export_onnx, "round_to_int8", lambda old, new: shutil.copy(old, new).chmod(0o600)
    )
    pipeline = {"encoders": [], "corrector": None}
    pipeline["labeler"] = json.loads((folder / "pipeline.json").read_text())["labeler"]
    said = export_onnx._set_precision(folder, pipeline, tmp_path, None)
    assert said.startswith(f"The labeler is in {chosen}, since")
    assert json.loads((folder / "pipeline.json").read_text())["labeler"]["precision"] == chosen
    assert [each.stat().st_mode & 0o777 == 0o600 for each in folder.glob("*.onnx")] == [
        chosen == "int8"
    ]


def test_a_graph_has_a_second_file_only_if_it_needs_one(stored, lines, tmp_path):
    out, source = tmp_path / "out", fairseq_wlm.load(stored / "nlu.pt")
    fp32_bytes = 4 * sum(each.numel() for each in source.model.parameters())

    def export(precision, most_bytes, expected_files):
        setup = (
            "import fairseq_wlm.conversion.onnx_graphs as ours, "
            "torch.onnx._internal.exporter._onnx_program as theirs; "
            f"theirs._LARGE_MODEL_THRESHOLD = 1; ours.MOST_WEIGHT_BYTES_IN_GRAPH = {most_bytes}"
        )
        command = f"wlm export-onnx nlu.pt --precision {precision} --out {out} --overwrite"
        run(command, stored, setup=setup)
        assert sorted(path.name for path in out.rglob("*.onnx*")) == expected_files
        assert re.findall(r"\S+\.onnx\S*", (out / "SHA256SUMS").read_text()) == expected_files
        return fairseq_wlm.load(out).predict(lines)

    one, two = ["model.onnx"], ["model.onnx", "model.onnx.data"]
    assert_same_answers(export("fp32", 1, two), source.predict(lines))
    weights = out / "model.onnx.data"
    weights.write_bytes(weights.read_bytes()[::-1])
    assert "model.onnx.data is damaged" in refusal(f"wlm predict {out}", stored, "hello")
    in_int8 = export("int8", fp32_bytes * 2, one)  # Over torch's limit only.
    assert_same_answers(export("int8", fp32_bytes * 9 // 10, one), in_int8)  # It fits once rounded.
    assert_same_answers(export("int8", 1, two), in_int8)


@pytest.mark.parametrize("name", ["pair", "score"])
def test_a_model_of_pairs_exports(stored, lines, name):
    assert (
        "is in fp32, since no --valid"
        in run(f"wlm export-onnx {name}.pt --out {name}", stored).stdout
    )
    pairs = [f"{one}\t{other}" for one in lines for other in (*lines[:2], "no " * 600)]
    found, expected = (fairseq_wlm.load(stored / each) for each in (name, f"{name}.pt"))
    assert_same_answers(found.predict(pairs), expected.predict(pairs))


@pytest.mark.parametrize("name", ["corrector", "soft-masked"])
def test_a_corrector_exports(stored, lines, name):
    if name == "corrector":  # It was trained so briefly that it finds no errors by itself.
        contents = torch.load(stored / "corrector.pt", weights_only=False)
        contents["model"]["operation_head.output.weight"][0] = 0
        torch.save(contents, stored / "corrector.pt")
    run(f"wlm export-onnx {name}.pt --out {name}", stored)
    heard = [*lines, "", "zz", lines, [lines[0][4:], lines[0]], " ".join(lines * 20)]
    found, expected = (fairseq_wlm.load(stored / each) for each in (name, f"{name}.pt"))
    assert_same_answers(found.correct(heard, threshold=0), expected.correct(heard, threshold=0))
    # On random pieces, since so small a model makes few edits to text.
    rng, writable = np.random.default_rng(0), expected.propose.speller.writable
    tokens = sentences([rng.integers(4, 100, length).tolist() for length in (40, 1, 9)])
    inputs = tokens, rng.integers(0, 2, (*tokens.shape, 2, 3)), writable
    for ours, theirs in zip(
        *(each.propose.backend(*inputs) for each in (found, expected)), strict=True
    ):
        assert len(theirs) > 0
        np.testing.assert_allclose(ours, theirs, rtol=1e-4)
    assert "is a corrector" in refusal(f"wlm serve {name}", stored)


def test_an_export_of_the_first_release_loads(stored, lines):
    heard = [*lines, "Wake me at 7:30, please!", "", "play <mask> [MASK]"]
    found, expected = (fairseq_wlm.load(stored / each) for each in ("onnx", "crf-numbers.pt"))
    assert_same_answers(found.predict(heard), expected.predict(heard))


def test_no_code_is_run_from_the_folder_and_no_torch_is_loaded(exported, tmp_path):
    folder = shutil.copytree(exported, tmp_path / "model")
    for file in (*folder.rglob("*.py"), folder / "numpy.py", folder / "onnxruntime.py"):
        file.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (answer,) = run("wlm predict .", folder, "play some jazz", fresh=True).json_lines()
    assert answer["intent"] == "play_music"
    program = "import sys, fairseq_wlm; fairseq_wlm.load('model'); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert not (tmp_path / "ran").exists()


def with_a_hole(content):
    middle = len(content) // 2
    return content[:middle] + bytes(1000) + content[middle + 1000 :]


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("pipeline.json", lambda b: b.replace(b'version": 2', b'version": 9', 1), "version 9"),
        ("pipeline.json", lambda b: b.replace(b'">=0.3.0"', b'">=7"'), "needs wlm-runtime>=7"),
        ("pipeline.json", lambda b: b.replace(b'version": 2', b'version": 1', 1), "its checksum"),
        ("pipeline.json", lambda b: b.replace(b"bebop", b"bebpo"), "pipeline.json is damaged"),
        ("pipeline.json", lambda b: b[:100], "pipeline.json is missing or damaged"),
        ("pipeline.json", None, "pipeline.json is missing or damaged"),
        ("pipeline.json", lambda b: b"[]", "is damaged"),
        ("model.onnx", with_a_hole, "model.onnx is damaged or was edited"),
        ("model.onnx", None, "model.onnx is missing or damaged"),
        ("labels.json", lambda b: b.replace(b'"O"', b'"O", "B-x"'), "labels.json is damaged"),
        ("tokenizer.json", lambda b: b[:-1], "tokenizer.json is damaged"),
        ("SHA256SUMS", None, "SHA256SUMS is missing or damaged"),
        ("SHA256SUMS", lambda b: b.splitlines()[0], "SHA256SUMS is missing or damaged"),
    ],
)
def test_a_damaged_or_newer_export_is_refused(exported, tmp_path, name, change, message):
    file = shutil.copytree(exported, tmp_path / "model") / name
    file.write_bytes(change(file.read_bytes())) if change else file.unlink()
    with pytest.raises(fairseq_wlm.WlmError, match=re.escape(message)):
        fairseq_wlm.load(tmp_path / "model")


def test_the_checksums_are_sha256sums_and_survive_other_line_endings(exported, tmp_path):
    folder = shutil.copytree(exported, tmp_path / "model")
    checked = subprocess.check_output(["sha256sum", "--check", "SHA256SUMS"], cwd=folder, text=True)
    assert checked.count(": OK") == 4
    for file in (*folder.glob("*.json"), folder / "SHA256SUMS"):  # As git does on Windows.
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert fairseq_wlm.load(folder).predict("play some jazz")["intent"] == "play_music"


@pytest.fixture
def old_export(tmp_path):
    """An export of format 1 with a pipeline, which has no checksums."""
    archive = ROOT / "tests/fixtures/format-1-pipeline/everything.tar.xz"
    subprocess.run(["tar", "-xf", archive, "bot"], cwd=tmp_path, check=True)
    return tmp_path / "bot/model"


def test_an_old_export_that_has_lost_its_pipeline_or_has_other_labels_is_refused(old_export):
    labels = old_export / "labels.json"
    labels.write_bytes(labels.read_bytes().replace(b'"O"', b'"O", "B-x"'))
    assert "the graph has other labels" in refusal("wlm predict .", old_export)
    (old_export / "pipeline.json").unlink()
    shutil.rmtree(old_export / "wlm_runtime")
    assert "pipeline.json is missing" in refusal("wlm predict .", old_export)


def test_an_old_export_is_replaced_and_says_that_its_encoder_is_not_recorded(old_export):
    run("wlm export-onnx checkpoint.pt --out model --overwrite", old_export.parent)
    assert not (old_export / "wlm_runtime").exists()
    assert "records no imported encoder" in (old_export / "README.md").read_text()


@pytest.mark.parametrize(
    ("card", "licence", "said", "carried"),
    [
        ("license: apache-2.0", None, "`apache-2.0`, applies and is in", "Apache License"),
        ("license: other\nlicense_name: ours", "Only on Sundays.", "`ours`, applies", "Sundays"),
        ("tags: []", None, "licence is not recorded", None),
    ],
)
def test_an_export_names_its_encoder_and_carries_its_licence(
    stored, tmp_path, card, licence, said, carried
):
    encoder = shutil.copytree(stored / "hf", tmp_path / "some-bert")
    (encoder / "README.md").write_text(f"---\n{card}\n---\n")
    if licence:
        (encoder / "LICENSE").write_text(licence)
    run(f"wlm import-hf {encoder} --out encoder.pt", tmp_path)
    run(
        f"wlm prepare-labels {ROOT}/examples/cafe/nlu.yml --tokenizer encoder.pt --out data",
        tmp_path,
    )
    train = "wlm train finetune task.data=data checkpoint.save_dir=run optimization.max_update="
    run(f"{train}1 checkpoint.finetune_from_model=encoder.pt", tmp_path)
    run(f"{train}2", tmp_path)  # A resumed run must not forget it.
    run("wlm export-onnx run/checkpoint_last.pt --out model", tmp_path)

    readme, copy = (tmp_path / "model/README.md").read_text(), tmp_path / "model/LICENSE-encoder"
    assert "from the encoder `some-bert`" in readme and said in readme
    assert "It holds its training data's values" in readme
    assert carried in copy.read_text() if carried else not copy.exists()
    pipeline = (tmp_path / "model/pipeline.json").read_text()
    assert [each["name"] for each in json.loads(pipeline)["encoders"]] == ["some-bert"]
    assert str(tmp_path) not in readme + pipeline


def test_what_needs_a_checkpoint_says_so(exported, tmp_path):
    assert "Name the checkpoint" in refusal(f"wlm export-hf {exported} --out out", tmp_path)
    with pytest.raises(fairseq_wlm.WlmError, match="runs on a CPU"):
        fairseq_wlm.load(exported, "cuda")
