"""Commands, paths and branches that a rule names."""

import re
from functools import cache, lru_cache

from fencelint.commands.table import find_program
from fencelint.commands.uses import ends_in_a_subcommand, unwrapped, uses_of
from fencelint.source.data import table
from fencelint.source.deferred import deferred
from fencelint.source.records import Record

TOPICS = "prose/topics.toml"
_TOPIC_OF_USE = {
    **{kind: kind for kind in ("production", "database", "publish", "privilege")},
    "message": "outreach",
    "spend": "outreach",
    "delete": "delete-files",
    "discard": "git-discard",
    "secrets": "secret-read",
}
# In a code span, these are far more often a programming language's words than programs.
_CODE_WORDS = {
    "eval",
    "exec",
    "export",
    "env",
    "time",
    "source",
    "command",
    "set",
    "open",
    "declare",
    "readonly",
    "http",
    "watch",
    "script",
    "perf",
    "air",
    ".",
}
USUAL_NAMES = (
    *("node_modules", "vendor", "dist", "migrations", "third_party"),
    *("Dockerfile", "Makefile", "Jenkinsfile", "Gemfile", "Podfile", "LICENSE", "CODEOWNERS"),
)
_EXTENSIONS = frozenset(
    """
    md mdx mdc json jsonc json5 jsonl yml yaml toml lock lockb sum mod txt csv tsv xml htm html css scss js jsx ts tsx
    cjs cts mjs mts vue svelte py pyi ipynb rb go rs java kt kts swift dart php cs c h cpp hpp cc ex exs lua nix sql db
    sqlite sqlite3 sh ps1 bat ini cfg conf env tf tfvars tfstate pem key p12 jks plist properties gradle sln prisma
    graphql proto snap po pot log svg png pdf xlsx meta uid tscn unity bib tex
    """.split()  # noqa: SIM905
)
BRANCHES = frozenset(("main", "master", "develop", "development", "dev", "trunk", "staging", "release", "stable"))
_SECRET_NAME = deferred(
    r"(?i)(?:^|/|\*)\.env(?!\S*(?:example|sample|template|dist))|secret|credential|passw|token$|(?:api|private|access|role)_?key"
    r"|_key$|\.(?:pem|key|p12|pfx|jks|keystore|tfvars|netrc|npmrc)$|id_(?:rsa|ed25519)|\.(?:ssh|aws)\b|kubeconfig|google-services|auth\.json"
)
# People write these programs' commands in running text without backticks.
USUAL_PROGRAMS = frozenset(
    (
        "git",
        "gh",
        "npm",
        "pnpm",
        "yarn",
        "docker",
        "terraform",
        "kubectl",
        "prisma",
        "supabase",
        "rails",
        "cargo",
        "pip",
        "rm",
        "sudo",
        "printenv",
    )
)
_BARE_COMMAND = deferred(r"[a-z]+(?![\w-])(?: [a-z][\w:]{1,20}){0,2}(?: --?[a-zA-Z][\w-]*){0,3}", re.ASCII)
_SUBCOMMAND = deferred(r"[a-z][a-z-]{1,20}")
_TOOLS = deferred(r"(?i)\b(?:prisma|supabase|terraform|rails|docker|kubectl|drizzle-kit|alembic|git)\b")


class Named(Record):
    topic: str
    form: str
    command: str
    has_program: bool = True
    """False for a subcommand by itself, such as `migrate reset`."""

    @property
    def branches(self) -> tuple[str, ...]:
        """Those that a push names after its remote."""
        words = [word for word in self.command.split() if not word.startswith("-")]
        refs = (word.rpartition(":")[2].removeprefix("+") for word in words[3:] if words[:2] == ["git", "push"])
        return tuple(ref for ref in refs if ref != "HEAD" and re.fullmatch(r"[\w./-]+", ref))


@cache
def _command_forms() -> list[tuple[re.Pattern[str], str, str]]:
    forms = ((topic, name, form) for topic, named in table(TOPICS).items() for name, form in named.items())
    found = [(re.compile(form["commands"]), topic, name) for topic, name, form in forms if "commands" in form]
    return sorted(found, key=lambda entry: entry[2] == "named")


