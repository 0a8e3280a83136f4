"""Several answers as one report."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from askcause.core.errors import InputError
from askcause.core.files import PathLike
from askcause.core.words import counted, folded, suggestion
from askcause.report.answer import Answer
from askcause.report.page import check_page, names_of, page, write_page


class Report:
    """One offline page for those who decide. A notebook shows it."""

    def __init__(self, answers: Sequence[Answer], title: str | None, labels: Mapping[str, str]) -> None:
        self._views = [answer._view for answer in answers]
        self._inputs = [path for answer in answers for path in answer._inputs]
        self._title, self._labels = title, labels

    def to_html(self) -> str:
        """The whole page, with its pictures inside it."""
        return page(self._views, title=self._title, labels=self._labels)

    def save(self, path: PathLike) -> None:
        """Write the page to a file whose name ends in `.html`."""
        check_page(path)
        write_page(self.to_html(), path, self._inputs)

    def __repr__(self) -> str:
        return f"<A report of {counted(len(self._views), 'answer')}: save(path) writes its page>"

    def _repr_html_(self) -> str:
        return page(self._views, title=self._title, labels=self._labels, whole=False)


def report(
    answers: Answer | Iterable[Answer], *, title: str | None = None, labels: Mapping[str, str] | None = None
) -> Report:
    """A page that opens with what to do and how sure it is, then gives each finding with its picture.

    Args:
        answers: One answer or several, fresh or loaded, in the order to show them. A policy stands for its
            answer. Decisions come first in the opening.
        title: The page's heading.
        labels: The words to show for each column, as `{"tenure_m": "Months as a customer"}`. Columns that
            no answer speaks of are passed over, so one mapping can serve every report on a table.
    """
    given = answers if isinstance(answers, Iterable) and not isinstance(answers, str) else [answers]
    checked = list(map(_answer, given))
    if not checked:
        raise InputError("A report needs at least one answer.")
    if not isinstance(title, str | None):
        raise InputError(f"title must be text, not {title!r}.")
    names = {name for answer in checked for name in names_of(answer._result)}
    return Report(checked, title, _matched({} if labels is None else labels, names))


def _answer(given: Any) -> Answer:
    if isinstance(answer := getattr(given, "answer", given), Answer):
        return answer
    raise InputError(
        f"A report is made of answers, not of a {type(given).__name__}. Pass what study.ask gives, or "
        "askcause.load(path) for a stored one."
    )


def _matched(labels: Mapping[str, str], names: set[str]) -> dict[str, str]:
    """By the answers' own spelling of each name, which may differ from the table's in case."""
    if not isinstance(labels, Mapping):
        raise InputError(f"labels must be like {{'tenure_m': 'Months as a customer'}}, not {labels!r}.")
    for name, words in labels.items():
        if not (isinstance(name, str) and isinstance(words, str) and words.strip()):
            raise InputError(f"labels takes a column's name and some words, not {name!r}: {words!r}.")
    loosely = {folded(name): words for name, words in labels.items() if name not in names}
    found = {name: labels.get(name) or loosely.get(folded(name)) for name in sorted(names)}
    matched = {name: words for name, words in found.items() if words}
    known = set(map(folded, names))
    for name in labels:
        if folded(name) not in known and (near := suggestion(name, sorted(names - matched.keys()))):
            warnings.warn(f"No answer speaks of {name!r}, so its label is not used.{near}", stacklevel=3)
    return matched
