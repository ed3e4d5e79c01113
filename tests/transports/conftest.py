import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.transports.rabbit import SERVER, Rabbit


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """A file with a self-signed certificate for localhost, and its key."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    folder = tmp_path_factory.mktemp("tls")
    command = (
        "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -keyout key -out certificate "
        "-subj /CN=localhost -addext subjectAltName=DNS:localhost"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    both = folder / "both.pem"
    both.write_text((folder / "certificate").read_text() + (folder / "key").read_text())
    return both


@pytest.fixture(scope="session")
def rabbit(tmp_path_factory, certificate):
    if not (SERVER.exists() and find_spec("proton")):
        give_up = pytest.fail if os.environ.get("WORKBENCH_NEEDS_BROKER") else pytest.skip
        give_up("rabbitmq-server or the amqp extra is not installed")
    broker = Rabbit(tmp_path_factory.mktemp("rabbit"), certificate)
    try:
        broker.start()
        yield broker
    finally:
        broker.close()


@pytest.fixture
def spawn():
    """Starts a command of the workbench's, and sees that it does not outlive the test."""
    started = []

    def start(*arguments, **options):
        command = [sys.executable, "-m", "workbench", *map(str, arguments)]
        started.append(subprocess.Popen(command, text=True, **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
