"""Being written."""


def attribute(question, graph, table, settings, model):
    raise NotImplementedError
