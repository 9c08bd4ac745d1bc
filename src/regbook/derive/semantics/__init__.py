"""Syntax trees to terms, rows and claims: name resolution and shape checking."""
