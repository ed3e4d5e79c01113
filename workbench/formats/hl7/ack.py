"""Acknowledgements, written in the delimiters of the message that they answer."""

from datetime import datetime

from workbench.formats.hl7.syntax import Hl7Text


def acknowledgement(
    text: str, control_id: str, at: datetime, code: str = "AA", remark: str = ""
) -> str:
    """Sender and receiver change places. Their fields are copied as written, components and all."""
    message = Hl7Text(text)
    header, delimiters = message.header, message.delimiters
    field = header.field
    kind = ["ACK", header.component(9, 2), "ACK"] if header.component(9, 2) else ["ACK"]
    msh = [
        "MSH",
        field(2) or "^~\\&",
        field(5),
        field(6),
        field(3),
        field(4),
        f"{at:%Y%m%d%H%M%S}",
        "",
    ]
    msh += [
        (delimiters.component or "^").join(kind),
        delimiters.escaped(control_id),
        field(11),
        field(12),
    ]
    if field(18):
        msh += ["", "", "", "", "", field(18)]
    msa = ["MSA", code, field(10), *([delimiters.escaped(remark)] if remark else [])]
    return "".join(f"{delimiters.field.join(segment)}\r" for segment in (msh, msa))
