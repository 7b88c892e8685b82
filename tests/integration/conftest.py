import json
import os
import threading
from functools import partial
from http.server import HTTPServer

import pytest
from tokenizers import ByteLevelBPETokenizer

from fairseq_wlm.workflows.demo.corpus import write_corpus
from hugging_face import TINY_BERT
from mirror import Handler
from support import run


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """A corpus, prepared, with a pre-trained and a fine-tuned model. Tests only read it."""
    folder = tmp_path_factory.mktemp("project")
    write_corpus(folder / "corpus", text_lines=1500)
    run("wlm prepare-text corpus/text.txt --vocab-size 300 --out text", folder)
    run("wlm prepare-labels corpus/labelled --tokenizer text --out labels", folder)
    run(
        "wlm train pretrain task.data=text model=tiny warp=wlm checkpoint.save_dir=pretrained "
        "optimization.max_update=60 dataset.max_tokens=1024 lr_scheduler.warmup_updates=20",
        folder,
    )
    run(
        "wlm train finetune task.data=labels checkpoint.save_dir=finetuned "
        "optimization.max_epoch=6 "
        "checkpoint.finetune_from_model=pretrained/checkpoint_best.pt",
        folder,
    )
    return folder


@pytest.fixture
def here(project, tmp_path):
    """A working directory of the test's own, with the project's files under short names."""
    for name in ("corpus", "text", "labels"):
        (tmp_path / name).symlink_to(project / name)
    (tmp_path / "lm.pt").symlink_to(project / "pretrained" / "checkpoint_best.pt")
    (tmp_path / "nlu.pt").symlink_to(project / "finetuned" / "checkpoint_best.pt")
    return tmp_path


@pytest.fixture(scope="session")
def byte_pieces(project):
    """A folder with GPT-2's kind of pieces, under transformers' names and under fairseq's."""
    folder = project / "byte_pieces"
    folder.mkdir()
    pieces = ByteLevelBPETokenizer()
    symbols = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    pieces.train([str(project / "corpus" / "text.txt")], 500, 2, False, symbols)
    pieces.save_model(str(folder))
    (folder / "encoder.json").symlink_to("vocab.json")
    (folder / "vocab.bpe").symlink_to("merges.txt")
    return folder


@pytest.fixture(scope="session")
def tiny_bert(project):
    """The real tiny BERT, imported."""
    result = run(f"wlm import-hf {TINY_BERT} --out bert.pt", project, check=False)
    if "Hugging Face hub" in result.stderr and not os.environ.get("CI"):
        pytest.skip("the Hugging Face hub cannot be reached")
    assert result.code == 0, result.stderr
    return project / "bert.pt"


@pytest.fixture(scope="session")
def exported(project):
    """The fine-tuned model in int8, with values, and a phrase table before it."""
    values = {
        "genre": [{"value": "jazz", "synonyms": ["bebop"]}],
        "price": {"type": "money"},
        "wait": {"type": "duration"},
    }
    (project / "values.json").write_text(json.dumps(values))
    (project / "pairs.tsv").write_text("noisy\tcorrect\n" + "plait some jazz\tplay some jazz\n" * 3)
    run("wlm phrase-table --train pairs.tsv --valid pairs.tsv --out table.json", project)
    extras = "--values values.json --corrector table.json --precision int8"
    run(f"wlm export-onnx finetuned/checkpoint_best.pt {extras} --out exported", project)
    return project / "exported"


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


@pytest.fixture(scope="session")
def phrases(project):
    run("wlm prepare-text corpus/text.txt --tokenizer text --phrases 50 --out phrases", project)
    run("wlm prepare-labels corpus/labelled --tokenizer phrases --out phrase-labels", project)
    return project
