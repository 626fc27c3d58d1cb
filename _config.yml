title: When Does Unlabelled Data Help?
author: The sslgen contributors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [.*, _build, benchmarks, dist, sslgen, sslgen-notebooks, tests, tools, "**.ipynb_checkpoints"]

# Only a plain `jupyter-book build .` executes here; `sslgen build` runs the chapters itself.
execute:
  execute_notebooks: force
  timeout: 900
  stderr_output: remove-warn

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

html:
  extra_footer: Text under CC BY 4.0, code under the MIT licence.

bibtex_bibfiles: [book/references.bib]

latex:
  latex_engine: xelatex
  latex_documents:
    targetname: sslgen.tex

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx-mathjax-offline
    - sphinx_exercise
    - sphinx_proof
    - sslgen.publishing.extension
  config:
    nb_custom_formats:
      .py: [sslgen.publishing.presentation.read_for_jupyter_book, {}]
    nb_execution_raise_on_error: true
    nb_code_prompt_show: Show code
    nb_code_prompt_hide: Hide code
    myst_heading_anchors: 3
    bibtex_reference_style: author_year
    autodoc_default_options:
      exclude-members: set_fit_request, set_score_request
    autodoc_typehints: none
    autodoc_member_order: bysource
    autodoc_inherit_docstrings: false
    autodoc_preserve_defaults: true
    napoleon_use_ivar: true
    napoleon_use_rtype: false
    # Types in docstrings are words, such as "array of shape (n,)", not links.
    nitpick_ignore_regex: [["py:.*", ".*"]]
    html_copy_source: false
    # Summaries are fetched, which a browser forbids for pages opened from disk.
    html_show_search_summary: false
    html_theme_options:
      # The theme's second search button takes the place of the sidebar button on phones.
      navbar_persistent: []
      use_download_button: false
      home_page_in_toc: true
    latex_use_xindy: false
    latex_domain_indices: false
    jblatex_load_imgconverter: false
    latex_additional_files: [book/latex/bbm.sty, book/latex/sslgenbook.sty]
    latex_elements:
      preamble: \usepackage{sslgenbook}
      fncychap: ""
      sphinxsetup: hmargin=3cm
      papersize: a4paper
      figure_align: H
      extraclassoptions: openany,oneside
      printindex: ""
