"""What the shares rest on, in sentences, and where the table gives reason to doubt it."""

import itertools

import numpy as np

from askcause.core.kinds import Floats
from askcause.core.notices import Notice
from askcause.core.words import counted, listed
from askcause.data.rows import Rows
from askcause.fit import default
from askcause.fit.folds import folds_and_repeats
from askcause.infer.groups import spelled
from askcause.infer.sample import Settings
from askcause.questions.attribution.background import POOL_ROWS
from askcause.questions.attribution.sampled import Sampled
from askcause.questions.attribution.summed import Summed
from askcause.questions.attribution.variables import combinations
from askcause.questions.attribution.world import MOST_TABULATED, Choice, Modeller, Shift, World

DEFINITIONS = {
    "do": "do-Shapley values (Jung and others, 2022): a coalition is worth the mean outcome when its "
    "variables are set to the row's values. A variable with no causal path to the outcome gets 0.",
    "causal": "Causal Shapley values (Heskes and others, 2020): a coalition is worth the mean prediction "
    "when its variables are set to the row's values and their effects follow. The direct part of a share is "
    "what the model reads from the variable itself.",
    "asymmetric": "Asymmetric Shapley values (Frye and others, 2020): a coalition is worth the mean "
    "prediction given its values, and only the orders that put causes first count, all alike.",
    "flow": "Shapley flow (Wang and others, 2021): an edge gets the change in the prediction that travels "
    "along it. What a variable's drawn causes leave unexplained enters as its other causes.",
}
WHICH_ERROR = (
    "std_error is the error of the draws made here, and 0 where there were none. It takes the table and the "
    "fitted models as given, so it is no measure of how far another sample of rows would move the shares."
)
_CLEAR_CORRELATION, _REAL_CORRELATION = 4.0, 0.2
_MOST_UNSEEN = 0.01


def world_notes(world: World, modeller: Modeller, settings: Settings) -> list[str]:
    """How the mechanisms were fitted, and what they assume."""
    learner = settings.learner or default.DESCRIPTION
    folds, _ = folds_and_repeats(modeller.rows.total)
    fitted = {
        "cell means": modeller.cell_means,
        f"{learner}, averaged over folds": modeller.averaged,
        f"{learner}, trained on a random {1 - 1 / folds:.0%} of the rows": modeller.partial,
    }
    notes = [f"Modelled by {how}: {listed(names, most=20)}." for how, names in fitted.items() if names]
    if len(roots := world.structure.roots) > 1:
        notes.append(
            f"{listed(roots)} have no drawn causes. They vary together as in the table, and setting one is "
            "taken to leave the others alone."
        )
    if world.mechanisms:
        notes.append(f"Only the drawn causes are taken to move {listed(world.mechanisms)}.")
    if world.read_naturally:
        notes.append(
            "Where hidden causes link variables, each is also modelled from the values that the others would "
            "have had unset (Tian and Pearl, 2002). That identifies every coalition."
        )
    if shifted := [name for name, one in world.mechanisms.items() if isinstance(one, Shift)]:
        notes.append(
            f"Causes are taken to shift the mean of {listed(shifted)} and not the spread around it. Shifted "
            "values are kept within the table's range, and whole numbers are rounded for a model of yours."
        )
    return notes


def game_notes(game: Summed | Sampled, rows: Rows, kind: str, seed: int) -> list[str]:
    if isinstance(game, Summed):
        return ["Every coalition and every value is summed over exactly."]
    pool = f" from a pool of {POOL_ROWS:,}" * (len(rows) > POOL_ROWS)
    notes = [
        f"Shares are sampled (seed {seed}) in {2 * len(game.orders)} orders, against "
        f"{counted(game.blocks.size, 'background row')} drawn{pool} and weighted towards the table's means. "
        "Every row meets the same draws, so its shares add up exactly."
    ]
    chosen = [name for name, one in game.world.mechanisms.items() if isinstance(one, Choice)]
    if kind == "flow" and chosen:
        notes.append(
            f"A row is taken to keep its rank among the sorted values of {listed(chosen)} when the causes "
            "change. The data cannot check that, and the split among edges depends on it."
        )
    return notes


def design_notes(rows: Rows) -> list[str]:
    notes = ["Rows carry survey weights."] if rows.weighted else []
    if rows.cluster is not None:
        notes.append("Clusters stay whole in any folds, and do not enter std_error.")
    return notes


def unseen_settings(world: World, codes: Floats, weight: Floats) -> list[Notice]:
    """Coalitions mix the values of different rows. Warn if the table lacks many of those mixtures."""
    warnings, state = [], world.state(codes)
    functions = {name: mechanism.function for name, mechanism in world.mechanisms.items()}
    for name, function in {**functions, "the outcome": world.target}.items():
        slots = [slot for slot in function.reads if world.variables[slot.name].discrete]
        variables = [world.variables[slot.name] for slot in slots]
        if len(slots) < 2 or combinations(variables) > MOST_TABULATED:
            continue
        seen = np.zeros([variable.size for variable in variables], dtype=bool)
        places = [state[slot].astype(np.int64) for slot in slots]
        seen[tuple(places)] = True
        missed = (~seen).astype(float)
        for axis, place in enumerate(places):
            others = [other for other in range(len(places)) if other != axis]
            missed *= np.expand_dims(np.bincount(place, weight / weight.sum()), others)
        if missed.sum() > _MOST_UNSEEN:
            worst = zip(variables, np.unravel_index(missed.argmax(), missed.shape), strict=True)
            example = spelled({variable.column.name: variable.values[int(code)] for variable, code in worst})
            warnings.append(
                Notice(
                    "overlap",
                    f"Shares mix different rows' values, and {missed.sum():.0%} of the mixtures never "
                    f"occur in the table, such as {example}. There the model of {name} can only guess.",
                )
            )
    return warnings


def related_roots(world: World, codes: Floats, rows: Rows) -> list[Notice]:
    """Asymmetric shares condition on a coalition, which equals setting it only if roots are unrelated."""
    state = world.state(codes)
    numbers = {slot.name: state[slot] for slot in state if not world.variables[slot.name].column.categories}
    least = max(_REAL_CORRELATION, _CLEAR_CORRELATION / np.sqrt(rows.total))
    related = []
    for a, b in itertools.combinations([name for name in world.structure.roots if name in numbers], 2):
        filled = ~np.isnan(numbers[a] + numbers[b])
        if filled.sum() > 2:
            spread = np.cov(numbers[a][filled], numbers[b][filled], aweights=rows.weight[filled], ddof=0)
            related += [f"{a} with {b}"] * bool(spread[0, 1] ** 2 > least**2 * spread[0, 0] * spread[1, 1])
    message = (
        f"The graph makes its first causes independent, and the shares assume so, but the table correlates "
        f'{listed(related)}. Draw the missing edges, or use kind="causal", which allows for a hidden cause.'
    )
    return [Notice("graph_contradicted", message)] if related else []
