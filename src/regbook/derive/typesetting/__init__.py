"""Terms and rows to LaTeX."""
