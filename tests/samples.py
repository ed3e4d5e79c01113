"""Invented messages, and the checks that many tests share."""

import subprocess
import sys
from contextlib import contextmanager

import pytest

from workbench import MQError


def admission(facility="SHM", control_id="M1", *, end="\r", charset="", name="Pellwether^Corvin"):
    header = f"MSH|^~\\&|WARDBOOK|{facility}|LABDESK|DC|20310405101500||ADT^A01|{control_id}|T|2.5"
    if charset:
        header += f"||||||{charset}"
    return end.join([header, f"PID|1||700741^^^SHM^MR||{name}||19580417|M", "PV1|1|I", ""])


def bodies(messages):
    return [message.text for message in messages]


def facilities(messages):
    return [message.sending_facility for message in messages]


@contextmanager
def refused(reason, saying=None):
    with pytest.raises(MQError, match=saying) as caught:
        yield
    assert caught.value.reason == reason


def run_python(code, *arguments, **options):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=120, check=False, **options
    )
