"""LightGBM, XGBoost and CatBoost: their predictions, and their own TreeSHAP."""

import itertools
import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats
from askcause.core.notices import Notice
from askcause.explain.encoding import Encoding, distinct, positions, refuse_uncoded, text_columns
from askcause.explain.own_frame import plain_pandas
from askcause.explain.predictor import Connection

_CODES_FOR_BLANKS = (-99, -999, -9_999, -99_999, -999_999)


def connect_lightgbm(model: Any, data: pl.DataFrame) -> Connection:
    booster = getattr(model, "booster_", model)
    about = booster.dump_model(num_iteration=1)
    objective = about.get("objective", "custom").split()[0]
    if objective in ("lambdarank", "rank_xendcg", "cross_entropy_lambda") or (
        objective == "custom" and hasattr(model, "classes_")
    ):
        raise _no_mean(objective)
    encoding = Encoding(_lightgbm_categories(booster, about, data))

    def outputs(frame: pl.DataFrame) -> Any:
        predicted = booster.predict(encoding.matrix(frame), num_threads=1)
        return both_classes(predicted) if objective == "binary" else predicted

    def tree_shap(frame: pl.DataFrame) -> Any:
        return booster.predict(encoding.matrix(frame), pred_contrib=True, num_threads=1)

    count = 2 if objective == "binary" else about["num_class"]
    classes = list(getattr(model, "classes_", range(count))) if count > 1 else None
    has_shap = about["num_class"] == 1 and not booster.params.get("linear_tree")
    return Connection(outputs, classes, tree_shap if has_shap else None, encoding.check(data))


def _lightgbm_categories(booster: Any, about: Mapping[str, Any], data: pl.DataFrame) -> dict[str, list[Any]]:
    """LightGBM keeps its category lists in column order, but not the columns that they belong to."""
    lists = booster.pandas_categorical or []
    text = text_columns(data)
    features = dict(zip(data.columns, about["feature_names"], strict=True))
    infos = about["feature_infos"]
    # A constant feature has no entry, and an ordered category is split like a number.
    split_as_sets = [name for name, own in features.items() if infos.get(own, {}).get("values")]
    owners = [name for name in data.columns if name in text or name in split_as_sets]
    if len(owners) == len(lists):
        return dict(zip(owners, lists, strict=True))
    # Whole numbers that were declared categorical have no list.
    categories = dict(zip(text, lists, strict=False))
    if len(text) != len(lists) or not all(positions(distinct(data[n]), categories[n]) for n in text):
        refuse_uncoded([name for name in text if name not in split_as_sets] or text or data.columns)
    return categories


def connect_xgboost(model: Any, data: pl.DataFrame) -> Connection:
    import xgboost
    from scipy.special import expit, softmax

    booster = model if isinstance(model, xgboost.Booster) else model.get_booster()
    about = json.loads(booster.save_raw("json"))["learner"]
    objective = about["objective"]["name"]
    if objective.startswith("rank:") or objective in ("binary:hinge", "survival:cox"):
        raise _no_mean(objective)
    count = 2 if objective.startswith("binary:") else int(about["learner_model_param"]["num_class"])
    encoding = Encoding(_xgboost_categories(booster, about, data))
    # Only the scikit-learn wrapper stops at the best round. 0 means all.
    rounds = 0 if booster is model else int(booster.attr("best_iteration") or -1) + 1
    missing = booster.attr("missing") or getattr(model, "missing", None)

    def predict(frame: pl.DataFrame, **options: bool) -> Any:
        rows = xgboost.DMatrix(
            encoding.matrix(frame),
            missing=np.nan if missing is None else float(missing),
            feature_names=booster.feature_names,
            feature_types=booster.feature_types,
            enable_categorical=True,
        )
        return booster.predict(rows, iteration_range=(0, rounds), **options).astype(np.float64)

    def outputs(frame: pl.DataFrame) -> Any:
        if not count:
            return predict(frame)
        margins = predict(frame, output_margin=True)  # some objectives predict labels or log-odds
        return both_classes(expit(margins)) if margins.ndim == 1 else softmax(margins, axis=1)

    def tree_shap(frame: pl.DataFrame) -> Any:
        return predict(frame, pred_contribs=True)

    has_shap = not objective.startswith("multi:")
    warnings = (*encoding.check(data), *(_codes_for_blanks(data) if missing is None else ()))
    return Connection(outputs, range(count) or None, tree_shap if has_shap else None, warnings)


