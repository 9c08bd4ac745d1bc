"""A book on disk: its configuration, table of contents, pages and execution plans. Runs nothing."""
