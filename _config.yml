title: Neighbors, Raised to a Power
author: the neighborlab authors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", "**/.ipynb_checkpoints", _build, experiments, src, tests, README.md]
latex:
  use_jupyterbook_latex: false
html:
  use_multitoc_numbering: false

execute:
  # The other modes skip notebooks that have outputs, or miss changes under src/.
  execute_notebooks: force
  timeout: 900
  stderr_output: remove

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

sphinx:
  local_extensions:
    chapters: book/_ext
  recursive_update: true
  config:
    # In place of Jupyter Book's list, whose unused Thebe extension throws a script error on each page.
    extensions:
      - chapters
      - explorers
      - generated
      - jupyter_book
      - myst_nb
      - passages
      - publishing
      - sphinx-mathjax-offline
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx.ext.viewcode
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_external_toc
      - sphinx_togglebutton
    nb_execution_raise_on_error: true
    nb_execution_show_tb: true
    nb_render_markdown_format: myst
    myst_heading_anchors: 3
    myst_heading_slug_func: generated.slug
    numfig: false  # Each chapter numbers its own figures, as its notebook does.
    default_role: literal
    autodoc_typehints: none
    autodoc_member_order: bysource
    napoleon_use_ivar: true
    strip_signature_backslash: true  # Keeps the trailing underscore of fitted attributes.
    html_show_search_summary: false  # search.js quotes passages in their place.
    html_static_path: [book/_static]
    html_css_files: [book.css, explorers.css]
    html_js_files: [book.js, search.js]
    html_theme_options:
      navbar_persistent: []  # Otherwise there are two search bars, and the phone menu stays shut.
