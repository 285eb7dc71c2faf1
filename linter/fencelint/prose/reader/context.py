"""What stands around a sentence. Each part is parsed only if it is asked for."""

from collections.abc import Sequence
from functools import cached_property

from fencelint.prose.reader.parser import Parser
from fencelint.prose.reader.sentences import plain
from fencelint.prose.reader.tokens import Tokens, holds
from fencelint.syntax.markdown import Block

_MAX_ITEMS = 8
_MOST_LATER_BLOCKS = 16
_VERDICT_CHARACTERS = 40


class Context:
    def __init__(self, parser: Parser, block: Block, texts: Sequence[str], at: int, items: Sequence[Block]) -> None:
        """`texts` are the block's sentences, `at` is this one's place, and `items` is the list under the block."""
        self.parser = parser
        self.block = block
        self.texts = texts
        self.at = at
        self.items = items

    @property
    def is_last(self) -> bool:
        return self.at == len(self.texts) - 1

    @cached_property
    def earlier(self) -> list[Tokens]:
        """The sentence before, a cell to the left that is code, and a title that names a thing."""
        block, parser = self.block, self.parser
        parent = block.lead_in if block.kind == "item" and block.lead_in and block.lead_in.kind == "item" else None
        title = parser.start_of(parent or block.heading) if self.at == 0 and block.kind != "cell" else ()
        cells = (block.before, block.before and block.before.before)
        cell = next((parser.start_of(each) for each in cells if each and each.text.lstrip(" *").startswith("`")), ())
        return [
            self.sentence_at(self.at - 1),
            cell,
            title if holds(title, "SECRET") or holds(title[:1], "PATH") else (),
        ]

    @property
    def following(self) -> Tokens:
        return self.sentence_at(self.at + 1)

    @property
    def subject(self) -> Tokens:
        """For a table's cell, the first in its row."""
        left = self.block.before
        if left is None:
            return ()
        # Beside a cell that says "Yes" or "Allowed", a verdict holds for one role or place only.
        if left.before and holds(self.parser.parse(plain(left.text[:_VERDICT_CHARACTERS])).tokens[:1], "ALLOW"):
            return ()
        return self.parser.start_of(self.block.first_cell)

    @cached_property
    def listed(self) -> Tokens:
        """The paths that open the items of a list which the sentence leads into."""
        if not self.is_last or not plain(self.texts[self.at]).endswith((":", "：")):
            return ()
        openings = (self.parser.start_of(item)[:1] for item in self.items[:_MAX_ITEMS])
        return tuple(token for opening in openings for token in opening if token.is_a("PATH"))

    @cached_property
    def remarks(self) -> list[Tokens]:
        """What else is said of the same thing: in its block, its row, its own items, its lead-in and after its list."""
        block, start_of = self.block, self.parser.start_of
        near = [self.sentence_at(at) for at in (self.at - 1, self.at + 1, self.at + 2)]
        row = [each for each in self._later if each.first_cell is block.first_cell]
        return [*near, *map(start_of, (*row, *self.items[:_MAX_ITEMS], block.lead_in)), self.closing]

    @property
    def closing(self) -> Tokens:
        """The paragraph after its list or table, unless that leads into another."""
        after = next((each for each in self._later if each.kind != self.block.kind), None)
        if self.block.kind == "paragraph" or after is None or after.kind != "paragraph":
            return ()
        return () if after.text.rstrip("*_ ").endswith((":", "：")) else self.parser.start_of(after)

    @property
    def neighbours(self) -> list[Tokens]:
        return [self.parser.start_of(each) for each in self._later[:2]]

    @cached_property
    def _later(self) -> list[Block]:
        """The blocks after it in its section."""
        found: list[Block] = []
        block = self.block.next
        while block and block.kind != "heading" and len(found) < _MOST_LATER_BLOCKS:
            found.append(block)
            block = block.next
        return found

    def sentence_at(self, at: int) -> Tokens:
        return self.parser.parse(plain(self.texts[at])).tokens if 0 <= at < len(self.texts) else ()
