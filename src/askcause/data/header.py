"""Finding a column by a name that may differ from its own in case, spaces or Unicode form."""

from askcause.core.errors import InputError
from askcause.core.words import listed, suggestion
from askcause.data.layout import name_key
from askcause.data.source import Source


class Header:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._positions: dict[str, list[int]] = {}
        for position, name in enumerate(source.header):
            self._positions.setdefault(name_key(name), []).append(position)

    def __contains__(self, name: str) -> bool:
        return name_key(name) in self._positions

    def position(self, name: str, advice: str = "") -> int:
        """An exact match wins over a loose one. `advice` ends the message if there is none."""
        names, label = self._source.header, self._source.label
        matches = self._positions.get(name_key(name), [])
        matches = [position for position in matches if names[position].strip() == name.strip()] or matches
        if not matches:
            columns = listed((repr(own[:40]) for own in names if own.strip()), most=12) or "unnamed"
            near = suggestion(name, names) or f" Its columns are {columns}."
            if self._source.holds_only_text and not name.isascii():
                near += " If its letters are garbled, name its encoding (--encoding)."
            raise InputError(f"There is no column {name!r} in {label}.{near}{advice}")
        if len(matches) > 1:
            raise InputError(
                f"Columns {listed(position + 1 for position in matches)} of {label} are all called {name!r}, "
                "and they may differ. Rename or remove all but one."
            )
        return matches[0]

    def every_position(self) -> dict[str, int]:
        """All the columns by their own names, a repeat with its number after it."""
        positions: dict[str, int] = {}
        for position, name in enumerate(self._source.header):
            while name in positions:
                name = f"{name}_{position + 1}"
            positions[name] = position
        return positions


def latent_advice(name: str) -> str:
    node = name if name.isidentifier() else f'"{name}"'
    return f" If it was not measured, mark it so in the graph: {node} [latent=true]."
