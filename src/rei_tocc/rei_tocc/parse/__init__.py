"""Turns the text of one turn into frames, which are clauses with an act, a verb and noun phrases.

A turn passes through the modules in this order:

1. `loops` removes the runs of repeated words that a speech recogniser sometimes writes.
2. `words` splits the text into words, and drops recogniser tags, fillers and stutters.
3. The network in `rei_tocc.model` scores each word. `tags` defines those scores and their labels.
4. `frames` decodes the scores into frames, with `boundaries` to find where each clause ends.
5. `language` tells whether the turn is not English, in which case the session ignores it.

`rei_tocc.session.history` runs these steps. The network never sees the scene or another turn, so
neither can change a verb. The caller passes in only a little about names, such as which words make
up the name of one object.
"""
