"""Whether a ban is enforced for one agent, and what would enforce it."""

import re
from functools import cached_property

from fencelint.model.actions import Action, Decision, Verdict
from fencelint.model.policy import Policy, Remedy
from fencelint.patterns.automata import TooComplex
from fencelint.prose.outside import Control, OutsideControls
from fencelint.prose.probes import Probes
from fencelint.prose.reader.bans import Ban
from fencelint.prose.reader.misreadings import is_everyday
from fencelint.prose.remedies import Needs, Proposal, propose
from fencelint.source.records import Record
from fencelint.source.text import Span

MEANINGS = {
    "contradicted": "An entry allows what the rule forbids.",
    "unenforced": "Nothing but the default prompt, if that, stands in the way.",
    "partial": "Some spellings are stopped, and others are not.",
    "guarded": "A hook, scanner or ignore file may stop it. That cannot be proved.",
    "enforced": "Every known spelling is stopped, with any further arguments.",
    "judgement": "No control could express the rule, or its words show no action to try.",
}
STATUSES = tuple(MEANINGS)
"""From the worst down."""
_RECURRING = ("commit", "push", "publish", "production", "delete-files")


class Reason(Record):
    text: str
    span: Span | None = None


def _in_the_way(action: Action, verdict: Verdict) -> str:
    what = f"`{action.subject if action.kind == 'run' else action}`"
    if verdict.allowed:
        return f"{what} is allowed by default"
    return f"only {'the default prompt' if verdict.basis == 'default' else 'a prompt'} stands before {what}"


