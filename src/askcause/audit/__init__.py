"""Being written."""


def audit_model(question, graph, table, settings, model):
    raise NotImplementedError
