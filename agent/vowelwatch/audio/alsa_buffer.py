"""A long buffer of short periods, for which PyAudio has no setting.

Left alone, PortAudio gives a sound card room for two periods. Short ones would then have to be
read at once, and long ones would delay the result.
"""

import ctypes
from typing import Any

PERIODS = 16
"""As many as common sound cards allow. One that allows fewer gets longer periods."""


class _DeviceInfo(ctypes.Structure):
    """The start of PortAudio 19's `PaDeviceInfo`."""

    _fields_ = (
        ("version", ctypes.c_int),
        ("name", ctypes.c_char_p),
        ("host_api", ctypes.c_int),
        ("input_channels", ctypes.c_int),
        ("output_channels", ctypes.c_int),
        ("low_input_latency", ctypes.c_double),
    )


def lengthen(portaudio: Any, device: dict[str, Any], period_s: float) -> None:
    """For the streams opened from now on, if this is an ALSA input."""
    import pyaudio

    if portaudio.get_host_api_info_by_index(device["hostApi"])["type"] != pyaudio.paALSA:
        return
    library = ctypes.CDLL(pyaudio.pa.__file__)
    library.Pa_GetDeviceInfo.restype = ctypes.POINTER(_DeviceInfo)
    # PyAudio asks for the latency that it finds here, and PortAudio adds a period to it.
    library.Pa_GetDeviceInfo(device["index"]).contents.low_input_latency = (PERIODS - 1) * period_s
    library.PaAlsa_SetNumPeriods(PERIODS)
