"""Optional dependencies."""

import importlib
from types import ModuleType

from askcause.core.errors import InputError


def optional(module: str, extra: str) -> ModuleType:
    """Import `module`, or name the command that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"This needs {module.partition('.')[0]}, which could not be imported ({error}). "
            f'In the askcause folder, run: pip install ".[{extra}]"'
        ) from error
