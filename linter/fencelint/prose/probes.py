"""A ban as actions to try, and as the restriction that would stop them."""

import re
from collections.abc import Iterable
from typing import Any

from fencelint.commands.uses import uses_of
from fencelint.model.actions import Action
from fencelint.model.policy import Policy, Restriction
from fencelint.patterns.regions import Region
from fencelint.patterns.sets import Glob, Paths
from fencelint.patterns.wildcards import PathPattern
from fencelint.prose.mentions import TOPICS, command_in
from fencelint.prose.paths import doubt_of_locking, env_files, locate
from fencelint.prose.reader.bans import UNREAD, Ban
from fencelint.prose.toolchain import Toolchain, of_named_ecosystem
from fencelint.source.data import table
from fencelint.source.deferred import deferred
from fencelint.source.records import Record

_ALWAYS_ORDINARY = ("git status", "git diff", "ls")
_NO_LITERAL = deferred(r"[a-z:-]+(?:/[a-z:-]+)+|--?[\w-]+/-.*|[A-Z_]{2,}|.*[^\x00-\x7f].*")
_MEANS_MORE = deferred(r"push|git hooks|\b(?:any|all|etc|e\.g|such as|like|includ\w+|other)\b|など|等|등")
_NO_BRANCHES = ("origin", "upstream", "heroku", "remote", "fork", "branch", "branch-name", "HEAD")
_ENV_FILES = (".env.local", ".env.*.local", ".env.development", ".env.production")


class Probes(Record):
    plain: tuple[Action, ...] = ()
    other: tuple[Action, ...] = ()
    restriction: Restriction = Restriction("deny")
    fallbacks: tuple[Restriction, ...] = ()
    """To use where `restriction` would refuse or reopen something."""
    further: tuple[str, ...] = ()
    unanchored: tuple[str, ...] = ()
    """Command patterns, as `topics.toml` describes them."""
    wholes: tuple[tuple[str, Region], ...] = ()
    """By kind of action, the sets that must be stopped whole."""
    ordinary: tuple[Action, ...] = ()
    dry_runs: tuple[Action, ...] = ()
    """Harmless forms that a safe fix spares."""
    needs: str = ""
    local: tuple[str, ...] = ()
    """Controls outside the agent that count: `branch`, `ignore`, `scanner`."""
    hook_probe: str = ""
    remains: str = ""
    """A way to do it that no entry can tell from ordinary work."""
    is_minor: bool = False
    is_inferred: bool = False
    """Whether the rule does not spell these out, as where it names only a kind of harm."""
    caveat: str = ""
    """Why their entries may stop more than the rule means."""
    is_asserted: bool = False
    """Whether a team's policy states it, so that it outranks the repository's own entries."""
    is_from_toolchain: bool = False
    """Whether the project's files supply the command, so that a rule which names it is no repeat of this one."""
    is_absent: bool = False
    """Whether the project has none of the paths that the rule names."""
    is_guess: bool = False
    """Whether the project's files show no command for it, so that there is nothing to try."""


def _run(commands: list[str]) -> tuple[Action, ...]:
    return tuple(Action.parse(text) if text.startswith("write ") else Action("run", text) for text in commands)


