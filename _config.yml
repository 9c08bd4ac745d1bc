title: Regression, Checked
author: The regbook authors
copyright: "2027"
description: An introduction to regression in Python, whose derivations are tested and whose numbers, tables and figures are recomputed by every build.

regbook:
  paper: a4  # or letter
  strict: true
  notation: book/notation.txt
  licence: The text and figures are under the Creative Commons Attribution 4.0 licence, and the code is under the MIT licence. Each data set keeps its own terms.

bibtex_bibfiles: [book/references.bib]

sphinx:
  extra_extensions: [regbook.publish]
  config:
    bibtex_reference_style: author_year
    bibtex_default_style: plain
