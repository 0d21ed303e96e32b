"""Writes the instruction: the person's own words, with names in place of vague phrases."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rei_core import Reference, spoken, written
from rei_tocc import lang
from rei_tocc.ground import names
from rei_tocc.ground.binding import Binding
from rei_tocc.ground.contrast import preposition_for
from rei_tocc.ground.mentions import Match
from rei_tocc.lang import space, things
from rei_tocc.parse.tags import Act, Role
from rei_tocc.parse.words import Word, added, text_of
from rei_tocc.session.order import Clause, Order, bindings_of

_ROLE_NAMES = {Role.TARGET: "target", Role.DESTINATION: "destination"}


def own_word(name: str) -> list[Word]:
    """Returns one of the few words that rei may add, such as an article."""
    return added(lang.table("words")["own"][name])


def instruction_text(
    order: Sequence[Clause], sentence: bool = True, singled_out: bool = True
) -> str:
    """Returns the text of some clauses, with each phrase's referent named.

    With `sentence`, the text starts with a capital and ends with a full stop. With `singled_out`,
    it has people's names and the words that tell an instance from others of its type, such as "red"
    in "the red mug".
    """
    words: list[Word] = []
    for clause in (clause for clause in order if clause.act is not Act.STATEMENT):
        words += clause.link if words else ()
        for part in clause.parts:
            if (
                isinstance(part, Binding)
                and _is_replaced_adverb(part)
                and words
                and words[-1].lower in lang.word_class("before_adverbs")
            ):
                words.pop()
            if isinstance(part, Binding):
                words += (_singled_out if singled_out else _phrase)(part, words[-1:])
            elif (
                part is clause.parts[0]
                and part in clause.verb
                and lang.pattern("gerund").search(part.lower)
            ):
                # "Would you mind closing it" asks to close it.
                words.append(replace(part, text=lang.plain_verb(part.lower)))
            else:
                words.append(part)
    words = _with_articles_fixed(words)
    for place, word in enumerate(words):
        if sentence if place == 0 else (words[place - 1].text == "." and words[place - 1].turn < 0):
            words[place] = replace(word, text=word.text[:1].upper() + word.text[1:])
        elif (
            (word.index == 0 or word.lower in lang.word_class("prepositions", "articles"))
            and word.text.istitle()
            and not word.proper
            and len(word.text.partition("'")[0]) > 1
        ):
            words[place] = replace(word, text=word.lower)
    return text_of(words) + "." * sentence


def references_of(order: Order, roles: dict[tuple[int, int], str]) -> tuple[Reference, ...]:
    """Returns a reference for each object or person that a phrase of the order means.

    `roles` maps the chains that are part of the household task to their roles in it.
    """
    found = []
    for one in bindings_of(order):
        said, role = text_of(one.phrase.words), role_name(one, roles)
        if one.choice and one.choice.person is not None:
            found.append(
                Reference(
                    said, one.choice.person or said, one.certainty, "person", True, one.ids[0]
                )
            )
            continue
        ids = one.ids if len(one.ids) >= len(one.referents) else [""] * len(one.referents)
        names = one.referents if len(one.referents) > 1 else one.referents * len(ids)
        found += [
            Reference(said, name, one.certainty, role, one.in_scene, i)
            for name, i in zip(names, ids, strict=False)
        ]
    return tuple(found)


def role_name(binding: Binding, roles: dict[tuple[int, int], str]) -> str:
    """Returns a phrase's role in the household task or, if there is no task, in its clause."""
    return roles.get(binding.chain) or (
        "other" if roles else _ROLE_NAMES.get(binding.role, "other")
    )


def _is_replaced_adverb(binding: Binding) -> bool:
    """Tells whether a name will replace a word such as "there", so that "over" must go with it."""
    said = {word.lower for word in binding.phrase.core[:1]}
    replaced = binding.referents or (binding.choice and binding.choice.person)
    return bool(replaced) and not said.isdisjoint(lang.word_class("place_adverbs", "here"))


def _singled_out(binding: Binding, before: Sequence[Word]) -> list[Word]:
    """Words a phrase with what tells its instance from others, or with a person's name."""
    words, choice = _phrase(binding, before), binding.choice
    stays = any(word.lower in lang.word_class("staying") for word in before)
    if (
        choice
        and choice.person
        and not stays
        and words[-1].lower in lang.word_class("people", "here") | space.words("third_person")
    ):
        here = words[-1].lower in lang.word_class("here") and not any(
            w.lower in lang.word_class("takes_place") for w in before
        )
        return added(f"{space.say('to') * here} {choice.person}")
    if not (choice and (choice.before or choice.after)):
        return words
    name, said = spoken(binding.referent).split(), {word.lower for word in words}
    end = len(words) - (binding.phrase.relative if binding.naming else 0)
    start = max(end - (1 if words[end - 1].is_punctuated_name else len(name)), 0)
    opening = [
        own_word("definite")[0] if w.lower in lang.word_class("demonstratives") else w
        for w in words[:start]
    ]
    return [
        *opening,
        *(w for w in added(choice.before) if w.lower not in said),
        *words[start:end],
        *added(choice.after),
        *words[end:],
    ]


