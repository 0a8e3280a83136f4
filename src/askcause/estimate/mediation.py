"""Being written."""


def estimate_mediation(plan, rows, settings):
    raise NotImplementedError