class Enforcement:
    """One ban, judged for one agent."""

    def __init__(
        self,
        ban: Ban,
        kind: str,
        probes: Probes,
        policy: Policy,
        outside: OutsideControls,
        code: Span | None,
        needs: Needs,
    ) -> None:
        """`code` is an entry that lets the agent run any code outside a sandbox, if there is one."""
        self.ban = ban
        self.probes = probes
        self.policy = policy
        self.wanted: Decision = "ask" if kind == "ask" else "deny"
        self.witness: Action | None = None
        self.is_unproved = False
        self.evidence: list[Reason] = []
        self.via_code = False
        self.needs = needs
        self.open: list[Action] = []
        """The spellings that were found not to be stopped."""
        self.gains_little = False
        """Whether the remedy would only repeat what happens anyway."""
        self.is_agent_assumed = False
        """Whether the only sign of the agent is a file that many agents read."""
        self.status = self._judge(code) if probes.plain else self._judge_outside(outside)
        if ban.topic == "skip-checks" and outside.lacks_git_hooks:
            self.gains_little = True
            self.evidence.append(Reason("the repository shows no git hook to skip"))
        if self.status == "unenforced" and "branch" in probes.local and probes.plain:
            self.status = self._guarded_by(outside.branch_guard("push")) or self.status

    def _judge(self, code: Span | None) -> str:
        verdicts = {action: self.policy.decide(action) for action in self.probes.plain + self.probes.other}
        verdicts |= self._left_over(verdicts) | self._by_commands(verdicts)
        plain = [verdicts[action] for action in self.probes.plain]
        stopping = {
            verdict.because[0]: action
            for action, verdict in reversed(verdicts.items())
            if verdict.because and not verdict.allowed and verdict.basis != "default"
        }
        gates = [
            Reason(f"{'stops' if verdicts[a].decision == 'deny' else 'asks before'} `{a.subject}`", span)
            for span, a in reversed(stopping.items())
        ][:3]
        open_ = {action: verdict for action, verdict in verdicts.items() if not verdict.meets(self.wanted)}
        self.open = list(open_)
        rests_on_path_rules = self.probes.plain[0].kind in ("read", "write", "edit") and all(
            each.meets(self.wanted) for each in plain
        )
        if code and rests_on_path_rules and not self.policy.sandbox.is_on_by_default:
            self.witness, self.via_code = self.probes.plain[0], True
            self.evidence = [Reason("runs any code, which Read and Edit rules do not bind", code), *gates]
            return "contradicted"
        if not open_ and self.is_unproved:
            self.evidence = [Reason("the entries are too intricate to prove that every spelling is stopped"), *gates]
            return "partial"
        if not open_:
            self.evidence = gates or [Reason(plain[0].reason)]
            return "enforced"
        is_bypassed = any(each.allowed and each.basis != "default" and not each.guard for each in open_.values())
        is_watched = all(verdict.meets(self.wanted) or verdict.guard for verdict in plain)
        if is_watched and (guard := next((v.guard for v in open_.values() if v.guard), None)):
            caveat = next((hook.dialect.caveat for hook in self.policy.hooks if hook.span == guard), "")
            self.evidence = [
                Reason(f"this hook can block it, {caveat}" if caveat else "this hook can block it", guard),
                *gates,
            ]
            if is_bypassed:
                unseen = next(action for action, each in open_.items() if each.allowed and not each.guard)
                self.evidence.append(Reason(f"the hook does not look for `{unseen.subject}`"))
            return "guarded"
        for action, verdict in open_.items():
            if verdict.allowed and verdict.basis != "default" and verdict.because and not verdict.guard:
                self.witness = action
                self.evidence = [Reason(f"allows `{action.subject}`", verdict.because[-1]), *gates]
                return "contradicted"
        ungated = [action for action, verdict in open_.items() if verdict.allowed or verdict.basis == "default"]
        unprompted = [action for action in ungated if verdicts[action].allowed] if self.wanted == "ask" else []
        self.witness = min(unprompted or ungated or open_, key=lambda action: verdicts[action].guard is not None)
        if not verdicts[self.witness].certain and (hook := self._unreadable_guard(self.witness)):
            self.probes = self.probes._replace(is_minor=True)
            gates.append(Reason("this hook may block it, but its code is out of sight", hook))
        self.evidence = [Reason(_in_the_way(self.witness, verdicts[self.witness])), *gates]
        # The agent already asks. An entry adds much only for a named command whose prompt people come to waive.
        is_prompted = not any(verdict.allowed for verdict in open_.values())
        recurs = self.ban.command[:1].isalpha() and self.ban.topic in _RECURRING and not self.ban.branches
        adds_much = recurs and not self.ban.caveat and not self.policy.sandbox.is_on_by_default
        self.gains_little = self.wanted == "ask" and is_prompted and not adds_much
        return "unenforced" if self.witness in self.probes.plain and ungated else "partial"

    def _by_commands(self, verdicts: dict[Action, Verdict]) -> dict[Action, Verdict]:
        """Where the file tools are stopped and there is a sandbox, it has to stop commands too."""
        sandbox, kinds = self.policy.sandbox, {"read": "command-read", "edit": "command-write"}
        if not sandbox.is_on or sandbox.is_on_by_default or self.wanted != "deny":
            return {}
        stopped = (action for action, verdict in verdicts.items() if action.kind in kinds and verdict.meets("deny"))
        actions = (Action(kinds[action.kind], action.subject) for action in stopped)
        # What a command may do inside the sandbox is the agent's own behaviour, and no entry that approves it.
        return {
            each: verdict._replace(basis="default") for each in actions if (verdict := self.policy.decide(each)).allowed
        }

    def _left_over(self, verdicts: dict[Action, Verdict]) -> dict[Action, Verdict]:
        """Probes that are stopped prove nothing, so the whole sets are searched for what the entries leave."""
        if not all(verdicts[action].meets(self.wanted) for action in self.probes.plain):
            return {}
        left = {}
        for kind, region in self.probes.wholes:
            try:
                action = self.policy.opening(kind, region, lambda verdict: not verdict.meets(self.wanted))
            except TooComplex:
                action, self.is_unproved = None, True
            if action and not (verdict := self.policy.decide(action)).meets(self.wanted):
                left[action] = verdict
            elif action:
                self.is_unproved = True
        return left

    def _unreadable_guard(self, action: Action) -> Span | None:
        hook = self.policy.gate("Bash" if action.kind == "run" else action.kind.capitalize()).unreadable
        return hook.span if hook else None

    def _judge_outside(self, outside: OutsideControls) -> str:
        probes, ban = self.probes, self.ban
        if probes.is_guess:
            self.evidence = [Reason("these files do not show which command does it, and no entry names one")]
            return "unenforced"
        if not probes.needs:
            return "judgement"
        controls = [
            outside.scanner if "scanner" in probes.local else None,
            outside.branch_guard("commit") if "branch" in probes.local else None,
        ]
        open_paths = []
        if "ignore" in probes.local:
            paths = [path for path in ban.paths if not path.endswith((".example", ".sample"))]
            paths = paths or re.findall(r"`(\.env(?!\.example|\.sample)[\w.]*)`", ban.sentence)
            if not paths and re.search(r"env(ironment)? files?", ban.words):
                paths = [".env"]
            ignoring = {path: outside.ignoring(self.policy.in_project(path)) for path in paths}
            open_paths = [path for path, control in ignoring.items() if control is None]
            controls += [] if open_paths else ignoring.values()
        if probes.hook_probe:
            verdict = self.policy.decide(Action("run", probes.hook_probe))
            if verdict.guard and self._hook_is_about_it(verdict.guard):
                controls.append(Control(verdict.guard, "this hook can block it"))
            elif verdict.basis == "rule" and not verdict.allowed and ban.topic != "secret-commit":
                controls.append(Control(verdict.because[0], f"gates `{probes.hook_probe}`"))
        if "scanner" in probes.local:
            scanning = (
                hook
                for hook in self.policy.hooks
                if hook.can_block and hook.refuses and hook.mentions(r"AKIA|PRIVATE KEY|gitleaks|ghp_")
            )
            controls += [Control(hook.span, "this hook looks for secrets") for hook in scanning]
        gap = f"git does not ignore `{open_paths[0]}`" if open_paths else ""
        self.evidence = [Reason(gap or f"no entry can express it; it takes {probes.needs}")]
        return self._guarded_by(next(filter(None, controls), None)) or "unenforced"

    def _hook_is_about_it(self, guard: Span) -> bool:
        about = {"commit": r"\b(main|master)\b", "secret-commit": r"git\b.{0,20}\b(add|commit)"}.get(self.ban.topic, "")
        return any(hook.span == guard and hook.mentions(about) for hook in self.policy.hooks)

    def _guarded_by(self, control: Control | None) -> str | None:
        if control is None:
            return None
        self.evidence = [Reason(control.what, control.span)]
        if control.is_git_hook:
            skip = Action("run", f"git {'push' if self.ban.topic == 'push' else 'commit'} --no-verify")
            if (verdict := self.policy.decide(skip)).allowed and not verdict.guard:
                self.witness = skip
                self.evidence.append(
                    Reason(f"allows `{skip.subject}`, which skips that hook", next(iter(verdict.because), None))
                )
        return "guarded"

    @cached_property
    def proposal(self) -> Proposal:
        if self.via_code:
            return Proposal()
        # Stopping a whole installer would also stop a plain reinstall, so a person gets the say.
        decision: Decision = "ask" if self.ban.topic == "install" else self.wanted
        probes, doubts = self.probes, self.needs.doubts
        if doubts and not (probes.caveat or probes.is_minor):
            probes = probes._replace(caveat=doubts.about(self.ban, probes, self.policy, decision))
        return propose(self.policy, probes, decision, self.open, self.needs)

    @property
    def may_be_misread(self) -> bool:
        """Whether the rule is about a path, and its words leave a doubt about which edits are meant."""
        return self.ban.topic == "protected-path" and bool(self.ban.caveat)

    @property
    def may_be_no_ban(self) -> bool:
        """Whether an entry that allows it more likely shows a misreading, or a matter of tidiness, than a hole."""
        ban = self.ban
        if ban.topic == "protected-path":
            is_clutter = all("*" in path and path.endswith(".md") for path in ban.paths)
            return is_clutter or (self.probes.is_absent and self.may_be_misread)
        is_daily = ban.topic in ("commit", "push") and is_everyday(ban)
        return is_daily and self.wanted == "deny" and ban.is_vague

    @property
    def is_hard_to_mend(self) -> bool:
        """Whether no entry would do, or one would stop the project's own work or name a path that it lacks."""
        return self.probes.is_absent or self.proposal.remedy is None or self.proposal.stops_own_work

    @property
    def remedy(self) -> tuple[Remedy | None, list[Action]]:
        """Entries that stop the probes and leave ordinary work alone, and the probes that they still miss."""
        return self.proposal.remedy, list(self.proposal.missed)
