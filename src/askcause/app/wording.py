"""Questions and their arguments in the user's words. One that is not here is shown in the library's."""

QUESTIONS = {
    "effect": ("What happens if…", "How much the outcome changes when you change one thing."),
    "response": (
        "What if it were more, or less?",
        "The outcome to expect at each value of the thing that you change.",
    ),
    "uplift": ("For whom does it work?", "Who gains most from the change, with a score for every row."),
    "best_action": ("What should we do?", "The best action for each row, given costs and any budget."),
    "what_if": (
        "What would this plan do?",
        "Several changes at once, such as 5% on every price, against today.",
    ),
    "change": ("Why did it change?", "The gap between two periods or groups, shared among its causes."),
    "bounds": (
        "What if a cause is hidden?",
        "The least and the most that the effect can be, however strong that is.",
    ),
    "mediation": ("How does it work?", "How much of the effect passes through other variables."),
    "drivers": ("What moves the outcome?", "The effect of every variable, from the largest down."),
    "possible_effects": (
        "What if I am unsure of an arrow?",
        "The effect for each way that an undirected edge could point.",
    ),
    "audit": (
        "Can I trust a model's story?",
        "Where a prediction model mistakes correlation for cause, and why.",
    ),
    "attribution": ("What gets the credit?", "Each row's outcome, shared among its causes."),
    "check": ("Does the table fit my graph?", "Links in the table that the graph has no arrow for."),
}

# By name, or by (question, name) where one question means something of its own.
LABELS: dict[str | tuple[str, str], str] = {
    "treatment": "If we change",
    "on": "What happens to",
    "level": "Set it to",
    "baseline": "Compared with",
    "event": "The outcome's value that counts",
    "at": "Values to try",
    "by": "Answer separately for each",
    "where": "Only for rows where",
    "among": "Averaged over",
    "scale": "Shown as",
    "instrument": "Use as instruments",
    "through": "Passing through",
    "context": "Tell rows apart by",
    "treatments": "Only these variables",
    "kind": "Kind of shares",
    "model": "Model file",
    "missing": "Number that XGBoost took for a blank",
    "scores": "Also score every row, to download",
    "sensitivity": "Also say how strong a hidden cause would have to be to erase the effect",
    "cost": "Cost of treating one row",
    "value": "Worth of one more unit of the outcome",
    "changes": "The changes to make",
    "costs": "Cost of each action, for one row",
    "budget": "Most to spend on all rows together",
    "between": "Column that tells the periods or groups apart",
    "assume": "Assume that the change",
    "limits": "Least and most that the outcome can be",
    "rank": "Rank by",
    "time": "Does the outcome take time? Its duration, or start date",
    "horizon": "Looking this far ahead",
    "measure": "Measured as",
    "ongoing": "The outcome's value for “not yet”",
    ("best_action", "treatment"): "What we can change",
    ("best_action", "on"): "The outcome that we care about",
    ("best_action", "baseline"): "Compared with giving everyone",
    ("change", "on"): "What changed",
    ("change", "level"): "The later period, or the group to explain",
    ("drivers", "on"): "The outcome",
    ("audit", "on"): "The outcome that the model predicts",
    ("attribution", "on"): "The outcome",
    ("check", "treatment"): "Also say if it matters for the effect of",
    ("check", "on"): "On",
}

HINTS: dict[str | tuple[str, str], str] = {
    "value": "Negative for an outcome to avoid: -200 if each one loses 200.",
    "horizon": "In the duration's own unit, or in days between dates.",
    "limits": "For a number. By default, those in the table.",
}
SELDOM_NEEDED = {("best_action", "baseline"), ("drivers", "baseline")}

CHOICES = {
    "never_lowers": "Never lowers any row's outcome",
    "never_raises": "Never raises any row's outcome",
    "effect": "The size of each effect",
    "impact": "What each adds over the whole table",
    "risk": "The chance that it has happened by then",
    "time": "The average time without it, up to then",
    "all": "Everyone",
    "treated": "Those who got the treatment",
    "overlap": "Those who could have gone either way",
    "difference": "A difference",
    "ratio": "A ratio",
    "odds_ratio": "An odds ratio",
    "do": "Of the real outcome (do-Shapley)",
    "causal": "Of a model: direct and indirect (causal)",
    "asymmetric": "Of a model: to root causes first (asymmetric)",
    "flow": "Of a model: along each arrow (flow)",
}


def plainly(name: str) -> str:
    return name.replace("_", " ").capitalize()
