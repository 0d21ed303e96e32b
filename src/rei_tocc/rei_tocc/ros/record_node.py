"""A node that records a live assistant's topics, for machines that have no `ros2 bag`."""

from pathlib import Path

from rei_core import InfrastructureError, InputError
from rei_core.bag import BAG_FOLDER, BagWriter
from rei_core.ros import Recorder, ReiNode, run_node, topics

_RECORDED = (
    topics.SCENE,
    topics.PEOPLE,
    topics.PENDING_TURN,
    topics.RESOLUTION,
    topics.RESOLVED_INSTRUCTION,
    topics.REQUESTS,
    topics.CLARIFICATION,
    topics.CANCEL,
    topics.ALERT,
    topics.REPLY,
)


class RecordNode(ReiNode):
    """Writes a bag under the folder given by the parameter `out`, and flushes it every second."""

    def __init__(self) -> None:
        super().__init__("record")
        out = Path(self.parameter("out", "", "A new folder for the bag."))
        self._recorder = Recorder(self, _RECORDED)
        try:
            writer = BagWriter(out / BAG_FOLDER, self._recorder.channels.values())
            with writer.draft():
                self._recorder.open(writer)
        except OSError as error:
            raise InputError(f"cannot write the bag to {out}: {error.strerror}") from None
        self._timer = self.create_timer(1.0, self._flush)

    def finish(self) -> None:
        self._recorder.close()

    def _flush(self) -> None:
        try:
            self._recorder.flush()
        except InfrastructureError as error:
            # A full disk ends the recording, but must not stop the assistant.
            self.get_logger().error(f"{error}; the recording has ended")
            self._timer.cancel()


def main() -> None:
    """Runs the node until it is stopped."""
    run_node(RecordNode)


if __name__ == "__main__":
    main()
