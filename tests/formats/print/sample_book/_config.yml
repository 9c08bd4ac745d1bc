title: 'Sample <script> #import "x" & ]'
author: A. Writer & <Co>
copyright: "2027"
description: A book with one of everything, $5 @x.
bibtex_bibfiles: [refs.bib]
regbook:
  paper: letter
  licence: Free to copy.
parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath, tasklist]
sphinx:
  extra_extensions: [sphinx.ext.autodoc]
