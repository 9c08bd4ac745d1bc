"""The downloads for running the code: a notebook for each page, and the wheel that they import."""