def _phrase(binding: Binding, before: Sequence[Word]) -> list[Word]:
    """Returns a phrase's words, with the referent's name in place of a synonym or vague words."""
    words, naming = list(binding.phrase.words), binding.naming
    if not binding.referents:
        return words
    if not naming:
        return _in_place_of_vague(binding, before)
    has_name = f" {spoken(binding.referent)} " in f" {text_of(naming.words).lower()} "
    if has_name or (naming.match is Match.NAME and binding.referents == naming.things):
        return words
    name, start = written(binding.referent), words.index(naming.words[0])
    if lang.is_plural(naming.words[-1].lower) and not _is_plural_only(naming.words):
        name = lang.plural(name)
    modifiers = [word for word in words[:start] if word.lower not in name.lower().split()]
    return [*modifiers, *added(name), *words[start + len(naming.words) :]]


def _is_plural_only(words: Sequence[Word]) -> bool:
    """Tells whether the lexicon lists these words as the name of one object, as it does "keys"."""
    entry, said = things.look_up(text_of(words)), text_of(words).lower()
    return bool(entry and said in (entry.name, *entry.synonyms))


def _in_place_of_vague(binding: Binding, before: Sequence[Word]) -> list[Word]:
    """Returns the words that replace a vague phrase.

    They are the name, with the article, number and preposition that it needs. So "it" may become
    "the mug", and "there" may become "on the shelf".
    """
    core = binding.phrase.core
    part, whole = names.split_at_of(core)
    lead: list[Word] = []
    if whole and names.is_partitive(part):
        lead, core = list(core[: len(part) + 1]), tuple(whole)
    is_adverb = bool(core) and (
        core[0].lower in lang.word_class("before_adverbs")
        or core[0].lower in lang.word_class("place_adverbs", "here")
    )
    if is_adverb and not any(word.lower in lang.word_class("takes_place") for word in before):
        lead = own_word(preposition_for(binding.referent))
    if len(binding.referents) > 1:
        listed = [
            w
            for name in binding.referents
            for w in (*own_word("and"), *own_word("definite"), *added(written(name)))
        ]
        return (
            listed[1:]
            if not lead or lead[0].lower in lang.word_class("plurals", "quantifiers")
            else [*lead, *listed[1:]]
        )
    name = written(binding.referent)
    if core and core[-1].lower in lang.word_class("portions"):
        return [*lead, *core, *own_word("of"), *added(name)]
    kept = list(_kept_modifiers(binding, core, name))
    counted = any((names.number_of(word.lower) or 0) > 1 for word in kept)
    alone = (
        len(core) < 3
        and bool(core)
        and {word.lower for word in core} <= lang.word_class("one_more")
    )
    if counted or (
        binding.plural
        and not alone
        and not any(w.lower in lang.word_class("singulars") for w in core)
    ):
        name = lang.plural(name)
    if not (
        kept
        and (
            kept[0].lower in lang.word_class("determiners")
            or counted
            or kept[0].lower.endswith("'s")
        )
    ):
        opened = any(word.lower in lang.word_class("articles") for word in before)
        kept = [*([] if opened else own_word("indefinite" if alone else "definite")), *kept]
    return [*lead, *kept, *added(name)]


def _kept_modifiers(binding: Binding, core: Sequence[Word], name: str) -> Iterator[Word]:
    """Yields the words of a vague phrase that say something which the name does not.

    These are "two chilled" in "two chilled items", and "the blue" in "the blue one".
    """
    pro_form = names.lacks_noun(core)
    gone = (
        binding.identifying_words
        | set(name.lower().split())
        | lang.word_class("pointers", "demonstratives", "free_relatives")
    )
    for place, word in enumerate(core):
        if word.lower in gone or word.lower in lang.word_class("pronouns") - {"both"}:
            continue
        determines = word.lower in lang.word_class("determiners") or names.number_of(word.lower)
        describes = names.attribute_class(word.lower) in (
            "colours",
            "states",
            "owners",
            "positions",
        )
        if determines or pro_form or (place < len(core) - 1 and describes):
            yield word


def _with_articles_fixed(words: Sequence[Word]) -> list[Word]:
    """Chooses between "a" and "an" before each name that was put in."""
    mended, forms = list(words), (own_word("indefinite")[0], own_word("before_vowel")[0])
    for place, word in enumerate(words[:-1]):
        if word.lower in (form.lower for form in forms) and words[place + 1].turn < 0:
            mended[place] = forms[bool(lang.pattern("vowel").match(words[place + 1].lower))]
    return mended
