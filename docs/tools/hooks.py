"""What MkDocs adds to the pages: the README as the home page, and each command's help."""

import io
import os
import re
from contextlib import redirect_stdout
from pathlib import Path
from unittest.mock import patch

from mkdocs.structure.files import File

from askcause.cli import main

ROOT = Path(__file__).parents[2]


def on_files(files, config):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    home = readme.replace("](docs/", "](").replace("](LICENSE)", "](LICENSE.txt)")
    files.append(File.generated(config, "index.md", content=home))
    files.append(File.generated(config, "LICENSE.txt", abs_src_path=str(ROOT / "LICENSE")))
    return files


def on_page_markdown(markdown, **_):
    if "<!-- commands -->" not in markdown:
        return markdown
    commands = re.findall(r"^│ ([a-z][\w-]+)  ", helped(), re.MULTILINE)
    sections = [f"## {command}\n\n```{{.text .help}}\n{helped(command)}```" for command in commands]
    return markdown.replace("<!-- commands -->", "\n\n".join(sections))


def helped(*command):
    with patch.dict(os.environ, COLUMNS="100", NO_COLOR="1"), redirect_stdout(io.StringIO()) as text:
        main([*command, "--help"])
    return text.getvalue()
