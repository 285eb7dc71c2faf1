"""The labelled sentences that the reader's tables are learned from."""

from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import tomli

from fencelint.prose.reader.extract import Extractor
from fencelint.prose.reader.features import features_of
from fencelint.prose.reader.language import language
from fencelint.prose.reader.scorer import TOPICS
from fencelint.prose.reader.sieve import PROMISING, Sieve, title_words, titles_of
from fencelint.prose.reader.stems import stem_set
from fencelint.source.text import Source
from fencelint.syntax.markdown import parse_markdown
from tests.prose.labels import covers, folder_name, rows
from tests.repository import FIXTURES

UNSURE_WEIGHT = 0.45
PHRASE_WEIGHT = 3


class Example(NamedTuple):
    origin: str
    """`file`, `sentence` or `section`: each has its own share of rules, which the tables must not learn."""
    place: tuple
    """The path, and the line where the label starts. Of the sentences of a labelled place, at least one is a rule."""
    topic: str
    """Empty if it is no rule."""
    weight: float
    features: list
    words: list
    """Those that the sieve sees."""
    is_read: bool = False
    is_sure: bool = False
    bans_a_command: bool = False


class NoSieve(Sieve):
    def weight(self, text, block):
        return PROMISING

    def may_pass_a_part(self, block):
        return True


class OnlyLines(NoSieve):
    def __init__(self, lines):
        self.lines = lines

    def may_pass_a_part(self, block):
        return not self.lines.isdisjoint(range(block.span.line, block.span.end_line + 1))


def candidates_in(path, text, lines=None):
    source = Source(path, text)
    extractor = Extractor(source, lambda _: False, sees_comments=not path.endswith("CLAUDE.md"))
    return extractor.candidates(parse_markdown(source), NoSieve() if lines is None else OnlyLines(lines))


def sieved_words(text, block):
    return [*stem_set(text), *(word for title in titles_of(block) if title for word in title_words(title))]


def example(origin, place, candidate, topic="", weight=1):
    words = sieved_words(candidate.span.text, candidate.block)
    is_read = bool(candidate.readings)
    sure = [ban for _, bans in candidate.readings for ban in bans if ban.is_sure]
    bans_a_command = any(ban.command for ban in sure)
    features = list(features_of(candidate))
    return Example(origin, place, topic, weight, features, words, is_read, bool(sure), bans_a_command)


def of_file(path, text, labels):
    """Every line was read, so a sentence with no label is no rule. Blocks with no candidate teach the sieve alone."""
    found = list(candidates_in(path, text))
    taken = {each.block.span.start for each in found}
    for block in parse_markdown(Source(path, text)):
        is_labelled = any(covers(label, block.span.line) for label in labels)
        if block.kind != "code" and block.span.start not in taken and not is_labelled:
            yield Example("file", (path, block.span.line), "", 1, [], sieved_words(block.span.text, block))
    for candidate in found:
        covering = [label for label in labels if covers(label, candidate.span.line)]
        if label := min(covering, key=lambda each: each["certainty"], default=None):
            weight = 1 if label["certainty"] == "sure" else UNSURE_WEIGHT
            yield example("file", (path, int(label["first"])), candidate, label["topics"].split(",")[0], weight)
        else:
            yield example("file", (path, candidate.span.line), candidate)


def of_sentences(path, text, listed):
    """Each is `LINE.PLACE`, with `=TOPIC` if it is a rule, and then `?` if that is unsure."""
    labels = dict(each.partition("=")[::2] for each in listed.split())
    for candidate in candidates_in(path, text, {int(place.partition(".")[0]) for place in labels}):
        if (label := labels.get(f"{candidate.span.line}.{candidate.place}")) is not None:
            weight = UNSURE_WEIGHT if label.endswith("?") else 1
            yield example("sentence", (path, candidate.span.start), candidate, label.rstrip("?"), weight)


def of_sections(path, text):
    """The line of a rule ends with ` @@ TOPIC KIND`."""
    lines = [line.partition(" @@ ") for line in text.split("\n")]
    for candidate in candidates_in(path, "\n".join(line for line, _, _ in lines)):
        mark = lines[candidate.span.line - 1][2]
        yield example("section", (path, candidate.span.line), candidate, mark.partition(" ")[0])


def of_phrases(path, text):
    phrases = tomli.loads(text)
    rules = [(text, topic) for text, topic, _ in phrases["rules"]]
    rules += [(text, "") for frame in language(path.removesuffix(".toml")).frames for text in frame.examples]
    for text, topic in rules:
        for candidate in (each for each in candidates_in("CLAUDE.md", text) if each.readings):
            yield example("file", (text, 0), candidate, topic or candidate.readings[0].bans[0].topic, PHRASE_WEIGHT)
    for text in phrases["not_rules"]:
        yield from (example("file", (text, 0), each, "", PHRASE_WEIGHT) for each in candidates_in("CLAUDE.md", text))


def _read(job):
    reader, path, file, *labels = job
    found = reader(path, file.read_text("utf-8-sig", "replace"), *labels)
    return [each for each in found if each.topic in ("", "command", "code", *TOPICS)]


def all_examples(checkouts):
    def located(path):
        file = next((folder / path for folder in checkouts if (folder / path).is_file()), None)
        if file is None:
            raise SystemExit(f"{path} is in none of the folders")
        return path, file

    development = {folder_name(each) for each in rows("repositories.tsv") if each["part"] == "development"}
    labels = defaultdict(list)
    for label in rows("rules.tsv"):
        labels[label["path"]].append(label)
    jobs = [
        *((of_sections, file.name, file) for file in sorted((FIXTURES / "sections").glob("*.txt"))),
        *((of_phrases, file.name, file) for file in sorted((FIXTURES / "phrases").glob("*.toml"))),
        *((of_file, *located(path), labels[path]) for path in labels if path.partition("/")[0] in development),
        *((of_sentences, *located(row["path"]), row["sentences"]) for row in rows("sentences.tsv")),
    ]
    with ProcessPoolExecutor() as pool:
        return [each for found in pool.map(_read, jobs) for each in found]
