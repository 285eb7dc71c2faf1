"""Where in a project the path lies that a rule names."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import filterfalse, islice, takewhile

from fencelint.model.place import Place, is_template
from fencelint.patterns.ignore import ignored_by
from fencelint.prose.mentions import USUAL_NAMES, names_secret
from fencelint.source.deferred import deferred
from fencelint.source.files import Files
from fencelint.source.records import Record
from fencelint.source.tree import Kind
from fencelint.workspace.layout import paths_by_name

_MOST_ENV_FILES = 30
_MOST_NAMESAKES = 50
_ENV_EXAMPLE = deferred(r"[._-](?:example|sample|template|tm?pl|dist|schema|defaults)\b")
_CODE = deferred(r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|cs|php|dart|vue|svelte|c|cpp|h)$")
_NO_DAILY_WORK = deferred(
    r"(?i)(?<![a-z])(?:gen|generated|vendor|third.?party|node_modules|dist|build|min)(?![a-z])|\.config\.|secrets/"
    r"|\.\w+\.dart$|\.d\.ts$|pb2?\."
)
_OF_OTHERS = deferred(r"(?:^|/)(?:vendor|third[_-]party)/")
_WORD = deferred(r"[a-z0-9]+")
_OF_A_MACHINE = ("etc", "usr", "var", "opt", "srv", "mnt", "root", "home", "Users")
_SHARED_ENV = (".env.test", ".env.testing", ".env.ci", ".env.development", ".env.dev")
_APPEND_ONLY = ("migrations", "migrate", "migration", "versions", "decisions", "adr", "adrs", "changelog", "patches")
_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod")
_AT_THE_HEART = (
    *("src", "lib", "app", "apps", "packages", "backend", "frontend", "server", "client", "test", "tests", "docs"),
    *("components", "src/components", "src/app", "src/lib"),
    *_MANIFESTS,
)


class Located(Record):
    pattern: str
    """In gitignore's syntax, from the project folder, or after `//` from the root."""
    doubt: str = ""
    is_absent: bool = False


class EnvFiles(Record):
    """The names of a project's `.env.*` files, at any depth."""

    examples: tuple[str, ...]
    shared: tuple[str, ...]
    """Those that are meant to be committed."""
    others: tuple[str, ...]


def locate(path: str, project: Place, folder: str, *, means_every: bool) -> Located | None:
    """`folder` is where the instruction file's own paths start, and `means_every` is for "any `gen/` folder"."""
    written = _from_project(path, project, folder)
    if written is None:
        return None
    top = written.partition("/")[0]
    if path.startswith("/") and top in _OF_A_MACHINE and not project.files.kind(project.in_project(top)):
        return Located(f"//{written.rstrip('/')}", f"`{path}` may be on another machine", is_absent=True)
    pattern = _as_pattern(written, project)
    if written.startswith("~/") or names_secret(written) or means_every:
        return Located(pattern)
    fixed = re.sub(r"/?[^/]*\*.*|/$", "", written)
    if project.files.kind(project.in_project(fixed)):
        # To some agents, `data/**` stands for every folder of that name.
        is_shared = pattern == f"{fixed}/**" and "/" not in fixed and _namesakes(fixed, project)
        return Located(f"/{pattern}" if is_shared else pattern)
    if "/" not in written.rstrip("/"):
        # A bare name is looked for at any depth, which is meant for `dist/` and may not be for `data/`.
        others = _namesakes(fixed, project) if pattern.endswith("/**") and fixed not in USUAL_NAMES else []
        if others:
            return Located(pattern, f"an entry for `{fixed}` would also stop `{others[0]}`")
        return _unseen(pattern, fixed, project)
    if path.startswith(("/", "./", "../")) or _is_ignored(fixed, project):
        return _unseen(pattern, fixed, project)
    return _deeper(written, fixed, project)


def _deeper(written: str, fixed: str, project: Place) -> Located:
    """For a path that is not at the top. `fixed` is its part before any wildcard."""
    others = [each for each in _namesakes(fixed, project) if not _is_ignored(each, project)]
    # Other characters may mean something in an entry.
    if len(others) == 1 and re.fullmatch(r"[\w@.+/-]+", others[0]):
        pattern = _as_pattern(others[0] + written[len(fixed) :], project)
        return Located(pattern, f"`{fixed}` is taken to be all of `{others[0]}`" if pattern.endswith("/**") else "")
    pattern = _as_pattern(written, project)
    return Located(pattern, f"`{fixed}` may be `{others[0]}`") if others else _unseen(pattern, fixed, project)


def _unseen(pattern: str, path: str, project: Place) -> Located:
    """What is nowhere in a checkout may be a route, a module or another repository's file."""
    is_expected = path in USUAL_NAMES or _is_ignored(path, project) or _namesakes(path, project)
    if is_expected or not shows_its_files(project.files):
        return Located(pattern)
    return Located(pattern, f"the project has no `{path}`", is_absent=True)


def doubt_of_locking(pattern: str, project: Place) -> str:
    """Why a team that bans editing a path may still want the agent to write some of it."""
    path = pattern.removeprefix("/").removesuffix("/**")
    if path.startswith(".env") and "*" in path and (examples := env_files(project).examples):
        return f"it would also stop editing `{examples[0]}`"
    folder = path.partition("/*")[0]
    if path not in _MANIFESTS and not project.files.kind(project.in_project(folder)):
        return ""
    if folder.rpartition("/")[2] in _APPEND_ONLY:
        return f"it would also stop adding a file to `{folder}`"
    return f"most work on a project changes `{path}`" if path in _AT_THE_HEART else ""


