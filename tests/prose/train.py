"""Rebuild the scorer's weights from the development labels and folders of checkouts that are named `owner+name`."""

import argparse
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import tomli
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

import fencelint
from fencelint.prose.reader.extract import Extractor
from fencelint.prose.reader.scorer import BIAS, WEIGHTS, features_of
from fencelint.source.text import Source
from fencelint.syntax.markdown import parse_markdown
from tests.prose.labels import covers, folder_name, is_scored, rows
from tests.repository import FIXTURES

# A feature of a few repositories says more about them than about rules.
FEWEST_ORIGINS = 4
UNSURE_WEIGHT = 0.3
PHRASE_WEIGHT = 2
STRENGTH = 0.3
SMALLEST_WEIGHT = 0.17


class Example(NamedTuple):
    origin: str
    features: set
    is_rule: bool
    weight: float = 1


def candidates_in(path, text):
    source = Source(path, text)
    extractor = Extractor(source, lambda _: False, sees_comments=not path.endswith("CLAUDE.md"))
    return list(extractor.candidates(parse_markdown(source)))


def labelled_examples(path, text, labels):
    """Of several sentences on a labelled line, the rules are those that a frame reads. The others are left out."""
    origin, found = path.partition("/")[0], candidates_in(path, text)
    for candidate in found:
        if not any(covers(label, candidate.span.line) for label in labels):
            yield Example(origin, features_of(candidate), False)
    for label in filter(is_scored, labels):
        covered = [each for each in found if covers(label, each.span.line)]
        for candidate in covered if len(covered) == 1 else (each for each in covered if each.readings):
            yield Example(origin, features_of(candidate), True, 1 if label["certainty"] == "sure" else UNSURE_WEIGHT)


def repository_examples(checkouts):
    development = {folder_name(each) for each in rows("repositories.tsv") if each["part"] == "development"}
    labels = defaultdict(list)
    for label in rows("rules.tsv"):
        if label["path"].partition("/")[0] in development:
            labels[label["path"]].append(label)
    for path in labels:
        file = next((folder / path for folder in checkouts if (folder / path).is_file()), None)
        if file is None:
            raise SystemExit(f"{path} is in none of the folders")
        yield from labelled_examples(path, file.read_text("utf-8-sig", "replace"), labels[path])


def phrase_examples():
    for file in sorted((FIXTURES / "phrases").glob("*.toml")):
        phrases = tomli.loads(file.read_text("utf-8"))
        for text, _, _ in phrases["rules"]:
            read = (each for each in candidates_in("CLAUDE.md", text) if each.readings)
            yield from (Example(file.name, features_of(each), True, PHRASE_WEIGHT) for each in read)
        for text in phrases["not_rules"]:
            yield from (Example(file.name, features_of(each), False) for each in candidates_in("CLAUDE.md", text))


def fitted(examples):
    origins = defaultdict(set)
    for example in examples:
        for feature in example.features:
            origins[feature].add(example.origin)
    common = {feature for feature, seen in origins.items() if len(seen) >= FEWEST_ORIGINS}
    # The second fit has only the features that mattered in the first, which keeps the table small.
    kept = {feature for feature, weight in regression(examples, common).items() if abs(weight) >= SMALLEST_WEIGHT}
    return regression(examples, kept | {BIAS})


def regression(examples, features):
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(dict.fromkeys(each.features & features, 1) for each in examples)
    model = LogisticRegression(C=STRENGTH, fit_intercept=False, max_iter=1000)
    model.fit(matrix, [each.is_rule for each in examples], [each.weight for each in examples])
    return dict(zip(vectorizer.feature_names_, model.coef_[0], strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path, nargs="+")
    examples = [*repository_examples(parser.parse_args().checkouts), *phrase_examples()]
    weights = fitted(examples)
    lines = [f"{feature}\t{weight:.2f}\n" for feature, weight in sorted(weights.items())]
    header = "# Written by `python -m tests.prose.train`: a feature of scorer.py, and its weight.\n"
    (Path(fencelint.__file__).parent / WEIGHTS).write_text(header + "".join(lines), "utf-8")
    print(f"{len(weights)} weights from {len(examples)} sentences")


if __name__ == "__main__":
    main()
