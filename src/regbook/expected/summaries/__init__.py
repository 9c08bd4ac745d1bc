"""The format 2 summary of each type of output."""
