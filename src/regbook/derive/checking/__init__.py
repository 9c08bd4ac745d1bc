"""Verification of claims."""
