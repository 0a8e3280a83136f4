"""Being written."""


def estimate_uplift(plan, rows, settings):
    raise NotImplementedError
