"""The first paper's experiments, on any vectors and text."""

from isorips.text._ranking import Ranking, word_translation

__all__ = ["Ranking", "word_translation"]
