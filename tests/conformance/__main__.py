"""Compare the model with the real Claude Code and Codex. Needs Linux, npm, bubblewrap, socat, git and curl."""

import argparse
import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.conformance import generate
from tests.conformance.compare import comparisons, recordings
from tests.conformance.record import jailed

PACKAGES = {"claude": "@anthropic-ai/claude-code", "codex": "@openai/codex"}
BINARIES = {"claude": "@anthropic-ai/claude-code-linux-*/claude", "codex": "@openai/codex-linux-*/vendor/*/bin/codex"}
PARTS = ("recordings", "differential", "witnesses")
NEEDED_AGREEMENT = 0.99


def install(folder):
    folder.mkdir(exist_ok=True)
    subprocess.run(
        [
            "npm",
            "install",
            "--silent",
            "--ignore-scripts",
            "--prefix",
            folder,
            *(f"{name}@latest" for name in PACKAGES.values()),
        ],
        check=True,
    )


def record(agent, cases, folder):
    binary = min((folder / "node_modules").glob(BINARIES[agent]), key=lambda path: len(str(path))).resolve()
    with ThreadPoolExecutor(3) as pool:
        return list(pool.map(lambda case: jailed(agent, binary, case), cases))


def recorded_again(agent, folder):
    """Whether the stored recordings still hold."""
    stored = recordings(agent)
    asked = [
        {**case, "calls": [f"{call['tool']}: " * (agent == "claude") + call["subject"] for call in case["calls"]]}
        for case in stored
    ]
    pairs = [
        (case["id"], old, new)
        for case, again in zip(stored, record(agent, asked, folder), strict=True)
        for old, new in zip(case["calls"], again["calls"], strict=True)
    ]
    changed = [
        f"  {name}: {old['subject']}: was {old['verdict']}, is {new['verdict']}"
        for name, old, new in pairs
        if old["verdict"] != new["verdict"]
    ]
    print(*changed, f"{agent} recordings: {len(changed)} of {len(pairs)} verdicts changed", sep="\n")
    return not changed


def agreement(title, agent, cases, folder):
    recorded = record(agent, cases, folder)
    (folder / f"{agent}-{title}.jsonl").write_text("".join(json.dumps(case) + "\n" for case in recorded))
    compared = [(case, *each) for case in recorded for each in comparisons(agent, case)]
    for case, call, decision, agrees in compared:
        if not agrees:
            print(f"  {case['id']}: {call['tool']} {call['subject']}: is {call['verdict']}, the model says {decision}")
    agreed = sum(agrees for *_, agrees in compared)
    print(f"{agent} {title}: {agreed} of {len(compared)} agree ({agreed / len(compared):.2%})", flush=True)
    return agreed >= NEEDED_AGREEMENT * len(compared)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--cases", type=int, default=60, help="configurations for each agent; 60 make 2,400 pairs")
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--folder", type=Path, default=Path(".conformance"), help="where the agents and results go")
    parser.add_argument("--no-install", action="store_true", help="use the agents that are in the folder")
    options = parser.parse_args()
    if not options.no_install:
        install(options.folder)
    for name in PACKAGES.values():
        print(name, json.loads((options.folder / "node_modules" / name / "package.json").read_text())["version"])
    results = []
    if options.only in (None, "recordings"):
        results += [recorded_again(agent, options.folder) for agent in PACKAGES]
    if options.only in (None, "differential"):
        print(f"seed {options.seed}")
        for agent, case in (("claude", generate.claude_case), ("codex", generate.codex_case)):
            generator = random.Random(options.seed)
            results.append(
                agreement(
                    "differential",
                    agent,
                    [case(generator, f"seed-{options.seed}-{n}") for n in range(options.cases)],
                    options.folder,
                )
            )
    if options.only in (None, "witnesses"):
        results.append(agreement("witnesses", "claude", list(generate.witness_cases()), options.folder))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
