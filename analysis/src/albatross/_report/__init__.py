"""The HTML report, and the command that writes it."""

from .command import main

__all__ = ["main"]
