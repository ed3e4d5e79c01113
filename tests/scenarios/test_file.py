import pytest

from workbench.scenarios.examples import example_files, find_scenario
from workbench.scenarios.file import ScenarioError, read_scenario

TEXT = """format = 1

[[device]]
kind = "queue"
name = "FIRST"
description = "Ward Ö"

[[device]]
kind = "queue"
name = "SECOND"
max_depth = 5
watermark = { action = "verify", match = ["+12345678"] }

[[link]]
source = "FIRST"
target = "SECOND"

[[message]]
queue = "FIRST"
body = '''
MSH|^~\\&|A|SHM
PID|1
'''
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    file = tmp_path / "site.toml"
    file.write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    scenario = read_scenario(file)
    assert scenario.definitions.device("FIRST").description == "Ward Ö"
    assert scenario.definitions.device("SECOND").watermark.match == ("+12345678",)
    assert scenario.samples[0].as_sent == "MSH|^~\\&|A|SHM\rPID|1\r"


@pytest.mark.parametrize(
    ("right", "wrong", "saying"),
    [
        ("max_depth = 5", "max_dept = 5", "line 11: max_dept: .* Did you mean max_depth"),
        ('["+12345678"]', "[]", "line 12: match: The match list needs"),
        ('"verify"', '"verfy"', "line 12: action: .* Did you mean verify"),
        ('"queue"', '"qeue"', "line 4: kind: .* Did you mean queue"),
        ('target = "SECOND"', 'target = "SECND"', "line 14: .* Did you mean SECOND"),
        ('queue = "FIRST"', 'queue = "FRIST"', "line 19: .* Did you mean FIRST"),
        ("[[link]]", "[[links]]", "line 14: .* Did you mean link"),
        ("max_depth = 5", "max_depth = ", "line 11"),
        ("format = 1", "format = 99", "newer"),
        ("max_depth = 5", "max_depth\u00a0= 5", "line 11 .* no-break space"),
        ('"SECOND"', "“SECOND”", "line 10 .* curly quotes"),
        ("format = 1", "```toml\nformat = 1", "line 1 .* backticks"),
    ],
)
def test_a_mistake_is_reported_with_its_line(tmp_path, right, wrong, saying):
    file = tmp_path / "site.toml"
    file.write_text(TEXT.replace(right, wrong, 1), encoding="utf-8")
    with pytest.raises(ScenarioError, match=saying):
        read_scenario(file)


@pytest.mark.parametrize("name", example_files())
def test_every_bundled_example_reads_and_describes_itself(name):
    scenario = find_scenario(name)
    assert scenario.description
    assert scenario.definitions.devices
