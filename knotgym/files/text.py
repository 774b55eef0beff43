"""Users' text: from bytes, and onto a terminal."""

import webencodings


def decode(content: bytes, source: object) -> str:
    """As UTF-8, or as a byte-order mark says."""
    try:
        return webencodings.decode(content, "utf-8", errors="strict")[0]
    except UnicodeDecodeError:
        raise ValueError(f"{source} is not Unicode text: save it as UTF-8") from None


def printable(text: str) -> str:
    """Users' text, without the control characters that a terminal would obey."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
