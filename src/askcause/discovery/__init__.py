"""Being written."""


def discover(data):
    raise NotImplementedError
