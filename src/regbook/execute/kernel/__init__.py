"""The code that runs only in a worker process: the IPython shell and its output capture."""
