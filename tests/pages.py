"""A page as its reader meets it."""

from html.parser import HTMLParser


class Page(HTMLParser):
    """`text` is all of it, `shown` what is not folded away, and `drawn` the lettering of its pictures."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self._open = [], [], set()
        self.text = self.shown = self.drawn = self.tabled = ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes
        self._open.add(tag)

    def handle_endtag(self, tag):
        self._open.discard(tag)

    def handle_data(self, data):
        self.text += data
        self.shown += data * self._open.isdisjoint({"details", "style", "title"})
        self.drawn += f"{data} " * ("text" in self._open)
        self.tabled += f"{data}|" * (not self._open.isdisjoint({"th", "td"}))
