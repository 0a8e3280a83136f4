"""XGBoost's and LightGBM's own model files. Nothing is ever unpickled."""

import json
import re
from pathlib import Path
from typing import Any

from askcause.core.errors import InputError
from askcause.core.extras import optional
from askcause.core.files import PathLike

_SAVE_IT = (
    "Save it with XGBoost's save_model('model.json') or with LightGBM's booster_.save_model('model.txt'), "
    "or pass the model itself in Python."
)


def read_model(path: PathLike, *, missing: float | None = None) -> Any:
    """The model at `path`, to audit or explain: XGBoost's JSON or UBJSON, or LightGBM's text.

    `missing` is the number that XGBoost was told to take for a blank, which its files do not record.
    """
    try:
        content = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the model file {path}: {error.strerror}. Check the path.") from error
    if content.startswith(b"\x80") or Path(path).suffix.lower() in (".pkl", ".pickle", ".joblib"):
        raise InputError(f"{path} is a pickle, and opening one can run any code that it holds. {_SAVE_IT}")
    if not content.startswith((b"tree", b"{")):
        raise InputError(f"{path} is neither an XGBoost nor a LightGBM model file. {_SAVE_IT}")
    if content.startswith(b"tree") and missing is not None:
        raise InputError(f"{path} is a LightGBM model, and only XGBoost's take missing. Leave it out.")
    try:
        return _lightgbm(content) if content.startswith(b"tree") else _xgboost(content, missing)
    except InputError:
        raise
    except Exception as error:  # each library has errors of its own
        raise InputError(f"{path} is damaged, or is a model's dump and not the model. {_SAVE_IT}") from error


def _lightgbm(content: bytes) -> Any:
    import lightgbm

    text = content.decode().replace("\r\n", "\n")
    if "\npandas_categorical:" not in text and not text.rstrip().endswith("end of parameters"):
        raise ValueError("The file is cut short.")
    # Given the trees' sizes, LightGBM parses in threads, where a damaged tree ends the whole process.
    return lightgbm.Booster(model_str=re.sub(r"\ntree_sizes=.*", "", text, count=1))


def _xgboost(content: bytes, missing: float | None) -> Any:
    """As the kind of model that saved it, since a scikit-learn wrapper and a Booster predict differently."""
    xgboost = optional("xgboost", "paper")
    model = booster = xgboost.Booster(model_file=bytearray(content))
    saved_by = json.loads(booster.attr("scikit_learn") or "{}").get("_estimator_type")
    if wrapper := {"classifier": xgboost.XGBClassifier, "regressor": xgboost.XGBRegressor}.get(saved_by):
        model = wrapper(missing=None)
        model.load_model(bytearray(content))
        booster = model.get_booster()
    if missing is not None:
        booster.set_attr(missing=str(missing))
    return model
