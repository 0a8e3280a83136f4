"""A warning that travels with a graph, a table, a plan or an answer."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    """`code` is stable and meant for programs; `message` is for people."""

    code: str
    message: str

    def __str__(self) -> str:
        return self.message
