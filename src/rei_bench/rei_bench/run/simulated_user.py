"""The simulated user, who answers the resolver's question in a run with `--ask`."""

from rei_core import Goal, Question, Speaker, Turn, spoken, type_key


def answer(question: Question, goal: Goal) -> Turn:
    """Returns a turn that names the option that the goal has in that role, or "None of them."."""
    meant = getattr(goal, question.role) if question.role in goal.task_type.roles else ""
    for option in question.options:
        if type_key(option) == type_key(meant):
            return Turn(Speaker.HUMAN, f"The {spoken(option)}.")
    return Turn(Speaker.HUMAN, "None of them.")
