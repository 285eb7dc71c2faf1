from collections.abc import Iterator

from fencelint import Finding, Label, Project, rule


@rule("hook/downloaded-code", "A hook runs code straight from the network", cwe=(494, 829))
def downloaded_code(project: Project) -> Iterator[Finding]:
    for hook in project.hooks:
        if span := hook.downloaded_code:
            message = f"this {hook.event} hook runs whatever a server sends, unprompted and outside any sandbox"
            remedy = "commit the script, or download a fixed version and check its digest first"
            yield Finding(message, span, "downloaded and run", remedy, related=(Label(hook.span, "the hook"),))
