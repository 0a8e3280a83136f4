"""The workbench: a local server that keeps the work and calls the library, and the page in `static/`."""
