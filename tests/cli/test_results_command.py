import csv
import io
import json
import os
import stat
import sys

import pytest

from tests.support.links import made_up
from vowelwatch.cli.main import main
from vowelwatch.store.results import Store

HOSTILE = "=cmd()\x1b[2J"


@pytest.fixture
def results(tmp_path, capsys, monkeypatch):
    """Runs the command on a delivered, a waiting and a local result."""
    monkeypatch.setenv("VOWELWATCH_CONFIG", os.devnull)
    with Store(tmp_path) as store:
        store.mark([store.add(made_up("anna"), queue=True).id], "delivered")
        store.add(made_up("anna"), queue=True)
        store.add(made_up(HOSTILE, features={"aF0": 120.0}), queue=False)

    def run(*words, status=0):
        assert main(["results", *map(str, words), "--state-dir", str(tmp_path)]) == status
        return "".join(capsys.readouterr())

    return run


def seqs(lines):
    return [json.loads(line)["seq"] for line in lines.splitlines()]


def test_list(results):
    table = results()
    assert [line.split()[5] for line in table.splitlines()[1:4]] == [
        "delivered",
        "pending",
        "local",
    ]
    assert "\x1b" not in table
    assert "not a diagnosis" in table
    assert seqs(results("--json", "--subject", "anna")) == [1, 2]
    assert seqs(results("list", "--json", "--undelivered")) == [2]
    assert seqs(results("--json", "--last", 2)) == [2, 3]


def test_export_is_private_safe_in_a_spreadsheet_and_overwrites_nothing(results, tmp_path):
    path = tmp_path / "all.csv"
    results("export", "-o", path)
    rows = list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["subject"], row["aF0"]) for row in rows[1:]] == [
        ("anna", ""),
        (f"'{HOSTILE}", "120.0"),
    ]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert "exists" in results("export", "-o", path, status=1)
    results("export", "-o", tmp_path / "all.jsonl")
    assert seqs((tmp_path / "all.jsonl").read_text()) == [1, 2, 3]


@pytest.mark.parametrize("name", ["all.xls", "all.ODS", "all.pdf", "all.tsv", "all.csv.gz"])
def test_export_writes_no_format_under_the_name_of_another_unasked(results, tmp_path, name):
    assert ".xlsx" in results("export", "-o", tmp_path / name, status=2)
    assert not (tmp_path / name).exists()
    results("export", "-o", tmp_path / name, "--format", "jsonl")
    assert seqs((tmp_path / name).read_text()) == [1, 2, 3]


def test_delete_needs_a_choice_and_spares_the_undelivered_unless_forced(results):
    results("delete", status=2)
    assert "--force" in results("delete", "--subject", "anna", status=1)
    assert seqs(results("--json")) == [1, 2, 3]
    assert "Deleted 2" in results("delete", "--subject", "anna", "--force")
    assert seqs(results("--json")) == [3]
    results("delete", "--all")
    assert results("--json") == ""


@pytest.mark.parametrize("action", ["list", "export", "delete"])
@pytest.mark.parametrize("blank", [("--subject", ""), ("--subject", " "), ("--id", "")])
def test_an_empty_filter_is_refused(results, action, blank):
    assert "cannot be empty" in results(action, *blank, "--force", status=2)


@pytest.mark.parametrize(("answer", "left"), [("\n", [1, 2, 3]), ("y\n", [1, 2])])
def test_on_a_terminal_delete_gives_the_count_and_asks(results, monkeypatch, caplog, answer, left):
    monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
    for stream in (sys.stdin, sys.stdout):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    results("delete", "--last", 1, status=int(3 in left))
    assert "To delete: 1 results" in caplog.text
    assert seqs(results("--json")) == left


def test_a_missing_store_is_not_created(tmp_path, capsys):
    assert main(["results", "--config", os.devnull, "--state-dir", str(tmp_path)]) == 1
    assert "--state-dir" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