def _codes_for_blanks(data: pl.DataFrame) -> Iterator[Notice]:
    for cells in data:
        if cells.dtype.is_numeric() and (least := cells.min()) in _CODES_FOR_BLANKS:
            yield Notice(
                "spellings",
                f"{cells.name} holds {least:g}, and an XGBoost Booster or file does not record whether "
                f"training took that for a blank. If it did, pass --missing={least:g}, or call "
                f"booster.set_attr(missing='{least:g}'). If not, give nan.",
            )


def _xgboost_categories(booster: Any, about: Mapping[str, Any], data: pl.DataFrame) -> dict[str, list[Any]]:
    """From XGBoost's published JSON format, which has held them since 3.1."""
    trees = about["gradient_booster"].get("gbtree", about["gradient_booster"])
    stored = dict(zip(data.columns, trees["model"].get("cats", {}).get("enc", []), strict=False))
    names = [
        name for name, kind in zip(data.columns, booster.feature_types or (), strict=False) if kind == "c"
    ]
    refuse_uncoded(name for name in names if not stored.get(name, {}).get("values"))
    return {name: _xgboost_values(stored[name], data[name]) for name in names}


def _xgboost_values(stored: Mapping[str, list[int]], column: pl.Series) -> list[Any]:
    if "offsets" not in stored:
        return stored["values"]
    text, spans = bytes(byte % 256 for byte in stored["values"]), list(itertools.pairwise(stored["offsets"]))
    known = [text[start:end].decode(errors="replace") for start, end in spans]
    values = list(map(str, distinct(column)))
    if text.isascii() or set(values) <= set(known):
        return known
    # XGBoost 3.2 counts letters as bytes, which garbles accents. What is left can confirm the sorted order.
    same_lengths = [end - start for start, end in spans] == list(map(len, values))
    if not (same_lengths and "".join(values).encode().startswith(text)):
        refuse_uncoded([column.name])
    return values


def connect_catboost(model: Any, data: pl.DataFrame) -> Connection:
    import catboost

    coded, texts = model.get_cat_feature_indices(), model.get_text_feature_indices()
    kept = {data.columns[position] for position in (*coded, *texts)}
    refuse_uncoded(name for name in text_columns(data) if name not in kept)
    loss = model.get_all_params()["loss_function"].partition(":")[0]
    classes = list(model.classes_) or ([0, 1] if loss == "CrossEntropy" else None)
    wanted = "Probability" if classes else "Exponent" if loss in ("Poisson", "Tweedie") else "RawFormulaVal"
    if isinstance(model, catboost.CatBoostRanker):
        raise _no_mean(loss)

    def pool(frame: pl.DataFrame) -> Any:
        rows = plain_pandas(frame).set_axis(model.feature_names_, axis=1)
        return catboost.Pool(rows, cat_features=coded, text_features=texts)

    def outputs(frame: pl.DataFrame) -> Any:
        return model.predict(pool(frame), prediction_type=wanted)

    def tree_shap(frame: pl.DataFrame) -> Any:
        return model.get_feature_importance(pool(frame), type="ShapValues")

    return Connection(outputs, classes, None if loss.startswith("Multi") else tree_shap)


def both_classes(chance: Floats) -> Floats:
    return np.column_stack([1 - chance, chance])


def _no_mean(objective: str) -> InputError:
    return InputError(
        f"The model's objective is {objective}, so it gives scores or labels, not a probability or a mean. "
        "Pass a function that turns its predictions into one."
    )
