"""The model-labelled rules of public repositories, by line number."""

import csv

from tests.repository import FIXTURES

UNSCORED = ("command", "code")


def rows(name):
    return list(csv.DictReader((FIXTURES / "labels" / name).read_text("utf-8").splitlines(), delimiter="\t"))


def folder_name(repository):
    return repository["name"].replace("/", "+")


def is_scored(label):
    return label["topics"].split(",")[0] not in (*UNSCORED, "none")


def covers(label, line):
    return int(label["first"]) <= line <= int(label["last"])
