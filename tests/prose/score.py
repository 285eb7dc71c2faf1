"""Score the reader against fixtures/labels, on a folder of checkouts that are named `owner+name`."""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from fencelint import Options, Workspace
from fencelint.engine.records import rows_of
from tests.prose.labels import UNSCORED, covers, folder_name, is_scored, rows


def tally(folder, labels, only_sure):
    """Only sure labels count towards recall. A rule on an unsure label counts neither way."""
    files = {label["path"].partition("/")[2] for label in labels}
    found = rows_of(Workspace.open([folder], Options(exemptions=False), for_anyone=True))
    found = [row for row in found if row["path"] in files and row["topics"][0] not in UNSCORED]
    if only_sure:
        found = [row for row in found if row["certainty"] == "sure"]
    places = {(row["path"], row["line"]) for row in found}

    def meets(place, label):
        return label["path"] == f"{folder.name}/{place[0]}" and covers(label, place[1])

    wanted = [each for each in labels if each["certainty"] == "sure" and is_scored(each)]
    return Counter(
        repositories=1,
        wanted=len(wanted),
        hits=sum(any(meets(place, label) for place in places) for label in wanted),
        extra=sum(not any(meets(place, label) for label in labels) for place in places),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--only-sure", action="store_true", help="leave out the readings that give only notes")
    options = parser.parse_args()
    labels = defaultdict(list)
    for label in rows("rules.tsv"):
        labels[label["path"].partition("/")[0]].append(label)
    totals = defaultdict(Counter)
    for repository in rows("repositories.tsv"):
        folder = options.checkouts / folder_name(repository)
        if folder.is_dir() and repository["part"] != "judged":
            counts = tally(folder, labels[folder.name], options.only_sure)
            for group in ("all", "English" if repository["language"] == "en" else "other languages"):
                totals[repository["part"], group].update(counts)
    for (part, group), counts in sorted(totals.items()):
        hits = counts["hits"]
        print(
            f"{part}, {group} ({counts['repositories']} repositories):"
            f" precision {hits / max(1, hits + counts['extra']):.1%} ({counts['extra']} false),"
            f" recall {hits / max(1, counts['wanted']):.1%} ({hits} of {counts['wanted']})"
        )


if __name__ == "__main__":
    main()
