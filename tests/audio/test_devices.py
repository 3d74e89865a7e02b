import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vowelwatch.audio import devices
from vowelwatch.audio.devices import lasting_name, listed, matching, preferred, same_name

USB, ONBOARD = "USB PnP Sound Device: Audio (hw:2,0)", "HDA Intel: ALC897 Analog (hw:0,0)"
INPUTS = [ONBOARD, USB, "sysdefault", "pulse", "default"]


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("usb", [USB]),
        (" USB PnP ", [USB]),
        ("hw:2,0", [USB]),
        ("USB PnP Sound Device: Audio (hw:1,0)", [USB]),
        ("USB PnP Sound Device: Audio (hw:2,1)", []),
        ("default", ["default"]),
        ("US", []),
        (".*", []),
    ],
)
def test_names_as_people_type_them(wanted, found):
    assert matching(wanted, INPUTS) == found


def test_the_only_sound_card_goes_before_the_sound_server():
    assert preferred(INPUTS[1:], "default") == [USB]
    assert preferred(INPUTS, "default") == ["default"]
    assert preferred([], None) == []


def test_one_of_two_twins_is_not_taken_for_the_other():
    twin = USB.replace("hw:2", "hw:3")
    assert same_name(lasting_name(USB, [USB, twin]), [twin]) == []


def test_twins_go_by_their_usb_ports_whatever_their_numbers(tmp_path, monkeypatch):
    def plug(**ports):
        cards = Path(tempfile.mkdtemp(dir=tmp_path))
        for card, port in ports.items():
            (cards / card).mkdir()
            (cards / card / "device").symlink_to(f"../../usb1/{port}/{port}:1.0")
        monkeypatch.setattr(devices, "_CARDS", cards)

    twin = USB.replace("hw:2", "hw:3")
    left, right = (USB.replace("hw:2", f"usb:{port}") for port in ("1-1.2", "1-1.3"))
    plug(card2="1-1.2", card3="1-1.3")
    assert listed([ONBOARD, USB, twin]) == [ONBOARD, left, right]
    assert lasting_name(USB, [USB, twin], USB) == left
    plug(card2="1-1.3", card3="1-1.2")
    assert matching(left, [USB, twin]) == [twin]
    plug(card2="1-1.3")
    assert matching(left, [USB]) == []
    assert lasting_name(USB, [USB], right) == right
    assert lasting_name(USB, [USB], USB) == "USB PnP Sound Device: Audio"


@given(st.text(min_size=1), st.integers(0, 31), st.integers(0, 31))
def test_any_card_is_found_again_under_another_number(name, before, after):
    first, second = f"{name} (hw:{before},0)", f"{name} (hw:{after},0)"
    assert same_name(lasting_name(first, [first]), [second]) == [second]
