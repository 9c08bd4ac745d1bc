"""Derivation text to syntax trees."""
