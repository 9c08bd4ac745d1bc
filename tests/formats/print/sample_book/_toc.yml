format: jb-book
root: index
parts:
  - caption: Groundwork
    numbered: 2
    chapters:
      - file: prose
        sections:
          - file: part/below
      - file: part/my outputs
      - file: edge_cases
  - caption: Appendices
    chapters:
      - file: reference
