"""Addresses, and what can be read from a captured mail."""
