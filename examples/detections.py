"""Stands in for a 3D object detector, so that you can try the detections bridge without a camera.

Five times a second, it publishes a table and a shelf with a cup on each, and a sink.
docs/robot.md shows how to use it.
"""

import contextlib

import rclpy
from rclpy.executors import ExternalShutdownException
from vision_msgs.msg import Detection3D, Detection3DArray, ObjectHypothesisWithPose

# Each object has an id, a class, and the centre and size of its box in metres. An id may be empty.
OBJECTS = [
    ("table_1", "table", (2.0, 0.0, 0.375), (1.2, 0.8, 0.75)),
    ("shelf_1", "shelf", (0.0, 2.0, 1.2), (0.9, 0.3, 0.04)),
    ("sink_1", "sink", (-2.0, 0.0, 0.8), (0.5, 0.4, 0.2)),
    ("cup_1", "cup", (2.2, 0.1, 0.8), (0.08, 0.08, 0.1)),
    ("cup_2", "cup", (0.2, 2.0, 1.27), (0.08, 0.08, 0.1)),
]


def detections() -> Detection3DArray:
    """Returns one message that has all of the objects, in the frame `map`."""
    array = Detection3DArray()
    array.header.frame_id = "map"
    for name, kind, centre, size in OBJECTS:
        result = ObjectHypothesisWithPose()
        result.hypothesis.class_id, result.hypothesis.score = kind, 0.9
        detection = Detection3D(id=name, results=[result])
        position, sides = detection.bbox.center.position, detection.bbox.size
        position.x, position.y, position.z = centre
        sides.x, sides.y, sides.z = size
        array.detections.append(detection)
    return array


def main() -> None:
    """Publishes the detections until it is interrupted."""
    rclpy.init()
    node = rclpy.create_node("detector")
    publisher = node.create_publisher(Detection3DArray, "detections", 10)

    def publish() -> None:
        array = detections()
        array.header.stamp = node.get_clock().now().to_msg()
        publisher.publish(array)

    node.create_timer(0.2, publish)
    print(f"publishing {len(OBJECTS)} detections on {publisher.topic_name}", flush=True)
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


if __name__ == "__main__":
    main()
