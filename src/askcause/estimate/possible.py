"""Being written."""


def estimate_possible_effects(question, graph, table, settings, adjust):
    raise NotImplementedError
