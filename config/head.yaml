# For a pan-tilt head that follows ~/gaze. See docs/head.md.
/**:
  ros__parameters:
    focus:
      min_dwell: 0.8  # longer than the head takes to turn
      hysteresis: 0.5
    feedback:
      gain: -0.5  # look around; send a point to ~/hold/point to stay on a target
      forgetting: 0.998  # remember a visit for about 15 s
    gaze:
      distance: 1.0
      rectified: false
