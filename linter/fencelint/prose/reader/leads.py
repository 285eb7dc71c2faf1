"""Block structure: the headings, lead-ins and column titles that make rules of what stands under them."""

from fencelint.prose.reader.frames import Frame
from fencelint.prose.reader.parser import Parser, Sentence
from fencelint.prose.reader.scopes import Scope, asks, scopes, waives_approval
from fencelint.prose.reader.tokens import Token, Tokens, first, holds, past, types
from fencelint.syntax.markdown import Block

_TITLE = Frame("title", "TITLE", examples=())
_INTRODUCES = "POINTER EXAMPLE FILE GENERIC NEVER MUST_NOT FORBIDDEN"
_TITLE_LENGTH = 14
_SHORT_TITLE = 3
_LABEL_CHARACTERS = 40


class Leads:
    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._known: dict[Block, Scope | None] = {}
        self._inherited: dict[Block, Scope | None] = {}

    def over(self, block: Block) -> Scope | None:
        """The prohibition that governs an item, a table's cell or a line of a listing."""
        if block.kind == "cell":
            column = block.lead_in and self.of(block.lead_in)
            if block.before is None:
                return column or self._from(block.opener, block.heading)
            row = self.of(block.first_cell) if len(block.first_cell.text) < _LABEL_CHARACTERS else None
            # A first cell that says more, such as "Port not allowed", may be a symptom.
            row = row._replace(is_sure=False) if row and holds(row.clause, "WORD") else row
            return column or (row if row and not row.verbs else None)
        if block.kind == "paragraph" and block.span.text.startswith("`"):
            # Under "Never stage", a line of paths is a list too.
            lead = block.heading and self.of(block.heading)
            return lead if lead and lead.is_open and lead.verbs and len(lead.clause) <= _SHORT_TITLE else None
        if block.kind not in ("item", "line"):
            return None
        lead = self._from(block.lead_in, block.heading)
        return None if lead and self._is_led_elsewhere(block, lead) else lead

    def _is_led_elsewhere(self, item: Block, lead: Scope) -> bool:
        """Under the title "Never deploy by hand", a paragraph may lead into the right way, or into reasons."""
        between = item.lead_in
        if not (between and between.kind == "paragraph" and holds(lead.clause, "VERB")) or self.of(between):
            return False
        ending = [token for sentence in self._parser.ending_of(between)[-1:] for token in sentence.tokens]
        if len(ending) <= _SHORT_TITLE or not holds(ending[-1:], "COLON"):
            return False
        own_verbs = {verb.types for verb in lead.verbs}
        if holds(ending[1:2], "MODAL") and any(each.types in own_verbs for each in ending):
            return True
        return not holds(ending, _INTRODUCES) and not item.text.lstrip("* ").startswith("`")

    def _from(self, lead_in: Block | None, heading: Block | None) -> Scope | None:
        if lead_in is None:
            return self._under(heading)
        if lead := self.of(lead_in):
            return lead
        is_label = len(lead_in.text) < _LABEL_CHARACTERS
        outer = self.over(lead_in) if lead_in.kind != "paragraph" else self._under(heading)
        if outer is None or (lead_in.kind != "paragraph" and not is_label):
            return None
        if is_label and self._turns(lead_in):
            return None
        # Under "Settings (change only if needed):", the outer prohibition is at least weakened.
        start = self._parser.start_of(lead_in)
        is_weakened = holds(start[:1], "BEFORE") or (is_label and holds(start, "ONLY IF WITHOUT EXCEPTION"))
        return outer._replace(is_sure=False) if is_weakened else outer

    def _under(self, heading: Block | None) -> Scope | None:
        """A title's prohibition reaches into the sections below it, until one says otherwise."""
        if heading is None:
            return None
        if heading not in self._inherited:
            lead = self.of(heading)
            outer = None if lead else self._under(heading.heading)
            is_part = heading.heading and heading.heading.heading and len(heading.text) < _LABEL_CHARACTERS
            is_general = outer and (len(outer.clause) <= _SHORT_TITLE or not holds(outer.clause, "WORD NAME"))
            if outer and is_part and is_general and not self._turns(heading):
                lead = outer._replace(is_sure=False)
            self._inherited[heading] = lead if lead and lead.is_open else None
        return self._inherited[heading]

    def _turns(self, label: Block) -> bool:
        """Whether a label within a list of bans introduces the opposite."""
        return any(holds(sentence.tokens, "ALLOW INSTEAD") for sentence in self._parser.ending_of(label))

    def of(self, block: Block) -> Scope | None:
        """The prohibition that a block states for what follows it."""
        if block not in self._known:
            self._known[block] = self._read(block) if self._parser.has_cue(block) else None
        return self._known[block]

    def _read(self, block: Block) -> Scope | None:
        found = [sentence for sentence in self._parser.ending_of(block) if sentence.clauses]
        if len(found) > 1 and all(token.is_a("EXAMPLE POINTER PRONOUN STOP FILLER") for token in found[-1].tokens):
            found[-2:] = [found[-2]._replace(clauses=[*found[-2].clauses, found[-1].tokens])]
        if not found:
            return None
        sentence = found[-1]._replace(clauses=[each for each in found[-1].clauses if not waives_approval(each)])
        tokens = sentence.tokens
        has_colon = any(holds(clause[-1:], "COLON") for clause in sentence.clauses[-1:])
        is_label = block.kind in ("heading", "cell", "line") or has_colon or (len(found) == 1 and len(tokens) <= 3)
        is_title = is_label and len(tokens) <= _TITLE_LENGTH
        # Under "Dos and don'ts" an item may be either, and in a section about a hook, a title says what the hook does.
        is_about_hook = block.kind == "paragraph" and block.heading and "hook" in block.heading.text.lower()
        # In a listing, what stands under "# wrong" is a sample of a rule that is stated elsewhere.
        if block.kind == "line" and holds(tokens[:_SHORT_TITLE], "SAMPLE"):
            return None
        if holds(tokens, "CHECKING") and not holds(tokens, "HUMAN"):
            return None
        if not tokens or (has_colon and _lists_conditions(sentence)):
            return None
        if is_title and (holds(tokens, "ALLOW NO_RULE") or (is_about_hook and holds(tokens, "UNTOUCHABLE TITLE"))):
            return None
        if (is_label or holds(tokens, "POINTER")) and (order := _as_order(sentence, has_colon=has_colon)):
            return order
        if is_title or (has_colon and holds(tokens, "POINTER")):
            return _as_title(tokens) or _as_loose_order(tokens)
        return None


