from support import ROOT, refusal, run

LINES = [
    "i was saying that i like apples and oranges",
    "",
    "<mask> [red]stays[/red] </s> text",
] * 60
TEXT = "\n".join(LINES) + "\n"


def test_the_json_can_be_undone(tmp_path):
    records = run("wlm warp --seed 1 --warp-rate 0.5 --json", tmp_path, TEXT).json_lines()
    for line, record in zip(LINES, records, strict=True):
        restored = []
        for word, operation, target in zip(*record.values(), strict=True):
            assert (operation is None) == (target is None)
            restored += {None: [word], "INSERT": [], "DROP": [target, word]}.get(
                operation, [target]
            )
        assert restored == ["<s>", *line.split(), "</s>"]
    used = {operation for record in records for operation in record["operations"]}
    assert used == {None, "MASK", "KEEP", "RAND", "INSERT", "DROP"}


def test_the_seed_fixes_the_warps(tmp_path):
    (tmp_path / "in.txt").write_text(TEXT)
    first, again, other = (run(f"wlm warp in.txt --seed {n}", tmp_path).stdout for n in (1, 1, 2))
    assert first == again != other
    assert "[red]stays[/red]" in first


def test_operations_have_the_papers_colours(tmp_path, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    shown = run("wlm warp --warp-rate 0.5", tmp_path, TEXT, fresh=True).stdout
    assert all(code in shown for code in ("\x1b[1;34mMASK", "\x1b[1;32mINSERT", "\x1b[1;31mDROP"))


def test_impossible_rates_are_refused(tmp_path):
    assert "add up to" in refusal("wlm warp --drop-share 0.5 --mask-share 0.6", tmp_path, TEXT)


def test_the_speaker_says_each_example_with_a_stance_for_each_word(tmp_path):
    command = f"wlm warp {ROOT / 'examples/cafe/nlu.yml'} --speaker"
    records = run(f"{command} --json", tmp_path).json_lines()
    assert all(len(e["words"]) == len(e["tags"]) == len(e["stances"]) for e in records)
    assert {"correction", "negated", "next"} <= {each for e in records for each in e["stances"]}
    assert "ruled_out" in run(command, tmp_path).stdout
    assert "only for de, en, es, fr" in refusal(f"{command} --language nl", tmp_path)
