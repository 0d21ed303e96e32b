"""The immutable types that all rei packages share: dialogues, scenes, skills, goals and errors.

None of them needs ROS.
"""

from rei_core.domain.dialogue import (
    MAX_TURN_LENGTH,
    MAX_TURNS,
    ActionRequest,
    Dialogue,
    FollowUp,
    Instruction,
    Progress,
    Question,
    Reference,
    Resolution,
    Speaker,
    Status,
    Turn,
)
from rei_core.domain.goal import Goal, TaskType
from rei_core.domain.names import canonical_type, known_types, spoken, type_key, written
from rei_core.domain.scene import MAX_OBJECTS, Person, Point, Pose, Ray, Scene, SceneObject
from rei_core.domain.skill import Action, Failure, Skill, SkillResult
from rei_core.domain.usage import Usage
from rei_core.domain.validation import (
    MAX_ATTRIBUTES,
    MAX_NAME_LENGTH,
    MAX_PEOPLE,
    sanitize_scene,
    sanitize_turn,
)
from rei_core.errors import (
    BadAnswerError,
    InfrastructureError,
    InputError,
    NoAnswerError,
    ReiError,
    describe,
)

__all__ = [
    "MAX_ATTRIBUTES",
    "MAX_NAME_LENGTH",
    "MAX_OBJECTS",
    "MAX_PEOPLE",
    "MAX_TURNS",
    "MAX_TURN_LENGTH",
    "Action",
    "ActionRequest",
    "BadAnswerError",
    "Dialogue",
    "Failure",
    "FollowUp",
    "Goal",
    "InfrastructureError",
    "InputError",
    "Instruction",
    "NoAnswerError",
    "Person",
    "Point",
    "Pose",
    "Progress",
    "Question",
    "Ray",
    "Reference",
    "ReiError",
    "Resolution",
    "Scene",
    "SceneObject",
    "Skill",
    "SkillResult",
    "Speaker",
    "Status",
    "TaskType",
    "Turn",
    "Usage",
    "canonical_type",
    "describe",
    "known_types",
    "sanitize_scene",
    "sanitize_turn",
    "spoken",
    "type_key",
    "written",
]
