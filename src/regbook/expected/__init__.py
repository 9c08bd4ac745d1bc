"""Expected outputs: how an output is summarised, stored and compared."""
