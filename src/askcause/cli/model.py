"""A model's file, as `--model` and `--missing` give it."""

from typing import Annotated, Any, TypeAlias

from askcause.cli.flags import QUESTION, flag
from askcause.core.errors import InputError
from askcause.explain import read_model

Missing: TypeAlias = Annotated[
    float | None,
    flag(QUESTION, "NUMBER", "The number that an XGBoost --model took for a blank, such as -999."),
]


def model_in(path: str | None, missing: float | None) -> Any:
    if path is None and missing is not None:
        raise InputError(
            "--missing describes an XGBoost model's file. Give that with --model, or leave it out."
        )
    return None if path is None else read_model(path, missing=missing)
