"""The `browse` command. It reads committed data, so it works beside an open window."""

from argparse import ArgumentParser, Namespace
from contextlib import closing

from workbench.cli import options
from workbench.cli.output import Listing, complain, facts
from workbench.engine.catalog import find_base
from workbench.model.filters import MessageFilter
from workbench.model.message import State
from workbench.model.wording import storable
from workbench.store.reader import Reader

SUMMARY = "list a queue's messages, consuming none"
_COLUMNS = {"sending_facility": 32, "type": 16, "id": 20}


def configure(parser: ArgumentParser) -> None:
    options.add_queue(parser)
    parser.add_argument("--state", choices=[state.value for state in State], default="queued")
    parser.add_argument("--facility", metavar="PATTERN", help="a sending facility; * is a wildcard")
    parser.add_argument("--text", type=storable, help="text that the body contains")
    options.add_json(parser)


def run(given: Namespace) -> int:
    state = State(given.state)
    listing = Listing(_COLUMNS | ({"error": 0} if state is State.ERROR else {}), as_json=given.json)
    with closing(Reader.beside_owner(given.workspace)) as reader:
        queue = find_base(reader.definitions(), given.queue).name
        for message in reader.messages(MessageFilter(queue, state, given.facility, given.text)):
            header = {
                "message_id": message.message_id.hex(),
                "correlation_id": message.correlation_id.hex(),
                "state": message.state,
                "backout_count": message.backout_count,
                "error": message.error,
            }
            listing.add(facts(message.body, message) | header)
    if not listing.count and not given.json:
        complain(f"No {state} message on {queue} matches.")
    return 0
