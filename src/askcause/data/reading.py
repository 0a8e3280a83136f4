"""What the user declared about a column, and what they are told about how it was read."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from askcause.core.errors import InputError
from askcause.core.notices import Notice
from askcause.core.words import folded, listed, suggestion
from askcause.data.columns import Kind

TYPES: dict[str, Kind] = {
    "number": "number",
    "category": "category",
    "marked": "category",
    "date": "date",
    "decimal_point": "number",
    "decimal_comma": "number",
    "day_first": "date",
    "month_first": "date",
}
DASHES = ("-", "–", "—")


class CellError(InputError):
    """A cell that cannot be read. The table adds where it is."""

    def __init__(self, message: str, cell: str = "") -> None:
        super().__init__(message)
        self.cell = cell


@dataclass
class Reading:
    """`declared` is a key of `TYPES`. `decimal` is the mark that the file uses, "?" if in doubt.

    `typed` says that the text was made from numbers, so that a point in it is surely a decimal point.
    """

    name: str
    declared: str | None = None
    decimal: str | None = None
    typed: bool = False
    remarks: list[str] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)

    @property
    def kind(self) -> Kind | None:
        return TYPES[self.declared] if self.declared else None

    def declare(self, kind: str) -> str:
        """How the user would give this column a type, to end a sentence with."""
        return f"pass types={{{self.name!r}: {kind!r}}} (--types)"

    def warn(self, message: str) -> None:
        self.warnings.append(Notice("reading", f"In {self.name}, {message}"))

    def note_blanks(self, texts: Iterable[str], may_be_zero: bool = False) -> None:
        words = sorted(set(texts) - {""})
        if words:
            self.remarks.append(f"{listed(map(repr, words), most=4)} as blank")
        for word in [word for word in words if folded(word) == "none" or (may_be_zero and word in DASHES)][
            :1
        ]:
            self.warn(f"{word!r} was read as a blank. If it means zero, write 0.")


def checked_type(name: str, kind: object) -> str:
    key = folded(str(kind)).replace("-", "_")
    if key not in TYPES:
        raise InputError(
            f"types gives {name} the kind {kind!r}. The kinds are {listed(TYPES)}.{suggestion(key, TYPES)}"
        )
    return key
