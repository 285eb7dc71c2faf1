"""How far a reading can be trusted: enough for a note, for a warning, or for a safe fix."""

from fencelint.prose.reader.bans import UNREAD, Ban
from fencelint.prose.reader.candidates import Candidate
from fencelint.prose.reader.caveats import caveat_of
from fencelint.prose.reader.misreadings import is_spelt_out, is_whole
from fencelint.prose.reader.scorer import Score
from fencelint.prose.reader.sieve import PROMISING, as_log_odds
from fencelint.prose.reader.statements import loose_readings
from fencelint.prose.reader.tokens import CUES, holds, opening_of

# The thresholds were chosen on the corpus, and on development repositories that the tables did not learn from.
_CHANCE_IF_UNREAD = 0.85
_CHANCE_IF_UNREAD_AND_SHORT = 0.75
_CHANCE_IF_A_COMMAND = 0.62
_ODDS_IF_READ = 0.8
_ODDS_IF_READ_SURELY = -0.6
_LIKELY = 0.8
_LIKELY_IF_SIMPLE = 0.45
_SIMPLE_LENGTH = 9
_SHORT_LENGTH = 16


def weighed_bans(candidate: Candidate) -> list[Ban]:
    """The scorer may doubt or drop what the frames read, and find a rule that they do not."""
    bans = [
        ban._replace(
            is_sure=ban.is_sure and is_whole(ban, scope, candidate),
            is_vague=ban.is_vague or not is_spelt_out(ban, scope, candidate),
            caveat=caveat_of(ban, scope, candidate) if ban.is_sure else "",
            asks=scope.kind == "ask",
        )
        for scope, read in candidate.readings
        for ban in read
    ]
    if bans and all(ban.topic == "command" for ban in bans):
        return [*_harm_of_commands(candidate), *bans]
    if bans and _opens_with_a_plain_order(candidate, bans):
        return bans
    if not (bans or _may_be_a_rule(candidate)):
        return []
    score = Score(candidate)
    chance, tokens = score.chance, candidate.sentence.tokens
    if not bans:
        enough = _CHANCE_IF_UNREAD_AND_SHORT if len(tokens) <= _SHORT_LENGTH else _CHANCE_IF_UNREAD
        return _guessed_bans(candidate, score.topic) if chance >= enough else []
    is_known = not holds(tokens, "WORD")
    needed = _ODDS_IF_READ_SURELY if is_known or any(ban.is_sure for ban in bans) else _ODDS_IF_READ
    is_simple = is_known and len(tokens) <= _SIMPLE_LENGTH
    if chance >= (_LIKELY_IF_SIMPLE if is_simple else _LIKELY):
        is_agreed = is_simple or score.topic in {ban.topic for ban in bans}
        bans = [ban if is_agreed or ban.command else ban._replace(is_sure=False) for ban in bans]
        if any(ban.is_sure for ban in bans):
            return bans
    # The two tables err on different sentences.
    if score.log_odds + as_log_odds(candidate.weight) >= needed:
        return [ban._replace(is_sure=False) for ban in bans]
    return []


def _may_be_a_rule(candidate: Candidate) -> bool:
    tokens = candidate.sentence.tokens
    is_listed = candidate.lead is not None and not holds(opening_of(tokens, "MARK"), "INSTEAD")
    return candidate.weight >= PROMISING and (is_listed or holds(tokens, CUES))


def _opens_with_a_plain_order(candidate: Candidate, bans: list[Ban]) -> bool:
    """ "Never read `.env`" is a rule, however much talk of code follows it."""
    scope, clauses = candidate.readings[0].scope, candidate.sentence.clauses
    is_short = len(scope.clause) <= _SIMPLE_LENGTH and not holds(scope.clause, "WORD")
    is_named = all(ban.is_sure and (ban.command or ban.paths or ban.branches) for ban in bans)
    return (
        is_short and is_named and len(clauses) > 1 and scope.clause is clauses[0] and holds(scope.clause[:1], "NEVER")
    )


def _harm_of_commands(candidate: Candidate) -> list[Ban]:
    """The sentence may show that a command which no table calls harmful is banned for safety."""
    score = Score(candidate)
    return [Ban(score.topic, UNREAD, is_sure=False)] if score.chance >= _CHANCE_IF_A_COMMAND else []


def _guessed_bans(candidate: Candidate, topic: str) -> list[Ban]:
    """Where no action of the sentence is on the scorer's topic, the rule is listed with nothing to try."""
    named = [ban for _, bans in loose_readings(candidate.sentence) for ban in bans if ban.topic == topic]
    return named[:1] or [Ban(topic, UNREAD, is_sure=False)]
