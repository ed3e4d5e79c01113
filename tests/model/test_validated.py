import subprocess
import sys

import pytest

PROGRAM = """
import pydantic, sys
pydantic.VERSION = sys.argv[1]
from workbench.model.definitions import Definitions
print(Definitions.__pydantic_complete__)
"""


@pytest.mark.parametrize(("version", "is_built"), [("2.13.5", True), ("2.14.0b1", False)])
def test_validators_are_built_at_import_where_two_threads_could_not_do_it(version, is_built):
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM, version], text=True)
    assert printed.strip() == str(is_built)
