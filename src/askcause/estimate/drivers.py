"""Being written."""


def estimate_drivers(question, graph, table, settings, adjust):
    raise NotImplementedError
