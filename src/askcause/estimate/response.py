"""Being written."""


def estimate_response(plan, rows, settings):
    raise NotImplementedError
