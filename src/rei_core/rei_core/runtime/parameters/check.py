"""Works out which values of a parameter file reach which node, and finds mistakes in the file.

ROS silently ignores a misspelt key or node name. These checks report such a mistake, while they
tolerate the blocks and keys of other programs that share the file.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rei_core.errors import InputError
from rei_core.runtime.parameters.file import Entry, NodeBlock, read_blocks
from rei_core.runtime.parameters.table import ParameterSpec
from rei_core.text.spelling import is_misspelling, nearest

Specs = Mapping[str, ParameterSpec]

ROS_PARAMETERS = {
    "use_sim_time": ParameterSpec(False, "Take the time from /clock."),
    "start_type_description_service": ParameterSpec(True, "Offer ~/get_type_description."),
}
"""The parameters that rclpy declares for every node."""
_PROGRAM_NAMES = ("", "rei", "assistant")


@dataclass(frozen=True)
class Assignment:
    """The values that a parameter file gives to the nodes that are started."""

    entries: dict[str, dict[str, Entry]]
    """The entry that takes effect, by node name and then by key."""
    notes: list[str] = field(default_factory=list)
    """Warnings about ignored parts that may not be mistakes, such as another robot's block."""


def assign(
    file: Path, namespace: str, started: Mapping[str, Specs], idle: Mapping[str, Specs]
) -> Assignment:
    """Checks the names in a parameter file, and returns the values that it gives to each node.

    Args:
        file: The parameter file.
        namespace: The namespace in which the nodes will run.
        started: The parameters of each node that will run, by the node's name.
        idle: The same for rei's nodes that will not run. The file may have values for them too.

    Raises:
        InputError: The file has mistakes. The message has one line for each.
    """
    return _Check(file, namespace, started, idle).run()


def intended_name(key: str, names: Collection[str]) -> str:
    """Returns the name of which the key is a misspelling, or an empty string."""
    near = [name for name in names if is_misspelling(key, name)]
    return nearest(key, near) if near and key not in names else ""


class _Check:
    def __init__(
        self, file: Path, namespace: str, started: Mapping[str, Specs], idle: Mapping[str, Specs]
    ) -> None:
        self._file, self._namespace = file, namespace.rstrip("/")
        self._started = {node: {**specs, **ROS_PARAMETERS} for node, specs in started.items()}
        self._idle = idle
        self._blocks = read_blocks(file)
        self._found = Assignment({node: {} for node in started})

    def run(self) -> Assignment:
        faults = sorted(fault for block in self._blocks for fault in self._faults(block))
        if faults:
            raise InputError("\n".join(f"{self._file}:{line}: {text}" for line, text in faults))
        return self._found

    def _faults(self, block: NodeBlock) -> Iterator[tuple[int, str]]:
        """Records the block's values for the nodes that it matches, and yields its faults."""
        reached = [node for node in self._started if block.matches(self._full_name(node))]
        if not reached:
            if block.entries and (fault := self._unmatched_block_fault(block)):
                yield block.line, fault
            return
        lines: dict[str, int] = {}
        for entry in block.entries:
            owners = [node for node in reached if entry.key in self._started[node]]
            if owners and entry.key in lines:
                yield entry.line, f"{entry.key} is given twice; see line {lines[entry.key]} too"
            lines[entry.key] = entry.line
            for node in owners:
                self._found.entries[node][entry.key] = entry
            if owners:
                continue
            if (
                fault := self._shared_key_fault(entry)
                if block.is_shared
                else self._unknown_key_fault(entry, *reached)
            ):
                yield entry.line, fault

    def _unknown_key_fault(self, entry: Entry, node: str) -> str:
        """Describes a key that is in one node's own block, but is not a parameter of that node."""
        tables = {node: self._started[node], **self._started, **self._idle}
        meant = nearest(entry.key, [name for specs in tables.values() for name in specs])
        owner = next(other for other, specs in tables.items() if meant in specs)
        if meant == entry.key:
            return f"{meant} is a parameter of {owner}, not of {node}: move it to /**/{owner}"
        where = "" if owner == node else f", which belongs in /**/{owner}"
        return f"{node} has no parameter {entry.key!r}; the nearest is {meant!r}{where}"

    def _shared_key_fault(self, entry: Entry) -> str:
        """Describes an unknown key in a wildcard block, if it looks like a mistake.

        Such a key may belong to another program, so it is a fault only if it is one of our
        parameters nested under its node's name, or is nearly the name of one of our parameters.
        """
        if any(entry.key in specs for specs in self._idle.values()):
            return ""
        group, _, last = entry.key.rpartition(".")
        if last in self._started.get(group.rpartition("/")[2], ()):
            return f"{last} is nested under {group}: give that node a block of its own"
        if meant := intended_name(
            entry.key, {n for specs in self._started.values() for n in specs}
        ):
            return (
                f"no node has a parameter {entry.key!r}; the nearest is {meant!r}. "
                "If it is another program's, move it to that program's block"
            )
        self._note(entry.line, f"ignoring {entry.key}, which is not one of our parameters")
        return ""

    def _unmatched_block_fault(self, block: NodeBlock) -> str:
        """Describes a block that matches none of our nodes, if it seems to be meant for one."""
        name = block.parts[-1]
        if name in self._started:
            return self._other_namespace_fault(block, name)
        if block.is_shared:
            return ""
        own = {*self._idle.get(name, ()), *ROS_PARAMETERS}
        keys = [entry.key for entry in block.entries if entry.key not in own]
        bare = name.lower().removeprefix("rei_").removesuffix("node").strip("_")
        suspects = []
        for node, specs in self._started.items():
            ours = [key if key in specs else intended_name(key, specs) for key in keys]
            ours = [key for key in ours if key]
            # Another program may happen to share a key or have a similar name, so two of three
            # signs are needed: a name like ours, a distinctive key, and mostly our keys.
            signs = (
                (bare in _PROGRAM_NAMES or is_misspelling(bare, node))
                + any(specs[key].distinctive for key in ours)
                + (2 * len(ours) > len(keys))
            )
            if ours and signs >= 2:
                suspects.append((signs, len(ours), node, ours))
        if not suspects:
            return ""
        *_, node, ours = max(suspects)
        return (
            f"the block {block.name} reaches no node that has {', '.join(ours)}; "
            f"the nearest node is {node}, so name the block /**/{node}"
        )

    def _other_namespace_fault(self, block: NodeBlock, node: str) -> str:
        """Describes a block that has the node's name in another namespace, if that is a mistake.

        It may be another robot's block, so it is a mistake only if it has no namespace at all.
        """
        full_name = self._full_name(node)
        if any(f"/{'/'.join(other.parts)}" == full_name for other in self._blocks):
            return ""
        if len(block.parts) == 1:
            return (
                f"the block {block.name} is only for the node /{node}, in the root namespace, and "
                f"this one is {full_name}: name the block /**/{node} to hold in any namespace"
            )
        self._note(block.line, f"ignoring the block {block.name}, since this node is {full_name}")
        return ""

    def _full_name(self, node: str) -> str:
        return f"{self._namespace}/{node}"

    def _note(self, line: int, text: str) -> None:
        self._found.notes.append(f"{self._file}:{line}: {text}")
