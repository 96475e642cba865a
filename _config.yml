title: Neighbors, Raised to a Power
author: the neighborlab authors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", "**/.ipynb_checkpoints", _build, experiments, src, tests, README.md]
bibtex_bibfiles: [book/references.bib]

execute:
  # The other modes skip notebooks that have outputs, or miss changes under src/.
  execute_notebooks: force
  timeout: 900
  stderr_output: remove

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

sphinx:
  extra_extensions: [sphinx-mathjax-offline, sphinx.ext.autodoc, sphinx.ext.napoleon, sphinx.ext.viewcode]
  local_extensions:
    explorers: book/_ext
  recursive_update: true
  config:
    nb_execution_raise_on_error: true
    nb_execution_show_tb: true
    nb_render_markdown_format: myst
    bibtex_reference_style: author_year
    autodoc_typehints: none
    autodoc_member_order: bysource
    napoleon_use_ivar: true
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_theme_options:
      navbar_persistent: []  # Otherwise there are two search bars, and the phone menu stays shut.
      launch_buttons: {}