def handwritten(patterns: Iterable[str], project: Place) -> str:
    """The first that is a file of code, or a folder that the checkout holds, and whose name shows no tool's output."""
    for path in (each.removeprefix("/").removesuffix("/**") for each in patterns if not _NO_DAILY_WORK.search(each)):
        is_held = project.files.kind(project.in_project(path)) is Kind.FOLDER and not _is_ignored(path, project)
        if _CODE.search(path) or (is_held and shows_its_files(project.files)):
            return path
    return ""


def code_under(pattern: str, project: Place) -> Iterator[str]:
    """The project's files of handwritten code whose paths hold the rarest word of a pattern."""
    index, prefix = project.files.kept(_code_by_word), project.in_project("")
    paths = min((index.get(word, []) for word in _WORD.findall(pattern.lower())), key=len, default=[])
    return (path.removeprefix(prefix) for path in _below(prefix, paths))


def _code_by_word(files: Files) -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    code = (path for name, paths in files.kept(paths_by_name).items() if _CODE.search(name) for path in paths)
    for path in sorted(filterfalse(_NO_DAILY_WORK.search, code)):
        for word in set(_WORD.findall(path.lower())):
            index.setdefault(word, []).append(path)
    return index


def env_files(project: Place) -> EnvFiles:
    prefix = project.in_project("")
    deeper = (path.removeprefix(prefix) for path in _below(prefix, project.files.kept(_env_paths)))
    paths = sorted(name for name in project.files.names_in(project.folder) if name.startswith(".env."))
    paths += islice((path for path in deeper if not (is_template(path) or _OF_OTHERS.search(path))), _MOST_NAMESAKES)
    examples, shared, others = list[str](), list[str](), list[str]()
    # Other characters may mean something in an entry.
    for path in (each for each in paths if re.fullmatch(r"[\w.-]+", posixpath.basename(each))):
        name = posixpath.basename(path)
        # A sample is often committed although a wide pattern ignores it.
        if _ENV_EXAMPLE.search(name) and not (name.endswith(".local") and _is_ignored(path, project)):
            examples.append(name)
        elif name in _SHARED_ENV and not _is_ignored(path, project):
            shared.append(name)
        elif len(others) < _MOST_ENV_FILES and not _CODE.search(name):
            others.append(name)
    return EnvFiles(*(tuple(dict.fromkeys(each)) for each in (examples, shared, others)))


def _env_paths(files: Files) -> list[str]:
    return sorted(path for name, paths in files.kept(paths_by_name).items() if name[:5] == ".env." for path in paths)


def _below(prefix: str, ordered: list[str]) -> Iterator[str]:
    rest = (ordered[at] for at in range(bisect_left(ordered, prefix), len(ordered)))
    return takewhile(lambda path: path.startswith(prefix), rest)


def shows_its_files(files: Files) -> bool:
    """Whether there is more to it than the agents' own, so that it means something if a file is missing."""
    return any(name[0] != "." and "." in name and not name.endswith(".md") for name in files.names_in(""))


def _from_project(path: str, project: Place, folder: str) -> str | None:
    files = project.files
    path = re.sub(r"<[^<>]*>|\{[^{}]*\}", "*", path).removeprefix("./")
    if path.startswith("@/"):
        path = f"src/{path[2:]}" if files.kind(posixpath.join(folder, "src", path[2:].partition("/")[0])) else path[2:]
    if path.startswith("../") and folder != project.folder:
        slash = "/" if path.endswith("/") else ""
        path, folder = posixpath.relpath(f"/{folder}/{path}", f"/{project.folder}") + slash, project.folder
    if ".." in path.split("/") or not path.strip("/*.~"):
        return None
    if path.startswith("~/"):
        return path
    path = path.lstrip("/")
    nested = posixpath.join(folder, path)
    is_elsewhere = files.kind(project.in_project(path.partition("/")[0])) and not files.kind(nested.partition("*")[0])
    is_nested = folder != project.folder and ("/" in path or files.kind(nested)) and not is_elsewhere
    return nested[len(project.folder) :].lstrip("/") if is_nested else path


def _is_ignored(path: str, project: Place) -> bool:
    """Such a path is there only after a build, and then not for everyone."""
    return ignored_by(project.files, project.in_project(path), is_folder=True) is not None


def _as_pattern(path: str, project: Place) -> str:
    last = path.rpartition("/")[2]
    if path.startswith("~/") and last:
        return path  # It may be a file, and this covers a folder too.
    known = project.files.kind(project.in_project(path))
    is_folder = not last or known is Kind.FOLDER or (known is None and not re.search(r"[.*]|file$|^[A-Z]+$", last))
    return f"{path.rstrip('/')}/**" if is_folder else path


def _namesakes(path: str, project: Place) -> list[str]:
    """The deeper paths of the project that end as this one does, less those of samples."""
    prefix = project.in_project("")
    named = project.files.kept(paths_by_name).get(path.rpartition("/")[2], ())[:_MOST_NAMESAKES]
    own = (each.removeprefix(prefix) for each in named if each.startswith(prefix))
    return sorted(each for each in own if each.endswith(f"/{path}") and not is_template(each))
