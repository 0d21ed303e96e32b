"""The simulated user of `--ask`."""

from rei_core import Goal, Question, Speaker, Turn, spoken, type_key


def answer(question: Question, goal: Goal) -> Turn:
    """Picks the option that has the role asked about, and never offers a name of its own."""
    meant = getattr(goal, question.role) if question.role in goal.task_type.roles else ""
    for option in question.options:
        if type_key(option) == type_key(meant):
            return Turn(Speaker.HUMAN, f"The {spoken(option)}.")
    return Turn(Speaker.HUMAN, "None of them.")
