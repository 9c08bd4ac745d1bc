title: My book
author: My name
copyright: "2027"
description: One sentence about the book.

regbook:
  strict: true  # fail on missing alt text, typed results and other unchecked claims
  paper: a4  # or letter

sphinx:
  extra_extensions: [regbook.publish]