def probes_for(ban: Ban, toolchain: Toolchain, folder: str) -> Probes:
    """`folder` is where the instruction file's own paths start."""
    if ban.form == UNREAD:
        return Probes()
    forms, policy = table(TOPICS)[ban.topic], toolchain.policy
    form: dict[str, Any] = forms.get(ban.form, {} if ban.command else forms["default"])
    if ban.topic == "force-push" and ban.branches:
        form = forms["branch"]
    if ban.command == "--no-verify" and _is_about_a_push_only(ban.sentence):
        form = forms["push"]
    if ban.topic == "skip-checks" and "--no-verify" in ban.command and _is_about_a_commit_only(ban):
        form = forms["commit"]
    if ban.command in ("rm -rf", "rm -fr"):
        form = forms["forced"]
    if not ban.command:
        form = next((each for each in forms.values() if re.search(each.get("words", "(?!)"), ban.words)), form)
    if not ban.command and (
        not re.search(form.get("only_if", ""), ban.sentence) or re.search(form.get("not_if", "(?!)"), ban.sentence)
    ):
        return Probes()
    if _is_reading_advice(ban) and re.search(r"\b(?:only|unless)\b", ban.sentence):
        return Probes()
    if ban.topic == "protected-path" or "paths" in form or "own_settings" in form:
        probes = _path_probes(ban, form, policy, folder)
    elif "tools" in form:
        commands = of_named_ecosystem(toolchain.commands(ban.topic, form), ban.words)
        probes = command_probes(commands, form.get("operand", ""))._replace(is_guess=not commands)
        if commands:
            probes = probes._replace(
                caveat=f"the rule does not name `{commands[0]}`, and may mean another way to do it",
                is_from_toolchain=ban.topic != "install",
            )
    elif "plain" in form:
        probes = _listed_probes(ban, form)
        if probes.fallbacks and ban.command and "lease" not in ban.sentence and toolchain.rebases:
            probes = probes._replace(restriction=probes.fallbacks[0], fallbacks=())
    else:
        named = command_in(ban.command)
        is_runnable = ban.command and not form.get("needs") and not ban.command.startswith("-")
        probes = command_probes(toolchain.spellings(ban.command)) if is_runnable else Probes()
        if probes.plain and not toolchain.has_task(ban.command):
            probes = probes._replace(caveat=f"no script is named `{ban.command}`")
        if probes.plain and (program := ban.command.partition(" ")[0]) in toolchain.contained_programs:
            probes = probes._replace(
                caveat=f"the instructions run `{program}` in a container, which no entry here stops"
            )
        if named and not named.has_program:
            probes = Probes(is_guess=True)
    is_minor = (
        form.get("is_minor", False)
        or re.search(form.get("minor_if", "(?!)"), ban.words) is not None
        or (ban.topic == "protected-path" and (ban.is_generated or _is_reading_advice(ban)))
    )
    probes = probes._replace(caveat=probes.caveat or _doubt_of_wording(ban, form))
    tools = (Action("tool", name) for name in form.get("mcp", ()) if not ban.command)
    allowed_tools = tuple(tool for tool in tools if (v := policy.decide(tool)).allowed and v.basis == "rule")
    probes = in_every_shell(probes._replace(other=probes.other + allowed_tools), policy)
    return probes._replace(
        restriction=probes.restriction._replace(tools=[tool.subject for tool in allowed_tools]),
        ordinary=probes.ordinary + _run([text for text in _ALWAYS_ORDINARY if not text.startswith(ban.command or "-")]),
        needs=form.get("needs", ""),
        local=tuple(form.get("local", ())),
        hook_probe=form.get("hook_probe", ""),
        remains=form.get("remains", ""),
        is_minor=is_minor,
        is_inferred=ban.is_vague or probes.is_inferred,
        caveat=ban.caveat or probes.caveat,
    )


def _is_about_a_push_only(sentence: str) -> bool:
    before = sentence.partition("--no-verify")[0]
    return "push" in before and not re.search(r"\b(?:or|and)\b", before) and not re.search("commit|hooks", sentence)


def _is_about_a_commit_only(ban: Ban) -> bool:
    return bool(re.search("git commit|pre-?commit", ban.words)) and not _MEANS_MORE.search(ban.sentence)


