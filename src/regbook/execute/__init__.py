"""Executes pages and renders charts in worker processes, within limits."""
