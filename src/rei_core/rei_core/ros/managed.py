"""The base class of the nodes that run on a robot, which have a lifecycle and diagnostics."""

import threading
import time
from collections import Counter
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNodeMixin, TransitionCallbackReturn

from rei_core import InputError, describe
from rei_core.ros.claimant import Claimant, inherited_claim
from rei_core.ros.node import ReiNode
from rei_core.runtime.claims import Claim, Role
from rei_core.runtime.parameters.table import ManagedParameters

_TICK_SECONDS = 1.0
_WARN_SECONDS = 10.0


class ManagedNode(LifecycleNodeMixin, ReiNode):
    """A `ReiNode` that is a ROS lifecycle node, claims its namespace and has diagnostics.

    A subclass loads what it needs in `configure`, releases that in `clean_up`, and acts only while
    `active` is true. With the parameter `live` false, as in a bench run, the node has no lifecycle
    services and does not publish `/diagnostics`.
    """

    settings: ManagedParameters

    def __init__(self, name: str, table: type[ManagedParameters] = ManagedParameters) -> None:
        ReiNode.__init__(self, name, table)
        self.live, self._autostart = self.settings.live, self.settings.autostart
        LifecycleNodeMixin.__init__(self, enable_communication_interface=self.live)
        self.active = False
        self.counts: Counter[str] = Counter()
        self.fault = ""
        """What is wrong with the node now. If it is not empty, the diagnostics show an error."""
        self.warning = ""
        """What the node lacks but can work without. The diagnostics show it as a warning."""
        self._counts_lock = threading.RLock()
        self._unlogged_drops: Counter[str] = Counter()
        self._last_drop = (-_WARN_SECONDS, "")
        self._claimant: Claimant | None = None
        if self.live:
            self._guard_transitions()
            claim = inherited_claim() or Claim.new(Role.ASSISTANT, self.get_namespace(), name)
            if claim.role == Role.ASSISTANT:
                self._claimant = Claimant(self, claim)
            # This is the only absolute topic name, because ROS's tools look for it there.
            self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
            # A timer on ROS time would stop whenever a simulated clock does.
            steady = Clock(clock_type=ClockType.STEADY_TIME)
            self.create_timer(_TICK_SECONDS, self.tick, clock=steady)

    def configure(self) -> None:
        """Loads what the node needs. An exception fails the transition, and becomes `fault`."""

    def clean_up(self) -> None:
        """Releases what `configure` loaded."""
        pass

    def start(self) -> None:
        """Checks for a conflicting graph. With `autostart`, it also configures and activates."""
        if self._autostart and self.trigger_configure() != TransitionCallbackReturn.SUCCESS:
            raise InputError(self.fault)
        if self._claimant:
            self._claimant.await_rivals(self.settings.discovery_seconds)
        if self._autostart:
            self.trigger_activate()

    def _guard_transitions(self) -> None:
        """Refuses a transition that the current state lacks, at which rclpy would crash."""
        change_state = self._service_change_state.callback

        def guarded(request: Any, response: Any) -> Any:
            # As in rclpy, the label takes precedence over the id.
            asked = request.transition.label or request.transition.id
            if any(
                asked in transition[:2] for transition in self._state_machine.available_transitions
            ):
                return change_state(request, response)
            state = self._state_machine.current_state[1]
            self.get_logger().warning(f"there is no transition {asked!r} from the {state} state")
            response.success = False
            return response

        self._service_change_state.callback = guarded

    def on_configure(self, state: Any) -> Any:
        try:
            self.configure()
        except Exception as error:  # rclpy would hide the error.
            self.report(error)
            self.fault = describe(error)
            if not self._autostart:
                self.get_logger().error(f"cannot configure: {self.fault}")
            return TransitionCallbackReturn.FAILURE
        self.fault = ""
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: Any) -> Any:
        self.active = True
        self.get_logger().info("active")
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: Any) -> Any:
        self.active = False
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: Any) -> Any:
        self.clean_up()
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: Any) -> Any:
        self.active = False
        return self.on_cleanup(state)

    def drop(self, reason: str) -> None:
        """Counts and logs a dropped turn. `tick` logs drops in quick succession together."""
        with self._counts_lock:
            self.counts[f"dropped: {reason}"] += 1
            if self.live and time.monotonic() - self._last_drop[0] < _TICK_SECONDS:
                self._unlogged_drops[reason] += 1
            else:
                self.get_logger().warning(f"dropped a turn: {reason}")
            self._last_drop = time.monotonic(), reason

    def tick(self) -> None:
        """Publishes the diagnostics. It is called once a second if `live` is true."""
        with self._counts_lock:
            unlogged, self._unlogged_drops, counts = (
                self._unlogged_drops,
                Counter(),
                sorted(self.counts.items()),
            )
        for reason, count in unlogged.items():
            self.get_logger().warning(f"dropped {count} more: {reason}")
        state, (dropped_at, reason) = self._state_machine.current_state[1], self._last_drop
        level, message = DiagnosticStatus.OK if self.active else DiagnosticStatus.WARN, state
        if self.fault:
            level, message = DiagnosticStatus.ERROR, self.fault
        elif time.monotonic() - dropped_at < _WARN_SECONDS:
            level, message = DiagnosticStatus.WARN, f"dropped a turn: {reason}"
        elif self.warning:
            level, message = DiagnosticStatus.WARN, self.warning
        values = [KeyValue(key=key, value=str(v)) for key, v in [("state", state), *counts]]
        name = self.get_fully_qualified_name()
        status = DiagnosticStatus(level=level, name=name, message=message, values=values)
        array = DiagnosticArray(status=[status])
        array.header.stamp = self.now()
        self._diagnostics.publish(array)

    def count(self, what: str) -> None:
        """Adds one to a counter that the diagnostics show. Any thread may call it."""
        with self._counts_lock:
            self.counts[what] += 1
