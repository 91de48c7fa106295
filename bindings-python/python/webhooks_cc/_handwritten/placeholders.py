"""Trying out the templates of mock responses and destinations."""
