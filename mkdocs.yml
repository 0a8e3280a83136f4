site_name: askcause
site_dir: build/site
use_directory_urls: false
strict: true
exclude_docs: tools/
hooks: [docs/tools/hooks.py]
watch: [README.md, src]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  palette: {primary: white, accent: blue}
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight, toc.follow]
extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            show_labels: false
            separate_signature: true
            show_overloads: false
            merge_init_into_class: true
            members_order: source
            filters: ["!^_", "!^(estimand|baselines|variables|parameters|arguments)$"]
            docstring_section_style: list
            docstring_options: {warn_missing_types: false}

nav:
  - Start:
      - index.md
      - tutorial.md
      - questions.md
      - workbench.md
  - Describe your case: [tables.md, large-tables.md, graphs.md, discovery.md]
  - Measure: [effects.md, time.md, hidden-causes.md]
  - Explain: [audit.md, attribution.md, change.md]
  - Act: [decisions.md, what-if.md, reports.md]
  - Look up: [troubleshooting.md, reference.md, commands.md, stored-answers.md]
  - Go deeper: [methods.md, benchmarks.md, paper.md, architecture.md]
