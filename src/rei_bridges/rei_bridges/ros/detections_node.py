"""The detections node publishes vision_msgs/Detection3DArray as the assistant's scene."""

import time
from typing import Any

from rclpy.qos import qos_profile_sensor_data

from rei_bridges.detections.box import Box
from rei_bridges.detections.builder import SceneBuilder
from rei_bridges.detections.parsing import Detection, Hypothesis
from rei_bridges.parameters import DetectionParameters
from rei_bridges.ros.packages import message_types
from rei_bridges.ros.subscriptions import Source, Subscriptions
from rei_core import Point
from rei_core.ros import ManagedNode, convert, run_node, topics


class DetectionsNode(ManagedNode):
    """Feeds detections and class labels to a `SceneBuilder`, and publishes each changed scene."""

    settings: DetectionParameters

    def __init__(self) -> None:
        (vision,) = message_types("detections", "vision_msgs")
        super().__init__("detections", DetectionParameters)
        self._builder = SceneBuilder(self.settings, self.count, time.monotonic())
        self._scenes = self.advertise(topics.SCENE)
        # A best-effort subscription matches every publisher, and a lost frame costs little.
        self.create_subscription(
            vision.Detection3DArray,
            self.settings.detections_topic,
            self._on_detections,
            qos_profile_sensor_data,
        )
        self._sources = {
            self.settings.label_info_topic: Source(vision.LabelInfo, self._on_label_info)
        }
        self._inputs = Subscriptions(self)
        self._inputs.follow(self._sources)

    def tick(self) -> None:
        self._inputs.follow(self._sources)
        self._builder.age(time.monotonic())
        self._publish()
        super().tick()

    def _on_detections(self, array: Any) -> None:
        if self.active:
            found = [_detection(one, array.header.frame_id) for one in array.detections]
            self._builder.observe(found, time.monotonic())
            self.count("messages")
            self._publish()

    def _on_label_info(self, info: Any, _: int) -> None:
        labels = {entry.class_id: entry.class_name for entry in info.class_map}
        self._builder.name_classes(labels, time.monotonic())
        self._publish()

    def _publish(self) -> None:
        problem = self._builder.problem(time.monotonic()) if self.active else ""
        if problem and problem != self.fault:
            self.get_logger().warning(problem, throttle_duration_sec=5.0)
        self.fault = problem
        if self.active and (scene := self._builder.changed_scene()) is not None:
            message = convert.scene_to_msg(scene, revision=self._builder.revision)
            message.header.stamp, message.header.frame_id = self.now(), self.settings.frame
            self._scenes.publish(message)
            self.count("scenes")


def _detection(message: Any, frame: str) -> Detection:
    results, size, pose = message.results, message.bbox.size, message.bbox.center
    if results and message.bbox == type(message.bbox)():
        # A pose estimator leaves the box unset.
        pose = max(results, key=lambda result: result.hypothesis.score).pose.pose
    at, q = pose.position, pose.orientation
    return Detection(
        tuple(Hypothesis(r.hypothesis.class_id, r.hypothesis.score) for r in results),
        Box(Point(at.x, at.y, at.z), (size.x, size.y, size.z), (q.x, q.y, q.z, q.w)),
        message.header.frame_id or frame,
        message.id,
    )


def main() -> None:
    """Runs the detections node."""
    run_node(DetectionsNode)


if __name__ == "__main__":
    main()
