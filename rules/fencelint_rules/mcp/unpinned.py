import re
from collections.abc import Iterator

from fencelint import Finding, Project, rule

_RANGE = re.compile(r"[\^~<>\d]")


@rule(
    "mcp/unpinned",
    "A server runs whichever release is newest",
    cwe=(829, 494),
    heading="{count} servers run whichever release is newest",
)
def unpinned(project: Project) -> Iterator[Finding]:
    for server in (each for each in project.servers if not each.is_ignored):
        for package in server.launch.packages:
            if package.is_pinned or package.advisories or package.name.startswith("<"):
                continue
            manifest = project.manifest(server.folder)
            entries = (manifest.get(key, package.name) for key in ("dependencies", "devDependencies"))
            installed = [each.text for each in entries if each]
            is_a_range = package.kind == "npm" and _RANGE.match(package.version) is not None
            # `npx` takes the project's own copy where that fits, and `dlx` never does.
            fits = is_a_range and package.version in installed and '"dlx"' not in server.node.span.text
            if package.kind == "npm" and installed and (fits or not package.version):
                continue
            if package.is_archived:
                message = f"{server.name_and_host} runs `{package.name}`, which is archived and gets no more fixes"
                yield Finding(message, package.node.span, "archived", "move to a maintained server, and pin it", "note")
                continue
            # A version tag can be moved, but rarely is; an image without a folder is most often built locally.
            is_weak = package.kind == "image" and (
                package.version[:2].lstrip("v")[:1].isdigit() or "/" not in package.name
            )
            # The other dependencies of a pinned server float just as freely.
            is_extra = package is not server.launch.packages[0] and server.launch.packages[0].is_pinned
            where = "in a container" if package.kind == "image" else "outside any sandbox"
            name = f"{package.name}@{package.version}" if is_a_range else package.name
            yield Finding(
                f"{server.name_and_host} runs whichever release of `{name}` is newest, {where}",
                package.node.span,
                "can change at any start",
                f"pin it, as in `{package.example_pin}`" if package.kind != "git" else "pin it to a full commit hash",
                "note" if is_weak or is_extra or manifest.get("name").text == package.name else None,
            )
