"""Checking and trying out response rules and filters."""