def _doubt_of_wording(ban: Ban, form: dict[str, Any]) -> str:
    """Where the entries of a ban's form stop more than the command that the rule names, or something else."""
    if ban.command and (starred := re.search(rf"`({re.escape(ban.command.lower())} \*)`", ban.words)):
        return f"in an entry, `{starred[1]}` would stand for any arguments"
    if ban.command.endswith(" install") and f"`{ban.command} <" in ban.sentence:
        return f"it would also ask before `{ban.command}`, which installs nothing new"
    if not (ban.command or re.search(form.get("safe_if", ""), ban.sentence)):
        return f"the rule does not name `{form['prefixes'][0]}`, and may mean something else"
    if (ban.topic, ban.form) == ("network", "default") or ban.command in ("env", "rm"):
        return "the entries would also stop harmless uses"
    remotes = re.findall(r"^git push (?:-\S+ )*([^\s-]\S*) \S", ban.command)
    odd = [name for name in ban.branches if name in _NO_BRANCHES]
    odd += [name for name in remotes if name not in ("origin", *ban.branches)]
    return f"`{odd[0]}` may be a remote, or stand for any branch" if odd else ""


def _is_reading_advice(ban: Ban) -> bool:
    """Whether the ban is on reading documents, which people write to save context and not to protect them."""
    return ban.form == "read" and all(path.endswith(".md") or "docs/" in path for path in ban.paths)


def in_every_shell(probes: Probes, policy: Policy) -> Probes:
    commands = [
        action.subject
        for action in probes.plain + probes.other
        if action.kind == "run" and " -C " not in action.subject
    ]
    others = (Action("tool", f"{shell}({command})") for shell in policy.other_shells for command in commands)
    return probes._replace(other=(*probes.other, *others))


def with_any_arguments(commands: Iterable[str]) -> tuple[tuple[str, Region], ...]:
    plain = (command for command in dict.fromkeys(commands) if "|" not in command)
    return tuple(
        ("run", Region((Glob.command(command if command.endswith("*") else f"{command} *"),))) for command in plain
    )


def _listed_probes(ban: Ban, form: dict[str, Any]) -> Probes:
    def filled(key: str) -> list[str]:
        texts = (text.replace("{branch}", branch) for branch in ban.branches or ("main",) for text in form.get(key, ()))
        return list(dict.fromkeys(texts))

    plain, other, prefixes = _run(filled("plain")), _run(filled("other")), filled("prefixes")
    prefixes = [prefix for prefix in prefixes if "*" not in prefix]
    commands = [action.subject for action in plain + other if action.kind == "run"]
    stems = [prefix for prefix in prefixes if any(f"{each.subject} ".startswith(f"{prefix} ") for each in plain)]
    narrow_prefixes = [prefix for prefix in prefixes if f"{prefix} *" in form.get("narrower", ())]
    return Probes(
        plain,
        other,
        Restriction("deny", filled("patterns"), prefixes),
        fallbacks=(Restriction("deny", filled("narrower"), narrow_prefixes),) if "narrower" in form else (),
        further=tuple(filled("further")),
        unanchored=tuple(filled("unanchored")),
        wholes=with_any_arguments([*commands, *stems]),
        ordinary=_run(filled("ordinary")),
    )


def command_probes(commands: list[str], operand: str = "") -> Probes:
    commands = [command for command in commands if not re.search(r"[|;&$()'\"]", command)]
    plain = [f"{Glob(command).sample} {operand}".strip() for command in commands]
    # In an entry, a closing `:*` means a space and any text, so it would miss `migrate:up`.
    patterns = [re.sub(r":\*$", "*", command) if command.endswith("*") else f"{command} *" for command in commands]
    git = [command[4:] for command in commands if command.startswith("git ") and "*" not in command]
    prefixes = [command for command in commands if "*" not in command and "=" not in command.partition(" ")[0]]
    # In a rule, `a/b` may mean either, and an upper-case word stands for any.
    odd = next((word for command in commands for word in command.split()[1:] if _NO_LITERAL.fullmatch(word)), "")
    return Probes(
        _run(plain),
        _run([f"git -C . {rest}" for rest in git]),
        Restriction("deny", patterns, prefixes),
        unanchored=tuple(f"git -* {rest}*" for rest in git),
        wholes=tuple(("run", Region((Glob(f"{each} *"),))) for each in commands)
        if operand
        else with_any_arguments(commands),
        # With no package named, an installer only restores what is already declared.
        dry_runs=_run([each for each in commands if each.endswith(" install")] if operand else _dry_runs(commands)),
        caveat=odd and f"`{odd}` may not be meant to the letter",
    )


