title: Second Look
author: the Second Look maintainers
copyright: "2027"
only_build_toc_files: true

# `secondlook book` executes the notebooks with papermill and stages them beside the pages.
execute:
  execute_notebooks: "off"

bibtex_bibfiles:
  - references.bib

html:
  home_page_in_navbar: true

# Set the address, such as https://github.com/OWNER/NAME, to get buttons for Colab and Binder.
repository:
  url: ""
  branch: main

sphinx:
  config:
    # Listed in full to leave out Thebe, whose script fails on every page.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_external_toc
      - sphinxcontrib.bibtex
      - sphinx-mathjax-offline
    html_title: Second Look
    myst_enable_extensions: [colon_fence, deflist, dollarmath, linkify]
    myst_heading_anchors: 3
    nb_render_markdown_format: myst
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    html_theme_options:
      navbar_persistent: []
