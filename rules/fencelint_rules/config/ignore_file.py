import posixpath
import re
from collections.abc import Iterator

from fencelint import Action, Finding, Fix, Policy, Project, Restriction, Span, rule
from fencelint.facts import sample_path

_SENSITIVE = re.compile(
    r"\.env\b(?!/)|secret|credential|\.(?:pem|pfx|jks|keystore)\b|\bkeys?\b|\.p12|id_rsa|\.ssh|\.aws|token|password|private",
    re.IGNORECASE,
)
_FEATURE = re.compile(
    r"(?:design|colou?r|theme|style)[-_]?token|tokeni[sz]|password[-_]?reset|(?:forgot|reset|change)[-_]?password",
    re.IGNORECASE,
)
_EXAMPLES = (".env.example", ".env.sample", ".env.template")


def _hidden_example(project: Project, before: Policy, after: Policy) -> str:
    """An ignore file only keeps such a file out of searches, while a deny also stops reading and editing it."""
    present = [name for name in _EXAMPLES if project.exists(posixpath.join(before.folder, name))]
    # With none at the top, one may still lie in a package's folder.
    reads = (Action("read", name) for name in present or _EXAMPLES[:1])
    hidden = (each.subject for each in reads if before.decide(each).allowed and not after.decide(each).allowed)
    return next((f"it would also stop reading `{path}`" for path in hidden), "")


def _doubt_of(patterns: list[str], line: Span) -> str:
    if re.search(r"(?m)^!", line.source.text):
        return "the file has exceptions, which the entries would leave out"
    # `*token*` also fits `tokenizer.ts`, and in an ignore file a `#` after a name is part of it.
    loose = (pattern for pattern in patterns if re.search(r"\*[a-z_-]+\*|\s#", pattern))
    return next((f"`{pattern}` may not be meant as an entry would read it" for pattern in loose), "")


@rule("config/ignore-file", "The agent does not read its ignore file", cwe=(693,))
def ignore_file(project: Project) -> Iterator[Finding]:
    for agent, path, lines in project.unread_ignore_files:
        folder, _, name = path.rpartition("/")
        policy = project.policy(agent)
        samples = {line: sample_path(line.text.strip()) for line in lines}
        readable = [
            line
            for line, sample in samples.items()
            if policy.decide(Action("read", posixpath.relpath(f"/{folder}/{sample}", f"/{policy.folder}"))).allowed
        ]
        sensitive = [line for line in readable if _SENSITIVE.search(_FEATURE.sub("", line.text))]
        for line in (sensitive or readable)[:1]:
            patterns = [re.sub(r"/$", "/**", each.text.strip()) for each in sensitive[:20] or [line]]
            remedy = policy.remedy(Restriction("deny", reads=patterns))
            witness = Action("read", samples[line])
            fixing = remedy if sensitive and folder == policy.folder else None
            doubt = (_doubt_of(patterns, line) or _hidden_example(project, policy, fixing.policy)) if fixing else ""
            yield Finding(
                f"{policy.title} does not read `{name}`, so it hides nothing",
                line,
                f"`{witness}` is allowed all the same",
                remedy.advice if remedy else "remove the file",
                "warning" if sensitive else "note",
                witness=witness,
                fix=Fix(fixing.edits, fixing.is_safe and not doubt) if fixing else None,
                withheld=doubt,
                identity=name,
            )
