"""Grounding: working out which object or person a noun phrase refers to.

It has two steps. The first chooses an object type, so that "it" becomes "mug". In this package, a
`thing` or a `name` that is a string is such a type. Start with `grounder`, which returns a
`binding` for each noun phrase. It uses:

- `mentions` and `names`, to find where words name an object type;
- `discourse`, for what the dialogue has mentioned so far;
- `cues`, `meaning`, `salience` and `topics`, for the features that the ranker scores;
- `knowledge`, `priors` and `affordances`, for statistics from the training data;
- `anaphora`, `focus` and `lists`, for rules that limit what a pronoun can mean.

The second step chooses among the scene's objects of that type, so that "mug" becomes `mug_2`. Start
with `situation`. It uses:

- `description` and `quantity`, to read which objects the words ask for and how many;
- `instances` and `geometry`, to score objects by attributes, position and pointing;
- `action_log`, for what the robot has handled;
- `people`, for phrases such as "me" and "her";
- `contrast`, for the words that tell one object from similar ones.
"""
