"""A stored answer of any format, opened."""

from askcause.core.files import PathLike
from askcause.questions.base import answer_for, kinds
from askcause.questions.format_1 import upgraded
from askcause.report.answer import Answer
from askcause.report.archive import opened
from askcause.report.schema import result_of


def load(path: PathLike) -> Answer:
    """The answer that `save` stored at `path`."""
    classes = {(title, one.follow_up): one for title, kind in kinds().items() for one in kind.answers}
    with opened(path) as (number, members):
        result = result_of(upgraded(members) if number == 1 else members, lambda *key: classes[key])
        answer = answer_for(result)
        answer.to_text()  # parts that do not fit together fail here, as damage, and not at some later use
    return answer
