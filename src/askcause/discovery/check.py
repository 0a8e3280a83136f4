"""Being written."""


def check_graph(question, graph, table, seed, confidence):
    raise NotImplementedError
