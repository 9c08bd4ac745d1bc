format: jb-book
root: book/index
options:
  numbered: 2
chapters:
  - file: book/first
