"""`vowelwatch results`: list, export or delete what is stored, beside a running agent too."""

import argparse
import itertools
import logging
import os
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TextIO

from vowelwatch.app.output import flatten, print_result, printable, result_columns
from vowelwatch.delivery.database import FILE_NAME
from vowelwatch.delivery.store import Entry, Store
from vowelwatch.errors import UsageError, VowelwatchError
from vowelwatch.result import DISCLAIMER
from vowelwatch.settings import add_setting_flags, load_settings
from vowelwatch.tables import open_csv, write_csv

log = logging.getLogger(__name__)

_UNDELIVERED = ("pending", "refused")
_LINE = "{:<20}  {:<13}  {:>6}  {:<12}  {:<18}  {:<9}  {}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "export", "delete"), default="list")
    parser.add_argument("--subject", metavar="PSEUDONYM", help="only this person's results")
    parser.add_argument("--id", metavar="ID", help="only the result with this id")
    parser.add_argument(
        "--undelivered", action="store_true", help="only those that wait or were set aside"
    )
    parser.add_argument("--last", type=int, metavar="N", help="only the newest N")
    parser.add_argument("--json", action="store_true", help="one result a line, as JSON")
    parser.add_argument(
        "--output", "-o", type=Path, metavar="FILE", help="export: a new .csv or .jsonl file"
    )
    parser.add_argument("--all", action="store_true", help="delete: every result")
    parser.add_argument("--force", action="store_true", help="delete: undelivered results too")
    add_setting_flags(parser, ("state_dir",))


def run(arguments: argparse.Namespace) -> int:
    if arguments.last is not None and not 0 < arguments.last < 2**31:
        raise UsageError("--last takes a number from 1 up.")
    if arguments.output and arguments.action != "export":
        raise UsageError("--output belongs to `vowelwatch results export`.")
    folder = load_settings(arguments).state_dir
    if not os.access(folder / FILE_NAME, os.R_OK):
        raise VowelwatchError(
            f"There are no results in {folder} that you may read. Give the agent's --state-dir; "
            "the service's is /var/lib/vowelwatch, and needs sudo."
        )
    with Store(folder) as store:
        {"list": _list, "export": _export, "delete": _delete}[arguments.action](store, arguments)
    return 0


def _chosen(store: Store, arguments: argparse.Namespace) -> Iterator[Entry]:
    """Oldest first."""
    entries = (
        entry
        for entry in store.entries(arguments.subject, newest_first=bool(arguments.last))
        if arguments.id in (None, entry.result.id)
        and (not arguments.undelivered or entry.delivery in _UNDELIVERED)
    )
    return reversed(deque(itertools.islice(entries, arguments.last))) if arguments.last else entries


def _list(store: Store, arguments: argparse.Namespace) -> None:
    if arguments.json:
        for entry in _chosen(store, arguments):
            print_result(entry.result, as_json=True)
        return
    print(_LINE.format("Time", "Device", "Seq", "Subject", "Outcome", "Delivery", "Id"))
    for result, delivery, refusal, _ in _chosen(store, arguments):
        reason = result.reason.code if result.reason else result.status
        outcome = result.screening.decision if result.screening else reason
        subject = (result.subject and result.subject.id) or "-"
        line = _LINE.format(
            result.time, result.device, result.seq, subject, outcome, delivery, result.id
        )
        print(printable(f"{line}  ({refusal})" if refusal else line))
    print(DISCLAIMER)


def _export(store: Store, arguments: argparse.Namespace) -> None:
    path: Path | None = arguments.output
    as_json = arguments.json or (path is not None and path.suffix.lower() in (".json", ".jsonl"))
    try:
        with _new_file(path, as_json) if path else nullcontext(sys.stdout) as file:
            results = (entry.result for entry in _chosen(store, arguments))
            if as_json:
                file.writelines(f"{result.to_json().decode()}\n" for result in results)
                return
            # Two passes find every column without holding the results in memory.
            columns = dict.fromkeys(result_columns())
            for entry in _chosen(store, arguments):
                columns |= dict.fromkeys(flatten(entry.result))
            write_csv(file, map(flatten, results), list(columns))
    except BrokenPipeError:
        raise
    except OSError as error:
        raise VowelwatchError(f"Cannot write {path or 'the output'}: {error.strerror}.") from None


def _new_file(path: Path, as_json: bool) -> TextIO:
    """Private, as the store is, and never in place of an earlier export."""
    path.touch(0o600, exist_ok=False)
    return path.open("w", encoding="utf-8") if as_json else open_csv(path)


def _delete(store: Store, arguments: argparse.Namespace) -> None:
    narrowed = arguments.subject is not None or arguments.id is not None
    if not (narrowed or arguments.undelivered or arguments.last or arguments.all):
        raise UsageError("Say what to delete: --subject, --id, --last, --undelivered or --all.")
    doomed = {entry.result.id: entry.delivery for entry in _chosen(store, arguments)}
    waiting = sum(delivery in _UNDELIVERED for delivery in doomed.values())
    if waiting and not arguments.force:
        raise VowelwatchError(
            f"{waiting} of these {len(doomed)} results have not been delivered, so nothing was "
            "deleted. Add --force to delete them all the same."
        )
    print(f"Deleted {store.delete_ids(doomed)} results, {waiting} of them undelivered.")
