"""Captures as curl commands and HAR archives."""
