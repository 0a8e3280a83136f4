"""Fits that were made before, so that a study's questions and plans need not make them again."""

import hashlib
import pickle
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")

MOST_KEPT = 512


class Memory:
    """What pure functions gave, under a digest of all that they were given. So it never changes an answer.

    Their results should be small: models, and not rows. A copy, as for another process, starts empty.
    """

    def __init__(self) -> None:
        self._kept: OrderedDict[bytes, Any] = OrderedDict()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Memory, ()

    def recall(
        self, work: Callable[Arguments, Outcome], *arguments: Arguments.args, **options: Arguments.kwargs
    ) -> Outcome:
        """`work(*arguments, **options)`, unless that is known."""
        key = _digest((work.__module__, work.__qualname__, arguments, options))
        if (outcome := self._kept.pop(key, None)) is None:
            outcome = work(*arguments, **options)
        self._kept[key] = outcome
        if len(self._kept) > MOST_KEPT:
            self._kept.popitem(last=False)
        return cast(Outcome, outcome)


def _digest(content: object) -> bytes:
    """Arrays are read where they lie."""
    digest = hashlib.sha1(usedforsecurity=False)
    rest = pickle.dumps(content, protocol=5, buffer_callback=lambda array: digest.update(array.raw()))
    digest.update(rest)
    return digest.digest()
