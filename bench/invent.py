"""Seeded random values for generated data."""

import random
from datetime import date, timedelta

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


class Inventor(random.Random):
    def words(self, count: int) -> str:
        return " ".join("".join(self.choices(SYLLABLES, k=3)) for _ in range(count))

    def skewed(self, count: int, power: float = 2) -> int:
        """A number below `count`, small ones far more often, as links to popular things are."""
        return int(count * self.random() ** power)

    def skewed_sample(self, count: int, size: int, power: float = 2) -> list[int]:
        """`size` different skewed numbers."""
        chosen: set[int] = set()
        while len(chosen) < size:
            chosen.add(self.skewed(count, power))
        return sorted(chosen)

    def day(self) -> date:
        """A day in 2024 or 2025."""
        return date(2024, 1, 1) + timedelta(self.randrange(731))
