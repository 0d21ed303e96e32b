"""Checks an instruction against what the person said.

The check is plain code that sees only text, so it holds for the output of any model. For example,
if "don't open the window" came out as "Open the window.", it would report a lost negation. The
session asks a question instead of publishing an instruction that has a fault.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from enum import StrEnum
from itertools import groupby

from rei_core import Reference, spoken
from rei_tocc import lang
from rei_tocc.lang.verbs import is_verb
from rei_tocc.parse.words import Word, punctuated_names, split_words


class FaultKind(StrEnum):
    """How an instruction can differ from the request."""

    ADDED = "added a word"
    NEGATION = "lost a negation"
    CONDITION = "lost a condition"
    NUMBER = "lost a number"
    MODIFIER = "lost a modifier"
    CLAUSE = "lost a clause"
    CORRECTION = "missed a correction"
    UNRESOLVED = "has a word that refers to nothing"
    UNFINISHED = "is unfinished"


@dataclass(frozen=True, slots=True)
class Fault:
    """One thing that is wrong with an instruction, and the words that show it."""

    kind: FaultKind
    words: str

    def __str__(self) -> str:
        return f'the instruction {self.kind}: "{self.words}"'


def find_faults(
    utterance: str,
    instruction: str,
    references: Sequence[Reference] = (),
    earlier: Sequence[str] = (),
) -> list[Fault]:
    """Returns everything that is wrong with `instruction` as a clear form of `utterance`.

    `references` say which expressions were resolved to which names, so that "the mug" in place of
    "it" is neither an addition nor a loss. `earlier` has the text of the turns that the instruction
    may take words from, such as a request that it corrects.
    """
    source, result = (
        split_words(utterance),
        [word for word in split_words(instruction) if not word.is_mark],
    )
    names = [spoken(reference.referent) for reference in references]
    faults = list(_additions(result, [utterance, *earlier, *names]))
    whole = (w for w in split_words(instruction, 0, punctuated_names(names)) if not w.is_mark)
    for _, clause in groupby(whole, key=lambda word: word.sentence):
        if unfinished := lang.pattern("unfinished", "check").search(_joined(list(clause))):
            faults.append(Fault(FaultKind.UNFINISHED, unfinished[0]))
    if stand_in := lang.pattern("stand_in", "check").search(_joined(result)):
        faults.append(Fault(FaultKind.UNRESOLVED, stand_in[0]))
    refers = any(reference.role != "person" for reference in references)
    if not refers and (dangling := lang.pattern("dangling", "check").search(_joined(result))):
        faults.append(Fault(FaultKind.UNRESOLVED, dangling[0]))
    kept = _kept(source, result, references)
    faults += _lost_in_expressions(source, result, references, kept)
    faults += _missed_corrections(source, kept)
    # In "it must be off by six, turn it off then", the last word stands for the time.
    if (time := lang.pattern("time_then", "check").search(_joined(source))) and time[
        1
    ] not in _joined(result):
        faults.append(Fault(FaultKind.CONDITION, time[1]))
    for _, group in groupby(source, key=lambda word: word.sentence):
        sentence = list(group)
        for is_kept, words in groupby(sentence, key=lambda word: word.index in kept):
            run = list(words)
            if not is_kept:
                faults += _losses(run, sentence, source, kept, {w.lower for w in result})
    return faults


def _joined(words: Sequence[Word]) -> str:
    return " ".join(word.lower.replace("'", "") for word in words)


def _is_number(word: str) -> bool:
    return word[0].isdigit() or word in lang.table("words")["numbers"].keys() - {"one", "both"}


def _additions(result: Sequence[Word], allowed: Sequence[str]) -> Iterator[Fault]:
    """Yields a fault for each content word, number, verb or negation in no `allowed` text."""
    known = {lang.stem(word.lower) for text in allowed for word in split_words(text)}
    for word in result:
        significant = lang.has_content(word.lower) or _is_number(word.lower) or is_verb(word.lower)
        if (significant or word.lower in lang.word_class("negations")) and lang.stem(
            word.lower
        ) not in known:
            yield Fault(FaultKind.ADDED, word.text)


def _kept(
    source: Sequence[Word], result: Sequence[Word], references: Sequence[Reference]
) -> set[int]:
    """Returns the indexes of the person's words that the instruction keeps.

    A second pass matches what the first left over, so that reordered clauses count as kept.
    """
    # A pronoun is matched as the name that replaced it. Otherwise that name in the instruction
    # would be matched with an earlier mention of it in the turn.
    names = {r.expression.lower(): spoken(r.referent) for r in references}
    article = lang.table("words")["own"]["definite"]
    words = [
        replace(word, lower=text)
        for word in source
        for text in (
            [article, *names[word.lower].split()]
            if word.lower in names and not lang.has_content(word.lower)
            else [word.lower]
        )
        if not word.is_mark
    ]
    left, right = ([word.lower for word in side] for side in (words, result))
    kept: set[int] = set()
    for shortest in (1, 2):
        # Matching starts from the end, because of two attempts the speaker means the last.
        matcher = SequenceMatcher(None, left[::-1], right[::-1], autojunk=False)
        for a, b, size in matcher.get_matching_blocks():
            block = range(len(left) - a - size, len(left) - a)
            significant = size > 1 or any(
                left[n] not in lang.word_class("articles", "links") for n in block
            )
            for offset, place in enumerate(block if size >= shortest and significant else ()):
                kept.add(words[place].index)
                left[place], right[len(right) - b - size + offset] = "<", ">"
    return kept


def _lost_in_expressions(
    source: Sequence[Word], result: Sequence[Word], references: Sequence[Reference], kept: set[int]
) -> Iterator[Fault]:
    """Adds the resolved expressions to `kept`, and yields a fault for each number lost from one.

    A name may replace an expression but not its number, so "two cold things" may become "two
    apples" and may not become "the apple".
    """
    said, given = [word.lower for word in source], {word.lower for word in result}
    for reference in references:
        expression = split_words(reference.expression)
        words = [word.lower for word in expression]
        starts = [n for n in range(len(said)) if words and said[n : n + len(words)] == words]
        beside = [n for n in starts if not kept.isdisjoint(range(n - 1, n + len(words) + 1))]
        for start in beside or starts[-1:]:
            kept.update(range(start, start + len(words)))
        numbers = (word for word in words[:2] if _is_number(word) and word not in given)
        yield from (Fault(FaultKind.NUMBER, number) for number in numbers if starts)


def _missed_corrections(source: Sequence[Word], kept: set[int]) -> Iterator[Fault]:
    """Yields a fault for each self-correction that the instruction has not applied.

    In "fetch the mug, I mean the plate", something before "I mean" must have been cut, and
    something after it must have been kept.
    """
    text, start = _joined(source), min(kept, default=len(source))
    for match in lang.pattern("correction", "check").finditer(text):
        place = len(text[: match.start()].split())
        end = place + len(match[0].split())
        dropped = [
            w
            for w in source
            if w.index not in kept
            and (
                lang.has_content(w.lower)
                or _is_number(w.lower)
                or w.lower in lang.table("words")["opposites"]
            )
        ]
        cut = any(
            word.index < place and not lang.pattern("repair", "check").fullmatch(word.lower)
            for word in dropped
        )
        named_after = any(
            lang.has_content(word.lower) or _is_number(word.lower) for word in source[end:]
        )
        # In "fetch the pan, the pot I mean", the marker follows the new words.
        follows = place - 1 in kept or (source[place - 1].is_mark and place - 2 in kept)
        replaced = any(start < word.index < max(kept) for word in dropped) if kept else False
        if start < place and not (
            cut
            and (
                max(kept) >= end
                or (
                    follows and replaced and lang.pattern("closing_marker", "check").match(match[0])
                )
                or (named_after and source[end].lower in lang.word_class("articles"))
            )
        ):
            yield Fault(FaultKind.CORRECTION, match[0])


def _losses(
    run: Sequence[Word],
    sentence: Sequence[Word],
    source: Sequence[Word],
    kept: set[int],
    given: set[str],
) -> Iterator[Fault]:
    """Yields a fault if one run of words that the instruction leaves out was needed.

    Politeness, reasons and what the speaker took back may be cut. A negation, a condition, another
    request, a number or a modifier may not. `given` has the instruction's words.
    """

    def found(name: str, text: str) -> bool:
        return lang.pattern(name, "check").search(text) is not None

    opens, closes = run[0] is sentence[0], run[-1] is sentence[-1]
    words = " ".join(lang.pattern("courtesy", "check").sub(",", _joined(run)).split()).rstrip(
        ".!? "
    )
    if not closes and found("negation_before", words):
        yield Fault(FaultKind.NEGATION, words)
    # It is right to cut what the speaker takes back with a marker such as "no" or "sorry", if the
    # request goes on after the marker.
    last = max(kept, default=-1)
    if found(
        "repair", _joined([w for w in source[run[0].index : last + 1] if w.index not in kept][1:])
    ):
        return
    # So it is if the marker follows the new words, as in "the sink, the dishwasher I mean".
    if not (opens or closes) and found("closing_marker", _joined(source[last + 1 :]).strip(",. ")):
        return
    own = words if opens else lang.pattern("reason", "check").split(words)[0].strip()
    # The "I" of "when I get back" starts no reason.
    with_subject = " ".join(words.split()[: len(own.split()) + 1])
    # What comes before "robot," was said to someone else.
    turns_to_robot = opens and not closes and found("turns_to_robot", _joined(run))
    if closes and not opens and (found("remark", words) or found("purpose", words)):
        return
    if found("negation_clause", own) and not found("other_subject", own):
        yield Fault(FaultKind.NEGATION, own)
    elif found("condition", with_subject) and not (
        opens and closes and found("reason", own.partition(",")[2])
    ):
        yield Fault(FaultKind.CONDITION, own)
    elif (_has_request(own.split()) and not (found("other_subject", own) or turns_to_robot)) or (
        not opens and found("another_thing", own)
    ):
        yield Fault(FaultKind.CLAUSE, own)
    elif not opens and (tail := own.partition(",")[0].split()):
        significant = [word for word in tail if lang.has_content(word) or _is_number(word)]
        attached = (
            not closes
            or tail[0] in lang.word_class("prepositions", "links", "articles")
            or tail[0].endswith("ly")
        )
        # The noun of "fetch a pear, the ripe one" is cut and then put back.
        restated = given.union(lang.word_class("articles")).issuperset(tail)
        restated = restated and lang.word_class("prepositions", "links").isdisjoint(tail)
        if any(map(_is_number, tail)):
            yield Fault(FaultKind.NUMBER, own)
        elif attached and not restated and set(significant) - lang.word_class("links", "polite"):
            yield Fault(FaultKind.MODIFIER, own)


def _has_request(words: Sequence[str]) -> bool:
    """Tells whether a clause starts with a verb and its object, as "and shut the door" does."""
    starts = lang.word_class("links", "polite")
    return any(
        (place == 0 or words[place - 1] in starts)
        and is_verb(word)
        and lang.pattern("object_start", "check").match(words[place + 1]) is not None
        for place, word in enumerate(words[:-1])
    )
