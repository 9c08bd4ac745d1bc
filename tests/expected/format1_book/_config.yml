title: Stored in format 1
author: A. Writer
regbook:
  notation: notation.txt