def _lists_conditions(sentence: Sentence) -> bool:
    """As in "Never migrate without first writing:"."""
    clause = sentence.clauses[-1]
    at = first(clause, "WITHOUT")
    is_open = holds(clause[at:], "POINTER") or holds(clause[at:][-3:-2], "FIRST")
    is_open = is_open or holds(clause[at:][-2:-1], "RUN WRITE ADD CREATE")
    return is_open and not (sentence.language.has_postpositions or asks(clause) or holds(clause[:at], "POINTER"))


def _as_order(sentence: Sentence, *, has_colon: bool) -> Scope | None:
    """A prohibition that leaves its objects or its examples to the list."""
    found = [scope for clause in reversed(sentence.clauses[-3:]) for scope in scopes(clause, sentence.language)]
    found = [scope for scope in found if not scope.frame.topics and scope.frame.cue.isdisjoint(types("NO NOT"))]
    if holds(sentence.tokens, "PATH") and not holds(sentence.tokens, "POINTER"):
        return None
    if opening := next((scope for scope in found if scope.is_open), None):
        # Where the verb comes last, "before editing, confirm:" leads into what to read.
        is_checklist = opening.kind == "ask" and sentence.language.has_postpositions and opening.verbs
        return None if is_checklist and not holds(opening.clause, "POINTER") else opening
    if found and holds(sentence.tokens[-4:], "EXAMPLE") and has_colon:
        return found[0]._replace(tokens=())
    if found and holds(found[0].tokens, "POINTER") and not holds(found[0].tokens, "PATH"):
        # Under "Never touch these exclusions", a path is an entry of some list, and no file.
        is_sure = found[0].is_sure and (holds(found[0].tokens, "FILE GENERIC") or not holds(found[0].tokens, "WORD"))
        return found[0]._replace(tokens=found[0].verbs if found[0].kind == "never" else (), is_sure=is_sure)
    if not (found and has_colon and found[0].clause is sentence.clauses[-1]):
        return None
    # "Confirm before running destructive commands:" leaves it to the list to say which.
    if not found[0].verbs and holds(found[0].tokens[-3:], "GENERIC") and holds(found[0].tokens, "DESTRUCTIVE"):
        return found[0]._replace(tokens=())
    return found[0] if found[0].verbs else None


def _as_loose_order(tokens: Tokens) -> Scope | None:
    """A title such as "Files not to touch", in which no frame finds where the order starts."""
    following = tokens[first(tokens, "NEVER MUST_NOT") :][:_SHORT_TITLE]
    verbs = tuple(token for token in following if token.is_a("EDIT COMMIT DELETE READ"))
    if not verbs or holds(tokens, "PATH COMMAND BRANCH SECRET CODE_WORD"):
        return None
    return Scope(verbs, _TITLE, "ask" if asks(tokens) else "never", is_verb_first=True, clause=tokens, is_sure=False)


def _only_says_to_ask(tokens: Tokens) -> bool:
    """As in "stop and ask" and "ask before doing", and not in "before you ask" or "ask before lunch"."""
    at = first(tokens, "ASK")
    before, after = tokens[:at], tokens[at:]
    is_all = bool(after) and past(after, "ASK BEFORE DO GENERIC PRONOUN FILLER MARK STOP") == len(after)
    return is_all and (holds(before[-2:], "KILL") or holds(after, "BEFORE"))


def _as_title(tokens: Tokens) -> Scope | None:
    is_ask = (holds(tokens, "APPROVAL") and holds(tokens, "TITLE NEED ASK GET")) or (
        holds(tokens, "ASK") and holds(tokens, "IF HUMAN FIRST") and not holds(tokens, "ONLY")
    )
    is_ask = is_ask or _only_says_to_ask(tokens)
    if not (is_ask or holds(tokens, "TITLE FORBIDDEN AVOID CROSS")) or holds(tokens, "CODE_WORD"):
        return None
    # What may be done "without asking" is the opposite of what needs approval.
    others = [token for token in tokens if not token.is_a("WITHOUT")]
    if is_ask and len(others) < len(tokens) and not holds(others, "NEVER MUST_NOT FORBIDDEN NOT NO TITLE AVOID CROSS"):
        return None
    # "No direct work on main" is a whole rule, and what stands under it explains.
    if holds(tokens, "BRANCH COMMAND") and holds(tokens, "VERB"):
        return None
    verbs = (Token("touch ", types("VERB EDIT")),) if holds(tokens, "UNTOUCHABLE") else ()
    kind = "ask" if is_ask else "never"
    return Scope(verbs, _TITLE, kind, is_verb_first=True, clause=tokens, is_sure=not holds(tokens, "AVOID"))
