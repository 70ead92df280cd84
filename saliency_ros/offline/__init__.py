"""`saliency run`: the node's code on recordings, with no ROS installed."""