def _dry_runs(commands: list[str]) -> list[str]:
    offered = (each for each in commands if any("--dry-run" in found.use.unless for found in uses_of(each.split())))
    return [f"{command} --dry-run" for command in offered if not command.startswith("git push")]


def _path_probes(ban: Ban, form: dict[str, Any], policy: Policy, folder: str) -> Probes:
    reads = ban.topic == "secret-read" or ban.form in ("read", "both")
    named = [path for path in ban.paths if not re.search(r"\.(example|sample|template)$", path)]
    guessed = ""
    if not named and "env" not in ban.words:
        named = [path for words, path in form.get("places", {}).items() if re.search(words, ban.words)]
        guessed = f"the rule names something else than `{named[0]}`" if named and "`" in ban.words else ""
    if ban.topic == "secret-read" and set(named) <= {".env", ".env*", ".env.*"}:
        if "env" in ban.sentence:
            return _env_probes(policy)
        caveat = "the rule may mean secrets in files of any name"
        return _env_probes(policy)._replace(caveat=caveat, is_inferred="`" in ban.sentence)
    own = policy.declaration.settings[:1] if "own_settings" in form else ()
    means_every = re.search(r"\b(?:any|every|each|all) `", ban.sentence) is not None
    located = [each for path in named or own if (each := locate(path, policy, folder, means_every=means_every))]
    probes = path_probes("read" if reads else "edit", [each.pattern for each in located], policy)
    doubts = (each.doubt or ("" if reads else doubt_of_locking(each.pattern, policy)) for each in located)
    doubt = guessed or next(filter(None, doubts), "")
    return probes._replace(caveat=doubt, is_absent=bool(located) and all(each.is_absent for each in located))


def path_probes(kind: str, patterns: list[str], policy: Policy) -> Probes:
    sets = [_paths(pattern, policy) for pattern in patterns]
    return Probes(
        tuple(Action(kind, policy.shown(each.sample)) for each in sets),
        restriction=Restriction("deny", reads=patterns) if kind == "read" else Restriction("deny", writes=patterns),
        wholes=tuple((kind, Region((each,))) for each in sets),
    )


def _paths(pattern: str, policy: Policy) -> Paths:
    """A bare name stands for the file at the top; a bare glob for any depth."""
    if pattern.startswith(("~/", "//")):
        return Paths(policy.absolute(pattern[0]), PathPattern(pattern[2:], anchored=True))
    return Paths(policy.location, PathPattern(pattern, anchored=None if "*" in pattern else True))


def _env_probes(policy: Policy) -> Probes:
    present, shared, others = env_files(policy)
    examples = present or (".env.example",)
    spared = tuple(Paths(policy.location, PathPattern(name)) for name in dict.fromkeys((*examples, ".env.example")))
    anywhere = {name: Paths(policy.location, PathPattern(name)) for name in (".env", *_ENV_FILES)}
    return Probes(
        (Action("read", ".env"),),
        (Action("read", ".env.local"), Action("read", "app/.env"), Action("run", "cat .env")),
        Restriction("deny", reads=(".env", ".env.*", *(f"!{name}" for name in examples))),
        fallbacks=(Restriction("deny", reads=tuple(dict.fromkeys((".env", *_ENV_FILES, *others)))),),
        wholes=tuple(("read", Region((paths,), spared)) for paths in anywhere.values()),
        dry_runs=tuple(Action("read", name) for name in (*present, *shared)),
    )
