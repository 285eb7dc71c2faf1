"""Auditing many repositories side by side."""

import gc
import os
import signal
from collections import Counter
from collections.abc import Generator, Sequence
from datetime import date
from pathlib import Path

from fencelint.audit.repository import Data, audit_repository
from fencelint.engine.catalogue import all_rules
from fencelint.engine.configuration import Options
from fencelint.secrets.masking import Masker
from fencelint.source.checkout import is_bare
from fencelint.source.errors import FencelintError
from fencelint.version import __version__
from fencelint.workspace.discovery import MARKERS

_COMMONEST = 10


def repositories_in(paths: list[Path]) -> list[Path]:
    """A folder that git or an agent marks is one repository; in any other, each subfolder is."""
    found = []
    for path in paths:
        if not path.is_dir():
            raise FencelintError(f"{path} is not a folder" if path.exists() else f"{path} does not exist")
        if is_bare(path):
            found.append(path)
            continue
        names = {entry.name for entry in path.iterdir()}
        children = sorted(
            path / name
            for name in names
            if name[0] != "." and (path / name).is_dir() and not (path / name).is_symlink()
        )
        holds_checkouts = any(os.path.lexists(child / ".git") or is_bare(child) for child in children)
        is_marked = not MARKERS.isdisjoint(names) or any(
            os.path.lexists(folder / ".git") for folder in path.resolve().parents
        )
        found += [path] if ".git" in names or not children or (is_marked and not holds_checkouts) else children
    return list({path.resolve(): path for path in reversed(found)}.values())[::-1]


def _failure(folder: Path, error: BaseException) -> Data:
    return {"name": folder.name, "path": str(folder), "error": Masker().text(str(error) or repr(error))}


def _audit(folder: Path, options: Options) -> Data:
    try:
        os.scandir(folder).close()
        return audit_repository(folder, options)
    except Exception as error:
        return _failure(folder, error)
    finally:
        # All that a repository left is garbage now, and the next one runs faster in memory that is still at hand.
        gc.collect(0)


def audit_all(folders: list[Path], options: Options, jobs: int | None = None) -> Generator[Data, None, None]:
    all_rules()
    jobs = min(jobs or os.cpu_count() or 1, len(folders), 60)
    if jobs <= 1:
        yield from (_audit(folder, options) for folder in folders)
        return
    from concurrent.futures import ProcessPoolExecutor, as_completed
    from multiprocessing import active_children

    others = set(active_children())
    pool = ProcessPoolExecutor(jobs, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN))
    try:
        running = {pool.submit(_audit, folder, options): folder for folder in folders}
        for done in as_completed(running):
            yield _failure(running[done], error) if (error := done.exception()) else done.result()
    finally:
        # After Ctrl-C, the pool would otherwise work through its whole queue.
        for worker in set(active_children()) - others:
            worker.kill()
        pool.shutdown()


def summarise(results: list[Data], paths: Sequence[str], options: Options) -> Data:
    """Repositories are ranked by their open layers, then errors, then warnings."""

    def rank(result: Data) -> tuple[int, int, int, str]:
        return (
            -list(result["layers"].values()).count("open"),
            -result["counts"]["error"],
            -result["counts"]["warning"],
            result["path"],
        )

    audited = sorted((result for result in results if "error" not in result), key=rank)
    _label(audited)
    loud = [[finding["rule"] for finding in result["findings"] if finding["level"] != "note"] for result in audited]
    spread, total = (
        Counter(rule for rules in loud for rule in sorted(set(rules))),
        Counter(rule for rules in loud for rule in rules),
    )
    return {
        "version": __version__,
        "date": date.today().isoformat(),
        "audited": list(paths),
        "selection": {"select": list(options.select), "ignore": list(options.ignore), "exclude": list(options.exclude)},
        "repositories": audited,
        "commonest": [
            {"rule": rule, "summary": all_rules()[rule].summary, "repositories": count, "findings": total[rule]}
            for rule, count in spread.most_common(_COMMONEST)
        ],
        "failed": sorted((result for result in results if "error" in result), key=lambda result: result["path"]),
    }


def _label(results: list[Data]) -> None:
    """A repository goes by its folder's name, and by as many folders above it as tell it from its namesakes."""
    namesakes: dict[str, list[Data]] = {}
    for result in results:
        namesakes.setdefault(result["name"], []).append(result)
    for group in namesakes.values():
        parts = [Path(result["path"]).resolve().parts for result in group]
        depths = range(1, max(map(len, parts)) + 1)
        depth = next((each for each in depths if len({own[-each:] for own in parts}) == len(group)), 1)
        for result, own in zip(group, parts, strict=True):
            result["label"] = "/".join(own[-depth:])
