"""The parts of the grounded resolver that `rei_training` needs in order to train its model.

They change with the model, so they are not covered by the promise of compatibility.
"""

from rei_tocc import lang
from rei_tocc.defaults import SHIPPED
from rei_tocc.ground.affordances import Affordances, request_vector
from rei_tocc.ground.cues import Cues
from rei_tocc.ground.discourse import Discourse, is_parsed
from rei_tocc.ground.knowledge import Knowledge, WordCounts
from rei_tocc.ground.meaning import associated_words
from rei_tocc.ground.mentions import NameIndex
from rei_tocc.ground.priors import Priors
from rei_tocc.lang import things
from rei_tocc.lang.verbs import action_of
from rei_tocc.model import MAX_PHRASE_PIECES, MAX_PIECES, Model
from rei_tocc.parse.frames import Parse, read_frames
from rei_tocc.parse.tags import ACTS, FLAGS, ROLES, VERB_CLASSES, Act, Array, Role, Tags
from rei_tocc.parse.words import WORD, Token, numbered

__all__ = [
    "ACTS",
    "FLAGS",
    "MAX_PHRASE_PIECES",
    "MAX_PIECES",
    "ROLES",
    "SHIPPED",
    "VERB_CLASSES",
    "WORD",
    "Act",
    "Affordances",
    "Array",
    "Cues",
    "Discourse",
    "Knowledge",
    "Model",
    "NameIndex",
    "Parse",
    "Priors",
    "Role",
    "Tags",
    "Token",
    "WordCounts",
    "action_of",
    "associated_words",
    "is_parsed",
    "lang",
    "numbered",
    "read_frames",
    "request_vector",
    "things",
]
