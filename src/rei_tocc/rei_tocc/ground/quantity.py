"""Works out how many objects a phrase asks for, and whether it matters which."""

from rei_core import spoken
from rei_tocc import lang
from rei_tocc.ground import names
from rei_tocc.ground.binding import Binding
from rei_tocc.lang import space, things
from rei_tocc.parse.tags import Role


def any_will_do(binding: Binding) -> bool:
    """Returns True for "a spoon", "one of the cups" or the answer "either", but not "the spoon"."""
    first = binding.phrase.core[0].lower if binding.phrase.core else ""
    indefinite = first in space.words("any") | lang.word_class("indefinites")
    answered = not _hinted(binding).isdisjoint(lang.word_class("any_option"))
    return indefinite or answered or names.number_of(first) == 1


def count_of(binding: Binding) -> int:
    """Returns how many objects a phrase asks for, or 0 for all that fit."""
    texts = [word.lower for word in binding.phrase.core]
    part, whole = names.split_at_of(binding.phrase.core)
    if not space.words("all").isdisjoint([*texts, *_hinted(binding)]):
        return 0
    if whole and (
        part[-1].lower.removesuffix("s") in lang.word_class("partitives") or names.lacks_noun(part)
    ):
        return 1
    if numbers := [number for number in map(names.number_of, texts[:2]) if number]:
        return numbers[0]
    head = binding.naming.words[-1].lower if binding.naming else ""
    entry = things.look_up(binding.referent)
    # Names such as "keys" and "glasses" are plural, but mean one object.
    known_names = (spoken(binding.referent), *(entry.synonyms if entry else ()))
    one_thing = any(
        lang.is_plural(name) and name.split()[-1] == (head or name.split()[-1])
        for name in known_names
    )
    # The lexicon may also list the plain plural of a type, as it lists "sheets".
    is_singular = not lang.is_plural(spoken(binding.referent))
    one_thing = one_thing and not (is_singular and head == lang.plural(spoken(binding.referent)))
    several = lang.is_plural(head) or not lang.word_class("plurals").isdisjoint(texts)
    return 0 if several and not one_thing and binding.role is Role.TARGET else 1


def _hinted(binding: Binding) -> set[str]:
    return {word.lower for hint in binding.hints for word in hint.words}
