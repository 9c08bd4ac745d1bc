format: jb-book
root: index
options: {numbered: true}
chapters:
  - file: chapter
  - file: notebook
