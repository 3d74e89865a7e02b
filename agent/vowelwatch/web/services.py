"""What the page and the API need from the rest of the agent. `app` hands these in."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO, Protocol

from vowelwatch.result import Reason, Result, Subject
from vowelwatch.screening.finding.take import Take
from vowelwatch.screening.guided.guide import Guide
from vowelwatch.screening.guided.guide_view import GuideView
from vowelwatch.screening.guided.protocol import Request
from vowelwatch.screening.scoring.screener import Screener
from vowelwatch.settings import Settings

OnDone = Callable[[Result | None, Take | None], None]


class History(Protocol):
    def latest(
        self, limit: int, *, before_id: str | None = None, subject_id: str | None = None
    ) -> list[Result] | None: ...
    def results(self, subject_id: str | None = None) -> Iterator[Result]: ...
    def subjects(self) -> Sequence[tuple[str, int, str]]: ...
    def delete(self, *, subject_id: str | None = None, result_id: str | None = None) -> int: ...


class MicrophoneState(Protocol):
    @property
    def reason(self) -> Reason | None: ...


class Device(Protocol):
    """The running agent. Any thread may use it."""

    @property
    def has_microphone(self) -> bool: ...
    @property
    def microphone(self) -> MicrophoneState | None: ...
    @property
    def guide_view(self) -> GuideView: ...
    @property
    def screener(self) -> Screener: ...
    @property
    def store(self) -> History: ...
    def start(self, request: Request, on_done: OnDone) -> Reason | None: ...
    def cancel(self, request_id: str) -> Reason | None: ...
    def new_guide(self) -> Guide: ...
    def record(self, result: Result) -> Result: ...
    def health(self) -> Any: ...


@dataclass(frozen=True)
class Services:
    device: Device
    settings: Settings
    screen_upload: Callable[[BinaryIO, Subject | None, str], tuple[Result, Take | None]]
    """Takes the file, who spoke and the protocol."""
    csv_columns: Sequence[str]
    csv_row: Callable[[Result], Mapping[str, object]]

    @property
    def protocols(self) -> list[str]:
        """Those that the operator has turned on for the page."""
        return list(dict.fromkeys([self.settings.protocol, *self.settings.kiosk_protocols]))
