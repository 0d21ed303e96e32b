"""The ROS 2 nodes of rei_tocc. Nothing outside this subpackage imports rclpy.

`memory_node` stores the dialogue, in a `conversation_log`, and passes each human turn on.
`tocc_node` resolves it, with the help of `scene_subscriber`, `catch_up` and `publishers`. Both use
`reply_publisher`. `record_node` writes the bag of `rei serve --record`, and `probe_node` is a part
of `rei doctor`.
"""
