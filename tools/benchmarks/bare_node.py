"""The yardstick for the node: takes the same frames and publishes the same messages, and computes nothing."""

import rclpy
from geometry_msgs.msg import PointStamped
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import Image


def main():
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("saliency")
    focus = node.create_publisher(PointStamped, "~/focus", 10)
    maps = [node.create_publisher(Image, f"~/{name}", 2) for name in ("saliency", "visited")]
    pixels = bytes(320 * 240)

    def on_image(frame):
        focus.publish(PointStamped(header=frame.header))
        for publisher in maps:
            message = Image(header=frame.header, width=320, height=240, step=320, encoding="mono8")
            message.data.frombytes(pixels)
            publisher.publish(message)

    node.create_subscription(Image, "image", on_image, 1)
    executor = rclpy.executors.SingleThreadedExecutor()
    executor.add_node(node)
    executor.spin()


if __name__ == "__main__":
    main()
