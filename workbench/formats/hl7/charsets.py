"""The character sets that MSH-18 may name."""

import re

from workbench.formats.encoding import UTF_8, is_wide, text_codec

# HL7 table 0211, with spaces and punctuation removed.
_CODECS = {
    "UNICODEUTF8": UTF_8,
    "ISOIR192": UTF_8,
    "ISOIR100": "iso8859-1",
    "ISOIR14": "shift_jis",
    "ISOIR87": "iso2022_jp",
    "ISOIR159": "iso2022_jp_2",
    "GB180302000": "gb18030",
    "KSX1001": "euc_kr",
    "BIG5": "big5",
}


def declared_encoding(character_sets: list[str]) -> str | None:
    """The first that is known. ASCII counts as none, since UTF-8 reads it and more."""
    for name in filter(None, character_sets):
        plain = re.sub("[^A-Z0-9]", "", name.upper())
        codec = _CODECS.get(plain) or text_codec(re.sub("^8859", "iso8859-", plain))
        codec = codec or text_codec(name.strip())
        # Bytes in which MSH-18 could be read as ASCII are not wide, whatever it says.
        if codec and not is_wide(codec):
            return codec
    return None
