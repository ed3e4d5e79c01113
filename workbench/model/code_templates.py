"""Starting points for custom code. They come with the workbench, and so need no approval."""

TEMPLATES = {
    "Pass every message on": '''\
def process(message):
    """Change message.text, or call message.filter() or message.reject(why)."""
''',
    "Change the text": """\
def process(message):
    message.text = message.text.replace("|T|2.5", "|P|2.5")
""",
    "Filter by type": """\
def process(message):
    if not message.type.startswith("ADT"):
        message.filter("Only admissions are wanted here.")
""",
    "Reject a message that lacks a field": """\
def process(message):
    if not message.field("PID-3.1"):
        message.reject("It has no patient id.")
""",
    "Hook: choose the facility to mark": """\
def on_set_watermark(event):
    # The queue's tag is still appended, unless event.is_handled is set.
    event.sending_facility = event.message.field("MSH-3") or event.sending_facility
""",
    "Hook: let test messages through": """\
def on_verify_watermark(event):
    if event.message.field("MSH-11") == "T":
        event.is_handled = True  # Accept it, whatever the match list says.
""",
}
