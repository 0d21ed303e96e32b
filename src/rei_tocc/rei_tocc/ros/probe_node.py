"""A node for `rei doctor`, which checks that two processes can find each other over DDS."""

from rei_core import InfrastructureError
from rei_core.ros import ReiNode, await_graph, run_node
from rei_core.runtime import EXIT_FAILED
from rei_interfaces.srv import GetLinks

_SECONDS = 20.0


class ProbeNode(ReiNode):
    """Exits with code 0 if it finds a memory node in time, and with a failure otherwise."""

    def __init__(self) -> None:
        super().__init__("probe")
        self.exit_code = EXIT_FAILED
        self._peer = self.need_service(GetLinks, "memory/get_links")

    def start(self) -> None:
        self.work(self._run)

    def _run(self) -> None:
        try:
            await_graph(self, [self._peer], _SECONDS)
            self.exit_code = 0
        except InfrastructureError:
            pass
        finally:
            self.stop()


if __name__ == "__main__":
    run_node(ProbeNode)
