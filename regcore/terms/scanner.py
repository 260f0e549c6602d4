"""A place in some text, for the two parsers to move."""

import re

from regcore.errors import ModelError

_SPACE = re.compile(r"\s*")


class Scanner:
    def __init__(self, text: str, what: str = "the model text", start: int = 1) -> None:
        """`start` is where the text stands in `what`, counted from 1."""
        self.text, self.at, self._what, self._start = text, 0, what, start

    def peek(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.text, self.skip_space())

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := self.peek(pattern):
            self.at = match.end()
        return match

    def take(self, symbols: str) -> bool:
        found = not self.is_finished() and self.text[self.at] in symbols
        self.at += found
        return found

    def expect(self, symbol: str, otherwise: str) -> None:
        if not self.take(symbol):
            raise self.mistake(otherwise)

    def skip_space(self) -> int:
        self.at = space.end() if (space := _SPACE.match(self.text, self.at)) else self.at
        return self.at

    def is_finished(self) -> bool:
        return self.skip_space() == len(self.text)

    def mistake(self, problem: str) -> ModelError:
        rest = self.text[self.skip_space() :]
        place = f'At character {self._start + self.at} ("{rest[:20]}")' if rest else "At the end"
        return ModelError(f"{place} of {self._what}, {problem}.")
