"""An answer as one HTML page that loads nothing."""

from askcause.render.view import View


def answer_page(view: View) -> str:
    raise NotImplementedError


def answer_fragment(view: View) -> str:
    raise NotImplementedError
