"""Reads acknowledgements, and writes them in the delimiters of the message that they answer."""

from dataclasses import dataclass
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


def is_acknowledgement(text: str) -> bool:
    return Hl7Text(text).header.component(9, 1).strip().upper() == "ACK"


def code_for(text: str, *, is_stored: bool) -> str:
    """A message whose MSH-15 always wants a commit acknowledgement gets one."""
    mode = "C" if Hl7Text(text).header.field(15).strip().upper() == "AL" else "A"
    return mode + ("A" if is_stored else "E")


@dataclass(frozen=True)
class Answer:
    """What an acknowledgement says about the message whose control id it gives."""

    code: str
    control_id: str
    remark: str

    @property
    def is_positive(self) -> bool:
        return self.code.endswith("A")


def read_answer(text: str) -> Answer | None:
    message = Hl7Text(text)
    segments, unescape = list(message.segments()), message.delimiters.unescape
    msa = next((each for each in segments if each.name == "MSA"), None)
    if not msa or msa.field(1).strip() not in ("AA", "AE", "AR", "CA", "CE", "CR"):
        return None
    errors = [field for each in segments if each.name == "ERR" for field in each.fields]
    remark = " ".join(filter(None, [msa.field(3), *errors]))
    return Answer(msa.field(1).strip(), unescape(msa.field(2)).strip(), unescape(remark))


def control_id_of(text: str) -> str:
    message = Hl7Text(text)
    return message.delimiters.unescape(message.header.field(10)).strip()
