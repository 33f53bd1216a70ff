"""The spec that a run of a data file leaves in its result folder."""

import ksweep
from studies import blobs, quick_command


def test_it_runs_as_it_is_and_an_edit_is_never_lost(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    blobs(30).round(2).to_csv("销售 #1.csv", index=False)
    folder = tmp_path / "outputs/销售 #1"
    spec = folder / "销售 #1.yaml"
    assert "edit and run" in quick_command(capsys, "run", "销售 #1.csv", "--no-report").out
    drafted = (folder / "results.json").read_bytes()
    assert ksweep.run(spec, report=False).files.file("results.json") == drafted

    edited = spec.read_text(encoding="utf-8") + "choose: {k: 2}\n"
    spec.write_text(edited, encoding="utf-8")
    quick_command(capsys, "run", "销售 #1.csv", "--no-report")
    assert spec.read_text(encoding="utf-8") == edited
    quick_command(capsys, "run", spec, "--no-report")
    assert ksweep.load(folder).chosen.endswith("k=2") and spec.read_text(encoding="utf-8") == edited


def test_one_that_was_not_edited_follows_the_table(tmp_path):
    for columns in (3, 4):
        blobs(30, columns).round(2).to_csv(tmp_path / "t.csv", index=False)
        ksweep.run(tmp_path / "t.csv", report=False, out=tmp_path / "out")
    assert "[a, b, c, d]" in (tmp_path / "out/t.yaml").read_text(encoding="utf-8")
