"""Labels as users type them."""

import re
import unicodedata

_FAILED_CELL = re.compile(r"#N/A|#[A-Z/0]+[!?]")  # what a spreadsheet writes for a formula that failed


class Spellings:
    """Refuses two labels of a file that may be one class, such as "Yes" and "yes", or "1" and "1.0"."""

    def __init__(self, path: str) -> None:
        self.path, self.first = path, dict[str, tuple[str, int]]()

    def check(self, label: str, line: int) -> str:
        if _FAILED_CELL.fullmatch(label):
            raise ValueError(f"{self.path}, line {line}: {label} is a spreadsheet's error, not a label")
        loose = re.sub(r"[.,]0*$", "", unicodedata.normalize("NFKC", label).casefold())
        spelling, first_line = self.first.setdefault(loose, (label, line))
        if spelling != label:
            raise ValueError(
                f"{self.path}, line {line}: the label {label!r} is spelled almost like {spelling!r} on line "
                f"{first_line}: spell them alike if they are one class, and rename one if they are two"
            )
        return spelling