@lru_cache(maxsize=4096)
def command_in(code: str) -> Named | None:
    """The topic of a code span, if it is a command."""
    words = code.removeprefix("$ ").split()
    fixed = words[: next((at for at, word in enumerate(words) if re.search(r"[<\[…{]|\.\.\.|^\*$", word)), len(words))]
    command = " ".join(fixed)
    if not fixed or (len(fixed) == 1 and is_path(command) and not command.startswith("./")):
        return None
    if command.isidentifier() and command.lower() != "truncate" and find_program(command) is None:
        return None
    if re.search(r"^(?:curl|wget)\b.*\| *(?:sudo )?(?:ba|z)?sh\b", code):
        return Named("network", "piped", "curl | sh")
    *_, inner = unwrapped(fixed)
    is_program = find_program(fixed[0]) is not None and (fixed[0] not in _CODE_WORDS or command == "env")
    for pattern, topic, form in _command_forms():
        if pattern.search(command) and (is_program or len(fixed) > 1 or form != "named" or not command.isalpha()):
            return Named(topic, form, command, has_program=form != "named" or is_program or not fixed[0].isalpha())
    for use, tail, _ in uses_of(inner, open_ended=True):
        is_named = tail in ("", use.then) and (use.subcommand or use.options or len(inner) == 1)
        if is_named and use.kind in _TOPIC_OF_USE:
            return Named(_TOPIC_OF_USE[use.kind], "named", command)
    is_script = re.fullmatch(r"\./[\w./-]+\.sh", fixed[0])
    return (
        Named("command", "default", command)
        if (is_program and fixed[0].islower() and command != "env") or is_script
        else None
    )


def bare_command(text: str, start: int) -> str:
    """The command with a topic that starts at a place in running text, as "npm publish" does."""
    match = _BARE_COMMAND.match(text, start)
    words = match[0].split() if match else []
    if words and words[-1].startswith("-"):
        candidates = [match[0]] if match else []
    else:
        candidates = [" ".join(words[:length]) for length in range(1, len(words) + 1) if words[:length] != ["git"]]
    named = ((each, command_in(each)) for each in candidates)
    return next((each for each, found in named if found and found.topic != "command"), "")


def with_tool(code: str, nearby: str) -> str:
    """A subcommand with the tool that some text names, if together they make a command with a topic."""
    if find_program(code.partition(" ")[0]) is None:
        for tool in dict.fromkeys(_TOOLS.findall(nearby.lower())):
            if (named := command_in(f"{tool} {code}")) and named.topic != "command":
                return f"{tool} {code}"
    return code


def alternatives(code: str) -> list[str]:
    """The commands that `terraform apply/destroy` or `git push origin main/master` stands for. Most stand for one."""
    start, _, last = code.rpartition(" ")
    choices = re.split(r"[/|]", last)
    if len(choices) < 2 or not find_program(start.partition(" ")[0]) or not all(map(_SUBCOMMAND.fullmatch, choices)):
        return [code]
    commands = [f"{start} {choice}" for choice in choices]
    harms = [bool(named and named.topic != "command") for named in map(command_in, (start, *commands))]
    return commands if BRANCHES.issuperset(choices) or (any(harms) and not harms[0]) else [code]


def as_sibling(word: str, command: str) -> str:
    """What `destroy` stands for in a list after `terraform apply`. A program, or a harmless word, stays as it is."""
    sibling = f"{command.rpartition(' ')[0]} {word}"
    named, is_known = command_in(sibling), ends_in_a_subcommand(sibling.split())
    is_a_program = word not in _CODE_WORDS and find_program(word) is not None
    return sibling if is_known and not is_a_program and named and named.topic != "command" else word


def names_secret(name: str) -> bool:
    return " " not in name and _SECRET_NAME.search(name) is not None


def is_an_extension(name: str) -> bool:
    return name == ".local" or (name.startswith(".") and name[1:] in _EXTENSIONS and name != ".env")


def is_path(code: str) -> bool:
    if code in USUAL_NAMES:
        return True
    if (
        not re.fullmatch(r"[\w.*~/<>{},@\[\]-]{1,300}", code)
        or re.match(r"-|@(?!/)", code)
        or not re.search(r"\w", code)
    ):
        return False
    _, dot, extension = code.rpartition(".")
    is_file = (dot and (extension in _EXTENSIONS or extension.endswith("proj"))) or re.search(r"^\.\w|\*\.\w", code)
    return (bool(re.search(r"./(?!\d+$)", code)) or bool(is_file)) and not re.match(
        r"(?:process|console|this|self|window|os|sys|req|res)\.", code
    )
